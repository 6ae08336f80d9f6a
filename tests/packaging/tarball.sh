#!/bin/bash
# `make dist` takes every tracked file, apart from the top folder's hidden ones.
# shellcheck source=tests/common.sh
source "$SOURCE_DIR/tests/common.sh"

if [[ ! -e $SOURCE_DIR/.git ]] || ! git -C "$SOURCE_DIR" ls-files -z -- ':!.*' >tracked; then
    echo "The tarball was not checked: that needs git and a checkout." >&2
    exit 77
fi
expect_exit 0 env -u MAKEFLAGS make -C "$BUILD_DIR" distdir distdir="$WORK/dist"
assert test -s tracked
assert_equal "$(comm -z -23 <(sort -z tracked) <(find dist -type f -printf '%P\0' | sort -z) | tr '\0' ' ')" ""
