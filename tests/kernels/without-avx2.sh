#!/bin/bash
# An x86-64 CPU from before AVX, under emulation, gets the portable tier and the same descriptors.
if ! command -v qemu-x86_64 >/dev/null; then
    echo "Older CPUs were not checked: qemu-x86_64 is missing (Debian: qemu-user)." >&2
    exit 77
elif grep -q __asan_init "$BUILD_DIR/checker.test"; then
    echo "Older CPUs were not checked: the emulator cannot hold AddressSanitizer's shadow memory." >&2
    exit 77
fi
# shellcheck source=tests/common.sh
source "$SOURCE_DIR/tests/common.sh"
old=("$BUILD_DIR/libtool" --mode=execute qemu-x86_64 -cpu Nehalem "$SHAPESEEK")

write_box box.off 1 2 3
write_box plank.off 1 4 12
run 0 index box.off plank.off -o index --precision f32
expect_exit 0 "${old[@]}" search index plank.off --json --threads 1
assert_json '.results[0].path == .query and .results[0].score > 0.9999'
expect_exit 1 "${old[@]}" search index plank.off --precision bf16
assert_message 'no bf16 instructions'

# The checker names each tier that the CPU has beyond the portable one.
expect_exit 0 qemu-x86_64 -cpu Nehalem "$BUILD_DIR/checker.test"
assert test ! -s "$OUT"
