# shellcheck shell=bash
# shellcheck source=tests/common.sh
source "$SOURCE_DIR/tests/common.sh"

# assert_entries INDEX FOLDER PATH...
assert_entries() {
    run 0 search "$1" loose.off -k 1000 --json
    assert_equal "$(jq -c '[.results[].path | ltrimstr($in)] | sort' --arg in "$WORK/$2/" "$OUT")" \
        "$(jq -nc '$ARGS.positional | sort' --args "${@:3}")"
}
assert_counts() { assert_equal "$(jq -r '[.added, .updated, .removed, .unchanged, .skipped] | join(" ")' "$OUT")" "$1"; }
