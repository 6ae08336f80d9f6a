#!/usr/bin/env bash
# In a copy of the installation: a worker that misbehaves costs its file, and one that is missing says so.
# shellcheck source=tests/common.sh
source "$SOURCE_DIR/tests/common.sh"

modules=$WORK/lib/shapeseek-$(sed -n 's/^VERSION = //p' "$BUILD_DIR/Makefile")
mkdir -p "$modules" shapes
cp -L "$BUILD_DIR/.libs/libshapeseek.so.1" lib
cp "$BUILD_DIR/shapeseek-worker" "$modules/real"
cp "$modules/real" "$modules/shapeseek-worker"
# A relative path, which means nothing once a process has left this folder.
export LD_LIBRARY_PATH=lib
SHAPESEEK=$BUILD_DIR/.libs/shapeseek
model=(-m "$SOURCE_DIR/models/starter.safetensors")

write_box shapes/good.off 1 2 3
run 0 info shapes/good.off --json
assert_json '.triangles == 12'
expect_exit 2 "$modules/real" 3<&-
assert_message 'started by libshapeseek'

# The worker finds modules wherever the installation is.
mkdir aa
cp shapes/good.off aa
python3 -m zipfile -c escape.zip aa
tar cf pack.tar aa
refused 1 'needs Shapeseek'\''s zip module' render pack.tar/aa/good.off -o out.png
if [[ -e $BUILD_DIR/.libs/zip.so ]]; then
    cp "$BUILD_DIR/.libs/zip.so" "$modules"
    run 0 render pack.tar/aa/good.off -o out.png
fi

python=$(python3 -c 'import sys; print(sys.executable)')
printf '#!/bin/sh\nexec %q -S %q %q\n' "$python" "$SOURCE_DIR/tests/worker/stand-in.py" "$modules/real" \
    >"$modules/shapeseek-worker"
side=3
for name in corner crash cut flat huge lines nan short status; do
    write_box shapes/$name.off 1 2 $((++side))
done
write_box shapes/very-good.off 3 3 3
echo notes | tee shapes/crash.txt >shapes/notes.txt
mv escape.zip shapes
run 3 index shapes -o index "${model[@]}" --json --threads 2
assert_json '.added == 2 and .skipped == 11'
assert_equal "$(wc -l <"$ERR")" 11
for name in {corner,flat,huge,nan,short,status}.off escape.zip; do
    assert_message "$name: its reader gave an answer that makes no sense"
done
assert_message 'crash.off: its reader crashed (SIGSEGV)'
assert_message 'crash.txt: its reader crashed (SIGSEGV)'
assert_message 'cut.off: its reader crashed;'
assert_message 'lines.off: one?two?[2J'

run 0 render shapes/good.off -o photo.png
cp photo.png short.png
run 0 render photo.png -o out.png --thumbnail
refused 1 'makes no sense' render short.png -o out.png --thumbnail

# A broken installation is not the files' fault, and costs no entries.
printf '#!/bin/sh\nexit 127\n' >"$modules/shapeseek-worker"
refused 1 'cannot start a worker' info shapes/good.off
chmod -x "$modules/shapeseek-worker"
refused 1 'cannot start a worker' info shapes/good.off
write_box shapes/good.off 2 2 9
run 3 index shapes -o index --json
assert_json '.removed == 0'
