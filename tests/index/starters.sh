#!/bin/bash
# An index that an earlier starter made keeps that model until it is rebuilt.
# shellcheck source=tests/index/common.sh
source "$SOURCE_DIR/tests/index/common.sh"

cp "$SOURCE_DIR/tests/engine/released/starter.model" earlier
checksum() {
    run 0 info "$1" --json
    jq -r '(.model // .).checksum' "$OUT"
}
mkdir shapes
write_box shapes/cube.off 10 10 10
write_box shapes/rod.off 1 1 10
write_box sheet.off 100 100 0.1

changes 0 '2 0 0 0 0' shapes -m earlier
run 0 info index --json
assert_json '.model.superseded'
run 0 info index
grep -q -- '--rebuild' "$OUT" || fail 'no word of the better starter'
run 0 search index sheet.off --json
assert_json '.nothing_alike'

# The command that made it still updates it.
write_box shapes/brick.off 2 4 7
changes 0 '1 0 0 2 0' shapes -m starter
changes 0 '0 0 0 3 0' shapes
assert_equal "$(checksum index)" "$(checksum earlier)"
finds_itself shapes/brick.off
refused 2 'another model' index shapes -o index -m "$SOURCE_DIR/models/starter.safetensors"

changes 0 '3 0 0 0 0' shapes --rebuild -m earlier
assert_equal "$(checksum index)" "$(checksum earlier)"
changes 0 '3 0 0 0 0' shapes --rebuild
assert_equal "$(checksum index)" "$(checksum "$SOURCE_DIR/models/starter.safetensors")"
finds_itself shapes/brick.off
run 0 info index --json
assert_json '.model.superseded == false'
run 0 info index
assert_equal "$(grep -c -- '--rebuild' "$OUT")" 0
