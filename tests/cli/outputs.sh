#!/bin/bash
# An output replaces an empty file or an earlier output of its kind, and nothing else.
# shellcheck source=tests/common.sh
source "$SOURCE_DIR/tests/common.sh"

run 0 generate shapes -n 10 --families 2
write_box a.off 1 2 3
write_box b.off 1 2 4
run 0 index shapes -o index
cp "$SOURCE_DIR/models/starter.safetensors" model
echo '<!DOCTYPE html><title>My prints</title>' >mine.html
cp index other.index

# keeps FILE ARGUMENT...: the command is refused, and FILE stays as it is.
keeps() {
    cp "$1" before
    refused 2 "$1: would be overwritten" "${@:2}"
    assert cmp before "$1"
}

for file in a.off other.index model mine.html; do
    keeps $file search index --html $file b.off
    keeps $file render -o $file b.off
done
keeps a.off duplicates index --html a.off
keeps other.index eval starter shapes --html other.index

touch empty.html empty.png
for _ in first again; do
    run 0 search index b.off --html empty.html
    run 0 duplicates index --html empty.html
    run 0 render b.off -o empty.png
done
run 0 generate shapes -n 10 --families 2 --seed 1
keeps empty.html render b.off -o empty.html
keeps empty.png search index b.off --html empty.png

# ModelNet has the same names. Nothing is written, not even the shapes that come before the clash.
mkdir -p modelnet/chair/train
write_box modelnet/chair/train/chair_0001.off 1 2 3
keeps modelnet/chair/train/chair_0001.off generate modelnet -n 10
assert_equal "$(find modelnet -type f | wc -l)" 1

# Without the blanks that end them, the same shapes are still known.
sed -i 's/[[:blank:]]*$//' shapes/*/*/*.off
run 0 generate shapes -n 10 --families 2 --seed 1

run 0 render --help
assert_equal "$(grep -ciE 'without a model|starter' "$OUT")" 1
