#!/bin/bash
# What an update adds, refreshes, removes and keeps.
# shellcheck source=tests/index/common.sh
source "$SOURCE_DIR/tests/index/common.sh"

write_model model
mkdir -p parts/disk parts/old parts-2
for size in 2 3 4; do
    write_box "parts/$size.off" 1 1 "$size"
done
write_box parts/disk/5.off 1 5 5
write_box parts/old/6.off 6 1 6
write_box parts-2/7.off 7 2 1

changes 0 '5 0 0 0 0' parts -m model
changes 0 '1 0 0 0 0' parts-2
changes 0 '0 0 0 5 0' parts/ ./parts/disk -m model
touch -d '1 hour ago' parts/2.off
changes 0 '0 0 0 5 0' parts
write_box parts/2.off 9 9 1
changes 0 '0 1 0 4 0' parts
finds_itself parts/2.off
changes 0 '0 5 0 0 0' parts --up y
# An update that gives no axis keeps each entry's, and a new file takes its folder's.
mkdir parts/new others
write_box parts/new/box.off 1 5 9
write_box others/box.off 1 5 9
changes 0 '2 0 0 5 0' parts others
changes 0 '0 0 0 6 0' parts --up y
changes 0 '0 1 0 0 0' others --up y
changes 0 '0 0 2 0 0' --forget others parts/new
rm -r others parts/new
changes 0 '0 5 0 0 0' parts --up z
changes 0 '0 0 0 5 0' parts

mv parts/3.off parts/three.off
changes 0 '1 0 1 4 0' parts
rm -r parts/old
changes 0 '0 0 1 4 0' parts
echo OFF >parts/4.off
changes 3 '0 0 1 3 1' parts
rm parts/4.off
for survivor in parts/three.off parts/disk/5.off parts-2/7.off; do
    finds_itself "$survivor"
done

# Folders that look like a disk that is not mounted.
mv parts/disk away
mkdir parts/disk parts/disk/lost+found
changes 3 '0 0 0 2 1' parts
assert_message 'parts/disk: is empty'
changes 3 '0 0 0 0 1' parts/disk
rm -r parts/disk
refused 1 parts/disk index parts/disk -o index
ln -s nowhere parts/disk
changes 3 '0 0 0 2 1' parts
rm parts/disk
mv away parts/disk
changes 0 '0 0 0 3 0' parts

# A copy elsewhere is no evidence that a file is gone. Only asking removes its entry.
mv parts/disk/5.off away.off
cp away.off parts/backup.off
changes 3 '1 0 0 2 1' parts
lists_skipped parts/disk
refused 1 'parts/typo: not in index' index --forget parts/disk parts/typo -o index
refused 2 --rebuild index --forget parts/disk -o index --rebuild
rm -r parts/disk parts/backup.off
changes 0 '0 0 2 0 0' --forget ./parts//disk/ "$WORK/parts/backup.off"
lists_skipped ''
finds 'parts-2/7.off parts/2.off parts/three.off'
mkdir parts/disk
mv away.off parts/disk/5.off
changes 0 '1 0 0 2 0' parts

# A folder that is empty because its files moved.
mv parts/disk/5.off parts
changes 0 '1 0 1 2 0' parts

# A hidden file stays once it has been named.
write_box parts/.hidden.off 3 8 1
changes 0 '1 0 0 0 0' parts/.hidden.off
changes 0 '0 0 0 3 0' parts

write_model other --seed 1
before=$(cksum index)
refused 2 --rebuild index parts -o index -m other
mkdir nothing
refused 1 'no shape' index nothing -o index -m other --rebuild
refused 1 missing index parts missing -o index -m other --rebuild
assert_equal "$(cksum index)" "$before"
changes 0 '4 0 0 0 0' parts parts-2 -m other --rebuild
changes 0 '0 0 0 3 0' parts -m other
changes 0 '1 0 0 0 0' parts-2 --rebuild
finds_itself parts-2/7.off

refused 1 'no shape' index nothing -o new.index -m model
refused 1 missing index missing -o new.index -m model
assert_equal "$(ls -A)" "$(printf '%s\n' index model nothing other parts parts-2)"

# Two files of one size and time swap names, and then two folders do.
mkdir -p twins/left twins/right
write_box twins/left/x.off 1 1 9
write_box twins/right/x.off 9 9 1
touch -r twins/left/x.off twins/right/x.off
swap() { mv "$1" spare && mv "$2" "$1" && mv spare "$2"; }
INDEX=twins.index
changes 0 '2 0 0 0 0' twins
swap twins/left/x.off twins/right/x.off
changes 0 '0 2 0 0 0' twins
finds_itself twins/left/x.off
swap twins/left twins/right
changes 0 '0 2 0 0 0' twins
finds_itself twins/left/x.off

# A path that is longer than SQLite's own limit.
deep=$(printf '%0200d/' 1 2 3 4 5)
mkdir -p "$deep"
INDEX=${deep}index
changes 0 '2 0 0 0 0' twins
changes 0 '2 0 0 0 0' twins --rebuild
finds_itself twins/left/x.off
