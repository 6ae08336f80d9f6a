# shellcheck shell=bash
# Taking files away from a run, at a known moment.
# shellcheck source=tests/engine/tiny.sh
source "$SOURCE_DIR/tests/engine/tiny.sh"

cp -r boxes pictures "$SCRATCH"
restore_files() { rm -rf boxes pictures && cp -r "$SCRATCH"/{boxes,pictures} .; }

# meanwhile CHANGE CODE COMMAND...: runs the shell command CHANGE after the first epoch. All processes of the run
# stand still until it is done.
meanwhile() {
    local code=0 line
    mkfifo "$SCRATCH/lines"
    "${@:3}" >"$SCRATCH/lines" 2>"$ERR" &
    {
        read -r line
        local family=($!) i
        for ((i = 0; i < ${#family[@]}; i++)); do
            kill -STOP "${family[i]}" 2>/dev/null || true
            # shellcheck disable=SC2207
            family+=($(cat /proc/"${family[i]}"/task/*/children 2>/dev/null || true))
        done
        eval "$1"
        kill -CONT "${family[@]}" 2>/dev/null || true
        echo "$line"
        cat
    } <"$SCRATCH/lines" >"$OUT"
    wait $! || code=$?
    rm "$SCRATCH/lines"
    assert_equal $code "$2"
}

# assert_lost FILE CAUSE: it is named once.
assert_lost() {
    assert_equal "$(grep -F "$1" "$ERR" | grep -c "$2.*; training goes on without it")" 1
    assert_equal "$(grep -cF "$1" "$ERR")" 1
}
