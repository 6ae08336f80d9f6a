#!/bin/bash
# The entries of an archive's members.
# shellcheck source=tests/index/common.sh
source "$SOURCE_DIR/tests/index/common.sh"

pack() { rm -f "$1" && python3 -m zipfile -c "$@"; }

mkdir parts
write_box parts/loose.off 1 2 3
write_box a.off 4 1 1
write_box b.off 4 4 1
pack parts/pack.zip a.off b.off
run 0 index parts -o index
finds 'parts/pack.zip/a.off parts/pack.zip/b.off' --folder parts/pack.zip
changes 0 '0 0 0 3 0' parts

# An archive that cannot be read keeps its entries.
mv parts/pack.zip whole.zip
head -c 20 whole.zip >parts/pack.zip
changes 3 '0 0 0 1 1' parts
lists_skipped parts/pack.zip
changes 3 '0 0 0 0 1' parts/pack.zip

# A member that has left goes, whether the archive or its folder is named.
pack parts/pack.zip a.off
changes 0 '0 0 1 1 0' parts/pack.zip
pack parts/pack.zip b.off
changes 0 '1 0 1 1 0' parts
lists_skipped ''

pack parts/.hidden.zip a.off
changes 0 '1 0 0 0 0' parts/.hidden.zip
echo cut >parts/.hidden.zip
mv parts/pack.zip parts/renamed.zip
changes 0 '1 0 1 1 0' parts
mkdir new
mv parts index new
INDEX=new/index
changes 0 '0 0 1 0 0' --forget new/parts/.hidden.zip
finds 'new/parts/loose.off new/parts/renamed.zip/b.off'
rm new/parts/renamed.zip
changes 0 '0 0 1 1 0' new/parts
