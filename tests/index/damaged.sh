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

altered newer 63 '\x04'
rejects newer 'index format 4 needs a newer Shapeseek'

for size in 50 4096 131072 -65536 -1; do
    head -c "$size" index >short
    rejects short 'the index is damaged or cut short'
done

# Nor does an index or a page take a shape's place.
cp box.off other.off
refused 1 'other.off: not a Shapeseek index' index box.off -o other.off
refused 1 'other.off: not a Shapeseek index' index box.off -o other.off --rebuild -m model
refused 1 'model: not a Shapeseek index' index box.off -o model
run 2 search index --html other.off box.off
assert cmp box.off other.off

# One flipped bit in a descriptor.
run 0 info index --check
assert_output 'no damage found'
run 0 search index box.off
sound=$(cat "$OUT")
python3 - <<'END'
import sqlite3
(vector,) = sqlite3.connect("file:index?mode=ro", uri=True).execute("SELECT content FROM vectors").fetchone()
whole = bytearray(open("index", "rb").read())
whole[whole.index(vector) + 3] ^= 0x40
for name in "flipped", "again":
    open(name, "wb").write(whole)
END
refused 1 'flipped: the index is damaged' search flipped box.off
refused 1 'flipped: the index is damaged' info flipped --check
run 0 index box.off -o flipped
assert_message 'flipped: was damaged, and is mended'
run 0 index other.off -o again --check --json
assert_json '.added == 1 and .updated == 1'
run 0 info flipped --check
run 0 search flipped box.off
assert_equal "$(cat "$OUT")" "$sound"

# Another program has rewritten every page. What the update cannot describe again, it names.
python3 -c 'import sqlite3; sqlite3.connect("again").execute("VACUUM")'
run 0 index other.off -o again
assert_message 'Entries lost: 2'
run 0 info again --check --json
assert_json '.entries == 1 and (.skipped | length == 1 and (.[0].path | endswith("/box.off")))'

refused 1 'missing: No such file' search missing box.off
refused 1 'is a folder' search . box.off
assert test ! -e missing

# An empty file, as mktemp makes, holds nothing to lose.
touch blank
refused 1 'blank: is empty' search blank box.off
run 0 index box.off -o blank -m model
run 0 search blank box.off
