#!/bin/bash
# A disk that is absent keeps its entries. A link to another file system stands for a mount.
# shellcheck source=tests/index/common.sh
source "$SOURCE_DIR/tests/index/common.sh"

for other in /dev/shm /var/tmp; do
    [[ $(stat -c %d "$other") == "$(stat -c %d .)" ]] || break
done
disk=$(mktemp -d -p "$other")
trap 'rm -rf "$SCRATCH" "$disk"' EXIT
assert test "$(stat -c %d "$disk")" != "$(stat -c %d .)"

mkdir parts "$disk/sub"
write_box parts/home.off 1 2 3
write_box "$disk/a.off" 5 1 1
write_box "$disk/sub/b.off" 5 5 1
ln -s "$disk" parts/disk
changes 0 '3 0 0 0 0' parts
all='parts/disk/a.off parts/disk/sub/b.off parts/home.off'

# The mount point vanishes with its disk.
rm parts/disk
changes 3 '0 0 0 1 1' parts
assert_message 'parts/disk: its disk is absent'
assert_message --forget
changes 3 '1 0 0 0 1' parts --rebuild
finds "$all"

# The bare mount point holds a marker.
mkdir parts/disk
touch parts/disk/NOT_MOUNTED
changes 3 '0 0 0 1 1' parts
changes 3 '0 0 0 0 1' parts/disk
lists_skipped parts/disk
changes 3 '1 0 0 0 1' parts --rebuild
finds "$all"

# Under another model, the entries wait for their files.
write_model model
changes 3 '1 0 0 0 1' parts --rebuild -m model
finds parts/home.off
run 0 info index --check --json
assert_json '.entries == 3 and .undescribed == 2'
cp index forgetful.index
INDEX=forgetful.index changes 0 '0 0 2 0 0' --forget parts/disk

# It is back, and what was deleted from it goes.
rm -r parts/disk
ln -s "$disk" parts/disk
changes 0 '0 2 0 1 0' parts
rm -r "$disk/sub"
changes 0 '0 0 1 2 0' parts
lists_skipped ''

# Its files are copied to another file system, less one.
write_box "$disk/c.off" 7 3 1
changes 0 '1 0 0 2 0' parts
rm parts/disk
cp -r "$disk" parts/disk
rm parts/disk/c.off
changes 0 '0 0 1 2 0' parts
