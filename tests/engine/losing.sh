# shellcheck shell=bash
# Taking files away from a run, at a known moment.
# shellcheck source=tests/engine/tiny.sh
source "$SOURCE_DIR/tests/engine/tiny.sh"

cp -r boxes pictures "$SCRATCH"
restore_files() { rm -rf boxes pictures && cp -r "$SCRATCH"/{boxes,pictures} .; }

# What starts the program, if anything.
launcher=()

# meanwhile CHANGE CODE ARGUMENT...: trains `model`, and runs the shell command CHANGE once there is a checkpoint.
# Until then the program's output is a full pipe, so it cannot get past its first epoch.
meanwhile() {
    local code=0 pipe=$SCRATCH/lines
    mkfifo "$pipe"
    exec 3<>"$pipe"
    yes '' | dd of="$pipe" bs=4096 iflag=fullblock oflag=nonblock 2>/dev/null || true
    # shellcheck disable=SC2016
    "${launcher[@]}" sh -c 'exec "$@" >"$0"' "$pipe" "$SHAPESEEK" "${@:3}" -o model 2>"$ERR" 3<&- &
    until [[ -e model.checkpoint ]]; do
        kill -0 $! || fail "the run has ended without a checkpoint"
        sleep 0.01
    done
    eval "$1"
    exec 4<"$pipe" 3<&-
    grep . <&4 >"$OUT" || true
    exec 4<&-
    wait $! || code=$?
    rm "$pipe"
    assert_equal $code "$2"
}

# interrupted ARGUMENT...: leaves model.checkpoint.
interrupted() {
    local launcher=()
    # shellcheck disable=SC2016
    meanwhile 'kill -KILL $!' 137 "$@"
}

# assert_lost FILE CAUSE: it is named once.
assert_lost() {
    assert_equal "$(grep -F "$1" "$ERR" | grep -c "$2.*; training goes on without it")" 1
    assert_equal "$(grep -cF "$1" "$ERR")" 1
}
