#!/bin/bash
# The shipped model needs no options, is what its preset makes, and minds neither pose nor format.
# shellcheck source=tests/common.sh
source "$SOURCE_DIR/tests/common.sh"

assert test "$(stat -c %s "$SOURCE_DIR/models/starter.safetensors")" -le 8000000
run 0 train distil --steps 0 -o untrained
run 0 info untrained --json
settings=$(jq .settings "$OUT")
run 0 generate shapes -n 120 --families 20 --seed 9
run 0 index shapes -o index
# Keys that are newer than the shipped file take their defaults.
run 0 info index --json
jq -r .model.settings "$OUT" >shipped.ini
run 0 train shipped.ini --from starter --steps 0 -o remade
run 0 info remade --json
assert_json ".settings == $settings"

for original in shapes/*/test/*.off; do
    python3 "$SOURCE_DIR/tests/cli/respell.py" "$original" copy
    run 0 search index copy.stl copy.xyz --json
    jq --arg path "$WORK/$original" '.results[0].path == $path' "$OUT" >>found
done
assert_equal "$(wc -l <found)" 40
assert test "$(grep -c true found)" -ge 39

rm -r shapes/*/test
run 0 eval starter shapes --turn --json
assert_json '.map > 0.85'
