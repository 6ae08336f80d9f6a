#!/bin/bash
# The record of skipped files, and content that looks known but is not.
# shellcheck source=tests/index/common.sh
source "$SOURCE_DIR/tests/index/common.sh"

mkdir parts other
write_box parts/good.off 1 2 3
write_box sound.off 4 4 1
sed 's/^4 0 1 3 2/4 0 1 3 9/' sound.off >parts/bad.off
cp parts/bad.off parts/twin.off
echo OFF >other/cut.off
changes 3 '1 0 0 0 3' parts other
lists_skipped 'other/cut.off parts/bad.off parts/twin.off'
assert_json '.skipped[1].cause == .skipped[2].cause and (.skipped[1].cause | test("^[^/]+$"))'
cause=$(jq -r '.skipped[1].cause' "$OUT")
run 0 info index
assert_output "$WORK/parts/bad.off: $cause"

# Mended behind an equal stamp, it still counts as skipped: so it was not read. Nothing is written.
before=$(cksum index)
touch -r parts/bad.off sound.off
cp -p sound.off parts/bad.off
changes 3 '0 0 0 1 2' parts
assert_message "$WORK/parts/bad.off: $cause"
assert_equal "$(cksum index)" "$before"
touch -d '1 hour ago' parts/bad.off
rm parts/twin.off
changes 0 '1 0 0 1 0' parts
lists_skipped other/cut.off
changes 0 '0 0 0 0 0' --forget other
lists_skipped ''

# The same bytes under another extension go to another reader.
printf '%s\n' {0,1}\ {0,2}\ {0,3} >parts/cloud.xyz
cp parts/cloud.xyz parts/cloud.stl
changes 3 '1 0 0 2 1' parts
cp parts/cloud.xyz parts/later.stl
changes 3 '0 0 0 3 2' parts
lists_skipped 'parts/cloud.stl parts/later.stl'
