#!/usr/bin/env bash
# Scenes and CAD files as programs really save them: their shapes, their parts, and the causes of refusals.
# shellcheck source=tests/common.sh
source "$SOURCE_DIR/tests/common.sh"

for module in xml draco meshopt assimp cad; do
    if [[ ! -e $BUILD_DIR/.libs/$module.so ]]; then
        echo "skipped: built without the $module module"
        exit 77
    fi
done
python3 -B "$SOURCE_DIR/tests/scene/cases.py" "$BUILD_DIR/tests/scene/show"

# Whichever way a file turns a cavity's shell, the volume is the solid's.
for solid in cavity cavity-inside-out; do
    run 0 info $solid.step --json
    assert_json '.volume - 5.5 | fabs < 1e-4'
done
