# shellcheck shell=bash
# What the shell tests of indexes share. INDEX names the index that these use.
# shellcheck source=tests/common.sh
source "$SOURCE_DIR/tests/common.sh"
INDEX=index

# changes CODE 'ADDED UPDATED REMOVED UNCHANGED SKIPPED' ARGUMENT...
changes() {
    run "$1" index -o "$INDEX" --json "${@:3}"
    assert_equal "$(jq -r '[.added, .updated, .removed, .unchanged, .skipped] | join(" ")' "$OUT")" "$2"
}

finds_itself() {
    run 0 search "$INDEX" "$1" -k 1 --json
    assert_json '.results[0].path == .query and .results[0].score > 0.999'
}

# finds 'PATH...' OPTION...: a search gives these results in any order. They are relative to WORK.
finds() {
    [[ -f $SCRATCH/query.off ]] || write_box "$SCRATCH/query.off" 1 2 3
    run 0 search "$INDEX" "$SCRATCH/query.off" --json "${@:2}"
    assert_equal "$(jq -r --arg work "$WORK/" '[.results[].path | ltrimstr($work)] | sort | join(" ")' "$OUT")" "$1"
}

# named WORDS 'NAME...' OPTION...: a search by words gives files of these names, in this order.
named() {
    run 0 search "$INDEX" --text "$1" --json "${@:3}"
    assert_equal "$(jq -r '[.results[].path | sub(".*/"; "")] | join(" ")' "$OUT")" "$2"
}

# lists_skipped 'PATH...'
lists_skipped() {
    run 0 info "$INDEX" --json
    assert_equal "$(jq -r --arg work "$WORK/" '[.skipped[].path | ltrimstr($work)] | join(" ")' "$OUT")" "$1"
}
