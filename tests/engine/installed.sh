#!/bin/bash
# An installation serves the examples through its pkg-config file, and works after it has been moved.
# shellcheck source=tests/python/common.sh
source "$SOURCE_DIR/tests/python/common.sh"

expect_exit 0 env -u MAKEFLAGS make -C "$BUILD_DIR" install DESTDIR="$WORK/staged"

# With the compiler and the flags of the build, which may name a sanitizer.
read -ra compiler < <(cd "$BUILD_DIR" && ./config.status -q --file=- <<<'@CC@ @CFLAGS@ @LDFLAGS@')
expect_exit 0 env PKG_CONFIG_SYSROOT_DIR="$WORK/staged" PKG_CONFIG_ALLOW_SYSTEM_{CFLAGS,LIBS}=1 \
    PKG_CONFIG_LIBDIR="$(dirname "$(find "$WORK/staged" -name shapeseek.pc)")" pkg-config --cflags --libs shapeseek
assert_output "-I$WORK/staged"
assert_output "-L$WORK/staged"
read -ra flags <"$OUT"
expect_exit 0 "${compiler[@]}" -std=c99 -Wall -Wextra -Wpedantic -Werror "$(find staged -name search.c)" -o search \
    "${flags[@]}"

mv staged moved
SHAPESEEK=$(find "$WORK/moved" -type f -path '*bin/shapeseek')
library=$(find "$WORK/moved" -type f -name 'libshapeseek.so.*')
expect_exit 0 ldd "$SHAPESEEK"
assert_output "$WORK/moved"

cp "$(find moved -name compact.ini)" "$(dirname "$(find moved -name compact.ini)")/only-here.ini"
run 0 generate shapes -n 20
run 0 train only-here shapes --steps 0 -o model
run 0 index shapes -o other -m model
run 0 search other shapes/mug/train/mug_0001.off --html page.html --json
assert_json '.results[0].path == .query'

run 0 index shapes -o index
in_c=(env LD_LIBRARY_PATH="${library%/*}" ./search)
expect_exit 1 "${in_c[@]}" missing query.off
assert_message 'search: missing: No such file'
run 0 search index shapes/mug/train/mug_0001.off --json
wanted=$(jq -r '.results[].path' "$OUT")
expect_exit 0 "${in_c[@]}" index shapes/mug/train/mug_0001.off
assert_equal "$(wc -l <"$OUT")" 10
assert_equal "$(cut -d ' ' -f 2- "$OUT")" "$wanted"

# The rest is the Python package, which configure may have left out.
[[ -d $BUILD_DIR/site-packages ]] || exit 0
package=$(dirname "$(find "$WORK/moved" -name _binding.abi3.so)")
export PYTHONPATH=${package%/*}
expect_exit 0 ldd "$package/_binding.abi3.so"
assert_output "$WORK/moved"
example=$(find moved -name search.py)
expect_exit 0 "${python[@]}" - shapes/mug/train/mug_0001.off <<'END'
import sys
import numpy as np

lines = open(sys.argv[1]).read().splitlines()[1:]
count = int(lines[0].split()[0])
np.save("vertices.npy", np.asfortranarray(np.loadtxt(lines[1 : 1 + count])))
np.save("triangles.npy", np.loadtxt(lines[1 + count :], np.uint16)[:, 1:])
END

# examples_agree FILE ARRAY...: both examples find the same for a shape.
examples_agree() {
    expect_exit 0 "${in_c[@]}" index "$1"
    wanted=$(cat "$OUT")
    expect_exit 0 "${python[@]}" "$example" index "${@:2}"
    assert_equal "$(cat "$OUT")" "$wanted"
}
examples_agree shapes/mug/train/mug_0001.off vertices.npy triangles.npy
examples_agree vertices.npy vertices.npy

expect_exit 1 "${python[@]}" "$example" missing vertices.npy
assert_message "search.py: $WORK/missing: No such file"
