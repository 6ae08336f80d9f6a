#!/bin/bash
# Ranks that differ, fail, are told to stop or are killed. KILLS sets how many runs lose a rank.
# shellcheck source=tests/cluster/common.sh
source "$SOURCE_DIR/tests/cluster/common.sh"

train=(train "${small[@]}" --set train.batch=6 --set train.checkpoint_seconds=0 --epochs 12 --threads 1)

ranks 3 2 "${train[@]}" -o model --set train.speed=1
assert_equal "$(grep -c 'no such setting' "$ERR")" 1

# differing TEXT ARGUMENT...: rank 1 alone runs with these arguments.
differing() {
    expect_exit 1 "${launch[@]}" -n 1 "$SHAPESEEK" "${train[@]}" -o model : -n 1 "$SHAPESEEK" "${@:2}" -o model
    assert_message "rank 1: $1"
}
differing 'differs from rank 0 in loss.scale' "${train[@]}" --set loss.scale=3
cp -r shapes others
echo >>others/aeroplane/train/aeroplane_0002.off
differing 'differs from rank 0 in its data: 30 files against 30, alike up to' "${train[@]/#shapes/others}"
assert_message aeroplane_0002.off
assert test ! -e model

ranks 2 0 "${train[@]}" -o whole
run 0 train "${small[@]}" -o start --steps 0

# signal_rank SIGNAL RANK LINES PAUSE OUTPUT: signals that rank of two, PAUSE seconds after so many epochs.
signal_rank() {
    mkfifo lines
    # shellcheck disable=SC2016
    "${launch[@]}" -n 2 bash -c 'echo $$ >"pid${OMPI_COMM_WORLD_RANK:-$PMI_RANK}"; exec "$@"' - "$SHAPESEEK" \
        "${train[@]}" -o "$5" >lines 2>"$ERR" &
    {
        for ((line = 0; line < $3; line++)); do read -r _; done
        sleep "$4"
        kill "-$1" "$(cat "pid$2")" 2>/dev/null || true
        cat >"$OUT"
    } <lines
    wait $! || true
    rm lines
}

# Either signal, to any one rank, stops all at one step. The run goes on with any number of ranks.
for case in USR1:1:3 TERM:0:1; do
    IFS=: read -r signal rank count <<<"$case"
    train+=(--set train.checkpoint_seconds=1000)
    signal_rank "$signal" "$rank" 1 0 stopped
    assert_message 'the same command resumes'
    ranks "$count" 0 "${train[@]}" -o stopped
    assert_message resuming
    assert_json '.samples_by_rank | add == 216'
    assert_near start whole stopped 0.2
    rm stopped
done

# With a checkpoint at every step, most of rank 0's time goes into writing one.
train+=(--set train.checkpoint_seconds=0)
RANDOM=1
for ((kill = 0; kill < ${KILLS:-2}; kill++)); do
    signal_rank KILL $((kill % 2)) $((1 + RANDOM % 4)) "0.0$((RANDOM % 4))$((RANDOM % 10))" killed
    assert test -s killed.checkpoint -a ! -e killed
    ranks 2 0 "${train[@]}" -o killed
    assert cmp whole killed
    assert_equal "$(find . -name '*.tmp')" ""
    rm killed
done

# A disk that takes no more ends every rank, and the earlier checkpoint stays. The limit would also hit the
# files behind MPI's shared memory, so the ranks do without those.
signal_rank USR1 0 1 0 full
cp full.checkpoint before
size=$(($(stat -c %s before) / 2))
expect_exit 1 "${launch[@]}" -n 2 env OMPI_MCA_btl=self,tcp OMPI_MCA_btl_tcp_if_include=lo UCX_TLS=self,sysv \
    prlimit --fsize=$size "$SHAPESEEK" "${train[@]}" -o full
assert_message 'full.checkpoint: File too large'
assert cmp before full.checkpoint
