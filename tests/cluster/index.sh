#!/bin/bash
# The number of ranks changes nothing in an index or among its duplicates. KILLS sets how many runs lose a rank.
# shellcheck source=tests/cluster/common.sh
source "$SOURCE_DIR/tests/cluster/common.sh"
# shellcheck source=tests/duplicates/corner.sh
source "$SOURCE_DIR/tests/duplicates/corner.sh"

indexes() { python3 "$SOURCE_DIR/tests/cluster/indexes.py" "$@"; }

expect_exit 0 "${launch[@]}" -n 3 "$BUILD_DIR/tests/cluster/pipeline.test"

# Plates that hold one part in several turns, copies, a mirror image, an archive and a damaged file.
mkdir shapes/parts
write_corner shapes/parts/a.obj 'x, y, z'
write_corner shapes/parts/left.obj '-x, y, z'
write_corner b.obj 'x - 70, y, 2.5 * z'
for turn in 1 2 3 4 5 6; do
    write_corner "shapes/parts/turned$turn.obj" "cos($turn) * x - sin($turn) * y, sin($turn) * x + cos($turn) * y + 70, z"
    join_corners "shapes/parts/turned$turn.obj" b.obj >"shapes/parts/plate$turn.obj"
done
cp shapes/parts/a.obj shapes/parts/again.obj
tar cf shapes/packed.tar b.obj
echo OFF >shapes/broken.off

# same_on COUNT CODE ARGUMENT...: the ranks do to their index just what one process does to its own.
same_on() {
    run "$2" index "${@:3}" -o alone --json
    cp "$OUT" counts
    ranks "$1" "$2" index "${@:3}" -o shared --json
    assert cmp counts "$OUT"
    assert indexes same alone shared
}

same_on 1 3 shapes --threads 1
rm shared
ranks 2 3 index shapes -o shared --threads 2
assert_equal "$(grep -c 'skipped.*broken.off' "$ERR")" 1
assert indexes same alone shared
same_on 3 3 shapes --rebuild --up y --keep-views 2
run 0 search alone shapes/parts/a.obj -k 50 --json
cp "$OUT" results
run 0 search shared shapes/parts/a.obj -k 50 --json
assert cmp results "$OUT"

XDG_CACHE_HOME=$WORK/first run 0 duplicates alone --json
assert_json '[.groups[0], .mirrors, .contained] | map(length) == [8, 1, 14]'
cp "$OUT" groups
ranks 3 0 duplicates shared --json --html page.html
assert cmp groups "$OUT"
assert test -s page.html

mv shapes/parts/a.obj shapes/parts/moved.obj
same_on 4 0 shapes/parts --with scans
rm alone shared
same_on 3 0 shapes/parts/{moved,left,again,plate1}.obj shapes/packed.tar --with words,photos,scans --steps 1 --threads 1
run 0 info shared --json
assert_json '.missing == {scans: 0, words: 0, photos: 0}'

run 0 generate many -n 200
run 0 index many -o whole
indexes kill "${KILLS:-2}" whole "$SHAPESEEK" index many --threads 1
