#!/bin/bash
# The packaging follows the build: its version, its soname and its modules.
# shellcheck source=tests/common.sh
source "$SOURCE_DIR/tests/common.sh"

run 0 --version --json
version=$(jq -r .version "$OUT")
assert_equal "$(sed -nE '1s/^shapeseek \(([0-9.]+).*/\1/p' "$SOURCE_DIR/debian/changelog")" "$version"
assert_equal "$(sed -n 's/^Version: *//p' "$SOURCE_DIR/shapeseek.spec")" "$version"
assert_equal "$(head -n 1 "$SOURCE_DIR/NEWS")" "Shapeseek $version"

library=$BUILD_DIR/.libs/libshapeseek.so
soname=$(objdump -p "$library" | awk '$1 == "SONAME" { print $2 }')
package=libshapeseek${soname##*.}
assert grep -qx "Package: $package" "$SOURCE_DIR/debian/control"
assert grep -qxF "%{_libdir}/$soname*" "$SOURCE_DIR/shapeseek.spec"
assert grep -qxF "$soname $package #MINVER#" "$SOURCE_DIR/debian/$package.symbols"
assert_equal "$(sed -nE 's/^ \(symver\)([^ ]+) .*/\1/p' "$SOURCE_DIR/debian/$package.symbols" | sort)" \
    "$(nm -D --defined-only "$library" | awk '$2 == "A" { print $3 }' | sort)"

# Each module and helper program has its place in a package.
mapfile -t modules < <(grep -rhE --include=local.mk '^module_[A-Z]+ \+= ' "$SOURCE_DIR/src" | cut -d = -f 2 | xargs -n 1 basename)
assert test "${#modules[@]}" -gt 3
for module in "${modules[@]/%.la/.so}"; do
    assert grep -qxF "usr/lib/*/shapeseek-*/$module" "$SOURCE_DIR"/debian/{*.install,not-installed}
    assert grep -qxF "%{moduledir}/$module" "$SOURCE_DIR/shapeseek.spec"
done
