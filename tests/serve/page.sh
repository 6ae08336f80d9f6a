#!/bin/bash
# The page, in headless Chromium.
command -v chromium >/dev/null || { echo "SKIP: this test needs chromium" && exit 77; }
# shellcheck source=tests/serve/common.sh
source "$SOURCE_DIR/tests/serve/common.sh"

index_for_photos
python3 -m unittest -v page
