#!/bin/bash
# A depth image of three things, through the API, the page and --html.
command -v chromium >/dev/null || { echo "SKIP: this test needs chromium" && exit 77; }
# shellcheck source=tests/common.sh
source "$SOURCE_DIR/tests/common.sh"

run 0 generate shapes -n 20
things=("$PWD"/shapes/{chair,mug,gear}/train/*1.off)
run 0 index "${things[@]}" -o index --with scans
"$BUILD_DIR/tests/scan/simulate" . 3 noise "${things[@]}" >poses
PYTHONDONTWRITEBYTECODE=1 PYTHONPATH=$SOURCE_DIR/tests/serve python3 -m unittest -v scenes
