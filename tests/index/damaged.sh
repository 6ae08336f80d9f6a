#!/bin/bash
# A file that is not a sound index gets a clear message and is left as it was.
# shellcheck source=tests/common.sh
source "$SOURCE_DIR/tests/common.sh"

# altered NAME OFFSET BYTES: a copy of the index with other bytes in its header.
altered() {
    cp index "$1"
    printf %b "$3" | dd of="$1" bs=1 seek="$2" conv=notrunc status=none
}
rejects() {
    local before
    before=$(cksum "$1")
    refused 1 "$1: $2" search "$1" box.off
    refused 1 "$1: $2" index box.off -o "$1" -m model
    refused 1 "$1: $2" index box.off -o "$1" -m model --rebuild
    assert_equal "$(cksum "$1"*)" "$before"
}

write_model model
write_box box.off 1 2 3
run 0 index box.off -o index -m model

printf x >letter
seq 1000 >numbers
head -c 70000 /dev/zero >zeros
altered foreign 68 'GPKG'
for file in letter numbers zeros foreign; do
    rejects "$file" 'not a Shapeseek index'
done

altered newer 63 '\x03'
rejects newer 'index format 3 needs a newer Shapeseek'

for size in 50 4096 131072 -65536 -1; do
    head -c "$size" index >short
    rejects short 'the index is damaged or cut short'
done

refused 1 'missing: No such file' search missing box.off
refused 1 'is a folder' search . box.off
assert test ! -e missing

# An empty file, as mktemp makes, holds nothing to lose.
touch blank
refused 1 'blank: is empty' search blank box.off
run 0 index box.off -o blank -m model
run 0 search blank box.off
