#!/usr/bin/env bash
# Builds the kernel checker for AArch64 and runs it under emulation.
set -euo pipefail

for tool in aarch64-linux-gnu-gcc qemu-aarch64; do
    if ! command -v "$tool" >/dev/null; then
        echo "The NEON tier was not checked: $tool is missing (Debian: gcc-aarch64-linux-gnu, qemu-user)." >&2
        exit 77
    fi
done

source_dir=$(realpath "${SOURCE_DIR:-$(dirname "$0")/../..}")
work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT
mkdir "$work/portable" "$work/neon" "$work/neondot"

compile() {
    aarch64-linux-gnu-gcc -std=c11 -D_GNU_SOURCE -DSIMD_ASSERTIONS -O1 -ffp-contract=off -fno-math-errno -Wall -Wextra \
        -I"$source_dir/src" -I"$source_dir/simd" "$@"
}

mapfile -t kernels < <(grep -l '^REGISTER(' "$source_dir"/simd/*.c | grep -v '_neon\.c$')
packed=$source_dir/simd/packed_neon.c
(cd "$work/portable" && compile -DSIMD_TIER=portable -DSIMD_PORTABLE -c "${kernels[@]}") &
(cd "$work/neon" && compile -DSIMD_TIER=neon -c "${kernels[@]}" "$packed")
(cd "$work/neondot" && compile -DSIMD_TIER=neondot -march=armv8.2-a+dotprod -c "$packed")
wait $!
compile -static -o "$work/checker" "$source_dir"/tests/kernels/check*.c "$source_dir/simd/dispatch.c" \
    "$work"/{portable,neon,neondot}/*.o -lm

# check CPU TIERS: the CPU gets just these tiers, and each agrees with the portable one.
check() {
    qemu-aarch64 -cpu "$1" "$work/checker" | tee "$work/report"
    [[ $(sed -n 's/: its kernels agree.*//p' "$work/report" | xargs) == "$2" ]]
}
check cortex-a72 neon
check cortex-a76 'neon neondot'
