#!/bin/bash
# A collection and its index, moved and copied together and apart.
# shellcheck source=tests/index/common.sh
source "$SOURCE_DIR/tests/index/common.sh"

mkdir -p home/parts/sub nas deep/er
write_box home/parts/a.off 1 2 3
write_box home/parts/sub/b.off 1 1 4
write_box nas/n.off 5 5 1
echo OFF >home/parts/bad.off
INDEX=home/index
changes 3 '3 0 0 0 1' home/parts nas

# Together, while another folder stays.
mv home deep/er/new
INDEX=deep/er/new/index
finds 'deep/er/new/parts/a.off deep/er/new/parts/sub/b.off nas/n.off'
finds deep/er/new/parts/sub/b.off --folder deep/er/new/parts/sub
finds 'deep/er/new/parts/a.off deep/er/new/parts/sub/b.off' --folder deep
lists_skipped deep/er/new/parts/bad.off
changes 3 '0 0 0 3 1' deep/er/new/parts nas
lists_skipped deep/er/new/parts/bad.off
rm deep/er/new/parts/bad.off
changes 0 '0 0 0 2 0' deep/er/new/parts

# A copy of both is a collection of its own.
cp -r deep/er/new copy
INDEX=copy/index
finds 'copy/parts/a.off copy/parts/sub/b.off nas/n.off'
changes 0 '0 0 0 2 0' copy/parts

# The index alone, to a place that has a folder of the same name. It can then move on with its files.
mkdir -p alone/parts
write_box alone/parts/a.off 10 20 30
mv copy/index alone
INDEX=alone/index
finds 'copy/parts/a.off copy/parts/sub/b.off nas/n.off'
changes 0 '0 0 0 1 0' nas
mkdir all
mv alone copy nas all
INDEX=all/alone/index
finds 'all/copy/parts/a.off all/copy/parts/sub/b.off all/nas/n.off'

# An index inside its collection, which moves below and above its old place, where names collide.
mkdir -p prints/$'\xff'
write_box prints/a.off 1 2 3
write_box prints/$'\xff'/a.off 3 3 1
INDEX=prints/index
changes 0 '2 0 0 0 0' prints
mv prints away
mkdir prints
mv away prints/$'\xff'
INDEX=prints/$'\xff'/index
changes 0 '0 0 0 2 0' prints
mv prints/$'\xff' away
mv -T away prints
INDEX=prints/index
changes 0 '0 0 0 2 0' prints
cp prints/index alone.index
INDEX=alone.index finds 'prints/\xff/a.off prints/a.off'
ln -s prints/index link.index
mv prints renamed
ln -sf renamed/index link.index
INDEX=link.index finds 'renamed/\xff/a.off renamed/a.off'
