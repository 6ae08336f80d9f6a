#!/bin/bash
# An indexed CAD file's mesh is kept in the cache, and gives the same answer from there.
# shellcheck source=tests/index/common.sh
source "$SOURCE_DIR/tests/index/common.sh"

if [[ ! -e $BUILD_DIR/.libs/cad.so ]]; then
    echo "skipped: built without the cad module"
    exit 77
fi

cp "$SOURCE_DIR/tests/shape/forms/reported/brep-and-tessellated.step" part.step
mkdir -p "$XDG_CACHE_HOME"
kept() { find "$XDG_CACHE_HOME" -name '*.sample' | sort; }
run 0 info part.step
assert_equal "$(kept)" '' # only an index's files leave a mesh
changes 0 '1 0 0 0 0' part.step
mapfile -t blobs < <(kept)
assert_equal "${#blobs[@]}" 2

SHAPESEEK_CACHE_MB=0 XDG_CACHE_HOME=$SCRATCH/empty run 0 search index part.step --pose --json
assert_json '.results[0] | .relation == "same" and .fit > 0.99'
first=$(<"$OUT")
touch -d 2001-01-01 "${blobs[@]}"
run 0 search index part.step --pose --json
assert_equal "$(<"$OUT")" "$first"
assert_equal "$(find "${blobs[@]}" -mtime +1)" '' # they were used

for blob in "${blobs[@]}"; do
    truncate -s 20 "$blob"
    run 0 search index part.step --pose --json
    assert_equal "$(<"$OUT")" "$first"
    assert test "$(stat -c %s "$blob")" -gt 20
done
