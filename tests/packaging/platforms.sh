#!/bin/bash
# Systems that are older or newer than this one, as far as stand-ins can show them.
# shellcheck source=tests/common.sh
source "$SOURCE_DIR/tests/common.sh"

# An old glibc is named by configure, not by the linker. A source tree that is itself configured takes no other.
mkdir -p old/src
ln -s "$SOURCE_DIR"/{configure,build-aux} old
touch old/src/shapeseek.h
expect_exit 1 env -C old ./configure ac_cv_func_posix_spawn_file_actions_addclosefrom_np=no
assert_message 'needs glibc 2.34'

# Nettle 4's digest functions take no size.
if [[ -e $BUILD_DIR/.libs/hub.so ]]; then
    mkdir nettle
    echo '#define NETTLE_VERSION_MAJOR 4' >nettle/version.h
    for hash in sha1:sha1 sha2:sha256; do
        cat >"nettle/${hash%:*}.h" <<END
#include_next <nettle/${hash%:*}.h>
#undef ${hash#*:}_digest
void ${hash#*:}_digest(struct ${hash#*:}_ctx *context, uint8_t *digest);
END
    done
    read -ra flags < <(pkg-config --cflags libcurl nettle)
    expect_exit 0 cc -fsyntax-only -D_GNU_SOURCE -DPACKAGE_VERSION='""' -I. -I"$SOURCE_DIR/src" "${flags[@]}" \
        "$SOURCE_DIR/src/import/transfer.c"
fi
