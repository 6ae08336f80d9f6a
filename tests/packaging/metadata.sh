#!/bin/bash
# The packaging follows the build: its version, its exported functions and its modules.
# shellcheck source=tests/common.sh
source "$SOURCE_DIR/tests/common.sh"

run 0 --version --json
version=$(jq -r .version "$OUT")
assert_equal "$(sed -nE '1s/^shapeseek \(([0-9.]+).*/\1/p' "$SOURCE_DIR/debian/changelog")" "$version"
assert_equal "$(sed -n 's/^Version: *//p' "$SOURCE_DIR/shapeseek.spec")" "$version"
assert_equal "$(head -n 1 "$SOURCE_DIR/NEWS")" "Shapeseek $version"

nm -D --defined-only "$BUILD_DIR/.libs/libshapeseek.so" | awk '$2 == "T" { sub(/@.*/, "", $3); print $3 }' | sort >exported
sed -nE 's/^ (ssk_[a-z0-9_]+)@.*/\1/p' "$SOURCE_DIR/debian/libshapeseek0.symbols" | sort >listed
assert test -s exported
expect_exit 0 diff listed exported

# Each module and helper program has its place in a package.
mapfile -t modules < <(find "$SOURCE_DIR/src" -name local.mk -exec sed -nE 's/^module_[A-Z]+ \+= //p' {} + | xargs -n 1 basename)
assert test "${#modules[@]}" -gt 3
for module in "${modules[@]/%.la/.so}"; do
    assert grep -qxF "usr/lib/*/shapeseek-*/$module" "$SOURCE_DIR"/debian/*.install
    assert grep -qxF "%{moduledir}/$module" "$SOURCE_DIR/shapeseek.spec"
done
