#!/bin/bash
# A solid with stray geometry, a ground, supports or a second copy finds the plain solid first.
# shellcheck source=tests/common.sh
source "$SOURCE_DIR/tests/common.sh"

run 0 generate shapes -n 200 --families 100 --seed 3
cp "$SOURCE_DIR/tests/shape/forms/plain.stl" shapes
run 0 index shapes -o index
run 0 search index "$SOURCE_DIR"/tests/items/stray/* --json
assert_equal "$(wc -l <"$OUT")" 7
assert_equal "$(jq -r '.results[0].path' "$OUT" | sort -u)" "$WORK/shapes/plain.stl"

# The file's own figures stay.
run 0 info "$SOURCE_DIR/tests/items/stray/far-speck.stl" --json
assert_json '.triangles == 32 and .extent[0] > 300'
