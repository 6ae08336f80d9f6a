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

assert test "$(wc -l <"$OUT")" -lt 15 # without the model's settings

# A later run reports it again, and writes nothing. Once mended it is read, even with its size and time as before.
before=$(cksum index)
changes 3 '0 0 0 1 2' parts
assert_message "$WORK/parts/bad.off: $cause"
assert_equal "$(cksum index)" "$before"
touch -r parts/bad.off sound.off
cp -p sound.off parts/bad.off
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

# Kinds that are not read are counted and stored, and share a line.
mkdir native
write_box native/box.off 1 2 3
touch native/{a,b,c}.sldprt native/scene.blend
INDEX=native.index
changes 3 '1 0 0 0 4' native
changes 3 '0 0 0 1 4' native
lists_skipped 'native/a.sldprt native/b.sldprt native/c.sldprt native/scene.blend'
run 0 info native.index
assert_output "3 files, such as $WORK/native/a.sldprt: "
assert_equal "$(grep -c 'convert' "$OUT")" 2
