#!/bin/bash
# The JSON API and its guards.
# shellcheck source=tests/serve/common.sh
source "$SOURCE_DIR/tests/serve/common.sh"

index_for_photos
python3 -m unittest -v api guards
