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
