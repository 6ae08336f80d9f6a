#!/bin/bash
# An index remembers that it is for scans.
# shellcheck source=tests/index/common.sh
source "$SOURCE_DIR/tests/index/common.sh"

is_for() {
    run 0 info index --json --check
    assert_equal "$(jq -c .with "$OUT")" "$1"
}

mkdir parts more
write_box parts/a.off 1 2 3
write_box parts/b.off 1 2 7
write_box more/c.off 1 5 5
changes 0 '3 0 0 0 0' parts more
is_for '[]'

changes 0 '0 2 0 0 0' parts --with scans
grep -q 'scans do not find until their folders are indexed: 1$' "$ERR" || fail 'no word of the entry without sides'
is_for '["scans"]'
changes 0 '0 1 0 2 0' parts more
[[ ! -s $ERR ]] || fail 'every entry has its sides'

# A copy takes over the sides, and a rebuild keeps them.
cp parts/a.off parts/copy.off
rm parts/b.off
changes 0 '1 0 1 2 0' parts more
changes 0 '0 0 0 3 0' parts more --with scans
run 0 index parts more -o index --rebuild
is_for '["scans"]'
changes 0 '0 0 0 3 0' parts more

# A repair keeps them, also where the index's copy of their model is damaged.
at=$(grep -abo '"__metadata__"' index | tail -n 1 | cut -d : -f 1)
printf x | dd of=index bs=1 seek="$at" conv=notrunc status=none
run 1 info index --check
run 0 index parts more -o index
is_for '["scans"]'

changes 0 '0 0 0 3 0' parts more --without scans
is_for '[]'
finds 'more/c.off parts/a.off parts/copy.off'

run 2 index parts -o index --with sounds
run 2 index parts -o index --with scans --without scans
for camera in 525,525,320 0,525,320,240 525,525,320,240,1 525,nan,320,240; do
    run 2 search index parts/a.off --camera "$camera"
done
