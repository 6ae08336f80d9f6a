#!/bin/bash
# A CAD result's mesh is kept in the cache, and gives the same answer from there.
# shellcheck source=tests/index/common.sh
source "$SOURCE_DIR/tests/index/common.sh"

if [[ ! -e $BUILD_DIR/.libs/cad.so ]]; then
    echo "skipped: built without the cad module"
    exit 77
fi

cp "$SOURCE_DIR/tests/shape/forms/reported/brep-and-tessellated.step" part.step
changes 0 '1 0 0 0 0' part.step
run 0 search index part.step --pose --json
assert_json '.results[0] | .relation == "same" and .fit > 0.99'
first=$(<"$OUT")
kept=("$XDG_CACHE_HOME"/shapeseek/samples/*.sample)
assert_equal "${#kept[@]}" 3

run 0 search index part.step --pose --json
assert_equal "$(<"$OUT")" "$first"
truncate -s 20 "${kept[0]}"
run 0 search index part.step --pose --json
assert_equal "$(<"$OUT")" "$first"
