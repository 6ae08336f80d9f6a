#!/bin/bash
# The compare command: its words, its pose and its errors.
# shellcheck source=tests/common.sh
source "$SOURCE_DIR/tests/common.sh"
# shellcheck source=tests/duplicates/corner.sh
source "$SOURCE_DIR/tests/duplicates/corner.sh"

write_corner a.off 'x, y, z'
write_corner moved.obj '2 * y + 100, -2 * x, 2 * z + 7'
write_corner left.off '-x, y, z'
write_corner taller.off 'x, y, z * 1.03'
write_box box.off 20 20 20

run 0 compare a.off moved.obj --json
assert_json '.relation == "same" and (.scale - 2 | fabs) < 1e-5 and .deviation.max < 1e-3 and .fit > 0.999'
assert_json '[.pose[][] * 1000 | round] == [0, -500, 0, 0, 500, 0, 0, -50000, 0, 0, 500, -3500, 0, 0, 0, 1000]'
run 0 compare a.off moved.obj
assert_output 'relation   same, scaled by 2'
run 0 compare a.off left.off --json
assert_json '.relation == "mirror" and .scale == 1'
run 0 compare a.off box.off --json
assert_json '.relation == "different" and .deviation.max > .deviation.mean'

run 0 compare a.off taller.off --json
assert_json '.relation == "variant" and .scale == 1 and (.deviation.max - 0.3 | fabs) < 0.006'
run 0 compare a.off taller.off --tolerance 0.04cm
assert_output 'relation   same'

run 0 compare a.off taller.off --html page.html
assert grep -qF taller.off page.html
before=$(cksum left.off)
refused 2 'not a page' compare a.off taller.off --html left.off
assert_equal "$(cksum left.off)" "$before"

# A distant speck is no difference.
write_corner speck.obj 'x / 1000 + 900, y / 1000, z / 1000'
write_corner whole.obj 'x, y, z'
join_corners whole.obj speck.obj >stray.obj
run 0 compare a.off stray.obj --json
assert_json '.relation == "same"'
assert_message 'stray.obj: stray geometry'

refused 1 'missing.off' compare a.off missing.off
refused 2 'tolerance' compare a.off left.off --tolerance wide
run 2 compare a.off
