#!/bin/bash
# An installation works after it has been moved, and exports nothing but the public functions.
# shellcheck source=tests/common.sh
source "$SOURCE_DIR/tests/common.sh"

expect_exit 0 env -u MAKEFLAGS make -C "$BUILD_DIR" install DESTDIR="$WORK/staged"
mv staged moved
SHAPESEEK=$(find "$WORK/moved" -type f -name shapeseek)
library=$(find "$WORK/moved" -type f -name 'libshapeseek.so.*')
expect_exit 0 ldd "$SHAPESEEK"
assert_output "$WORK/moved"

cp "$(find moved -name compact.ini)" "$(dirname "$(find moved -name compact.ini)")/only-here.ini"
run 0 generate shapes -n 20
run 0 train only-here shapes --steps 0 -o model
run 0 index shapes -o index -m model
run 0 search index shapes/mug/train/mug_0001.off --html page.html --json
assert_json '.results[0].path == .query'

assert_equal "$(nm -D --defined-only "$library" | awk '$2 == "T" { print $3 }' | sort)" \
    "$(grep -oE 'ssk_[a-z_]+\(' "$SOURCE_DIR/src/shapeseek.h" | tr -d '(' | sort -u)"
