#!/bin/bash
# Files that others contain: parts in plates, and plates in larger ones.
# shellcheck source=tests/common.sh
source "$SOURCE_DIR/tests/common.sh"
# shellcheck source=tests/duplicates/corner.sh
source "$SOURCE_DIR/tests/duplicates/corner.sh"

mkdir parts
write_corner parts/a.obj 'x, y, z'
write_corner parts/b.obj 'x, y, 2.5 * z'
write_corner parts/left.obj '-x, y, z'
write_corner parts/longer.obj '1.007 * x, y, z'
write_corner parts/small.obj 'x / 2, y / 2, z / 2'
cp parts/b.obj parts/b-again.obj
write_corner a1.obj 'y + 60, -x, z'
write_corner a2.obj '0.6 * x - 0.8 * y, 0.8 * x + 0.6 * y + 70, z'
write_corner b1.obj 'x - 70, y, 2.5 * z'
join_corners a1.obj a2.obj b1.obj >parts/aab.obj
join_corners a1.obj b1.obj >parts/ab.obj
join_corners a2.obj b1.obj >parts/ba.obj
join_corners a1.obj a2.obj parts/a.obj >parts/aaa.obj
run 0 index parts -o parts.index

for cache in "$XDG_CACHE_HOME" "$XDG_CACHE_HOME" "$WORK/a1.obj/unwritable"; do
    XDG_CACHE_HOME=$cache run 0 duplicates parts.index --json
    assert_equal "$(jq -r '.contained[] | [.path, .in[]] | map(sub(".*/"; "") | sub(".obj"; "")) | join(" ")' "$OUT")" \
        'a aaa aab ab ba
ab aab
b-again aab ab ba
b aab ab ba
ba aab ab'
    assert_json '[.groups[][] | sub(".*/"; "")] == ["a.obj", "small.obj", "b-again.obj", "b.obj"]'
done

run 0 duplicates parts.index --html page.html
assert_output "  in $WORK/parts/aab.obj"
assert_output '; 5 contained;'
assert grep -qF 'holds it' page.html
