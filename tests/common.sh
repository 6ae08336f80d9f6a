# shellcheck shell=bash
# Sourced by every shell test. The test then runs in an empty folder of its own, WORK, with its own cache.
set -euo pipefail
: "${SHAPESEEK:?names the program to test}" "${SOURCE_DIR:?names the source tree}"

SCRATCH=$(realpath "$(mktemp -d)")
WORK=$SCRATCH/work OUT=$SCRATCH/stdout ERR=$SCRATCH/stderr
export XDG_CACHE_HOME=$SCRATCH/cache
trap 'chmod -R u+rwx "$SCRATCH"; rm -rf "$SCRATCH"' EXIT
trap 'echo "FAIL: ${BASH_SOURCE[0]}:$LINENO: $BASH_COMMAND" >&2' ERR
mkdir "$WORK"
touch "$OUT" "$ERR"
cd "$WORK"

fail() {
    echo "FAIL: ${BASH_SOURCE[-1]}:${BASH_LINENO[-2]}: $*" >&2
    tail -n 20 "$OUT" "$ERR" >&2
    exit 1
}

# expect_exit CODE COMMAND...: runs it, and keeps what it printed in the files OUT and ERR.
expect_exit() {
    local wanted=$1 code=0
    shift
    "$@" >"$OUT" 2>"$ERR" || code=$?
    [[ $code == "$wanted" ]] || fail "exit $code instead of $wanted: $*"
}

# run CODE ARGUMENT...: the same for the program.
run() { expect_exit "$1" "$SHAPESEEK" "${@:2}"; }

assert() { "$@" || fail "not true: $*"; }
assert_equal() { [[ $1 == "$2" ]] || fail "'$1' instead of '$2'"; }
assert_output() { grep -qF -- "$1" "$OUT" || fail "standard output lacks '$1'"; }
assert_message() { grep -qF -- "$1" "$ERR" || fail "standard error lacks '$1'"; }

# assert_json FILTER [JQ_OPTION]...: the jq filter is true of the last line of output.
assert_json() { [[ $(tail -n 1 "$OUT" | jq "${@:2}" "$1") == true ]] || fail "not true of the output: $1"; }

# refused CODE TEXT ARGUMENT...: the program prints no result, and one line that holds TEXT.
refused() {
    run "$1" "${@:3}"
    assert_message "$2"
    assert_equal "$(wc -l <"$ERR")" 1
    assert test ! -s "$OUT"
}

# write_box FILE X Y Z: a box with these sides, as OFF.
write_box() {
    {
        printf 'OFF\n8 6 0\n'
        printf '%s\n' {0,"$2"}\ {0,"$3"}\ {0,"$4"}
        printf '4 %s\n' '0 1 3 2' '4 6 7 5' '0 4 5 1' '2 3 7 6' '0 2 6 4' '1 5 7 3'
    } >"$1"
}

# write_model FILE [OPTION]...: an untrained compact model.
write_model() {
    [[ -d $SCRATCH/generated ]] || run 0 generate "$SCRATCH/generated" -n 24
    run 0 train compact "$SCRATCH/generated" --steps 0 -o "$@"
}

# kill_after LINES ARGUMENT...: kills the program once it has printed so many lines, which stay in OUT.
kill_after() {
    mkfifo "$SCRATCH/lines"
    "$SHAPESEEK" "${@:2}" >"$SCRATCH/lines" 2>"$ERR" &
    head -n "$1" "$SCRATCH/lines" >"$OUT"
    kill -KILL $! 2>/dev/null || true
    wait $! || true
    rm "$SCRATCH/lines"
}
