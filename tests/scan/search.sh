#!/bin/bash
# Scans as queries: depth images and clouds, scenes, poses and real sizes.
# shellcheck source=tests/common.sh
source "$SOURCE_DIR/tests/common.sh"

camera=(--camera '600,600,319.5,239.5')
run 0 generate shapes -n 20
run 0 index shapes -o index --with scans
things=("$PWD"/shapes/{chair,mug,gear}/train/*1.off)
assert_equal ${#things[@]} 3
"$BUILD_DIR/tests/scan/simulate" . 3 noise "${things[@]}" >poses

# Three things on one table are each found, where they lie.
run 0 search index 0.png "${camera[@]}" --pose -k 2 --json
assert_json '(.objects | length) == 3 and [.objects[].points] == ([.objects[].points] | sort | reverse)'
assert_json '[.results[].object] | . == sort and length == 6'
assert_equal "$(jq -r '.results[0, 2, 4].path' "$OUT" | sort)" "$(printf '%s\n' "${things[@]}" | sort)"
assert_json 'all(.results[0, 2, 4]; .fit > 0.6 and .fit <= 1 and .pose[3] == [0, 0, 0, 1])'
assert_json '[.objects[].centre[0] / 190 | round] | sort == [-1, 0, 1]'
cp "$OUT" first
run 0 search index 0.png "${camera[@]}" --pose -k 2 --json --threads 1
assert cmp first "$OUT"
run 0 search index 0.png "${camera[@]}" -k 1 --json
assert_json '(.results | length) == 3 and all(.results[]; .pose == null)'

# Real sizes tell the chair from its copies at other sizes.
scale=$(awk 'NR == 1 { print sqrt($1 * $1 + $2 * $2 + $3 * $3) }' poses)
mkdir sizes
for percent in 80 100 125; do
    awk -v s="$scale" -v p=$percent 'NR > 2 && NF == 3 { $1 *= s * p / 100; $2 *= s * p / 100; $3 *= s * p / 100 } 1' \
        "${things[0]}" >sizes/$percent.off
done
run 0 index sizes -o sized --with scans
run 0 search sized 0.png "${camera[@]}" --same-size --pose --json
assert_json '.results | max_by(.fit) | .path | endswith("/100.off")'

# A default index does its best, and says what would do better.
run 0 index "${things[@]}" -o plain
run 0 search plain 0.png "${camera[@]}" -k 1 --json
assert_json '[.results[].path] | unique | length == 3'
assert_message '--with scans'

# One direction shows all of a thin whole too, but it is no scan.
write_box sheet.off 9 5 0.02
run 0 index sheet.off -o plain
sheet_points() { awk -v n="$1" 'BEGIN { for (i = 0; i < 4000; i++) print n * (i * 0.754878 % 1), 5 * (i * 0.56984 % 1), i % 2 / 50 }'; }
sheet_points 9 >whole.xyz
run 0 search plain whole.xyz -k 1
assert_output sheet.off
if grep -q -- '--with scans' "$ERR"; then fail 'a whole cloud was taken for a scan'; fi
sheet_points 3 >piece.xyz
run 0 search plain piece.xyz -k 1
assert_message '--with scans'

# A bare table is like nothing, though a sheet fits it.
write_box film.off 8 5 0.0001
"$BUILD_DIR/tests/scan/simulate" . 1 noise film.off >poses
run 0 index sheet.off -o index --with scans
run 0 search index 0.png "${camera[@]}" --json
assert_json '.nothing_alike and .objects == null'

# Two blocks with a gap between them are one thing, where a model has both.
{
    printf 'OFF\n16 12 0\n'
    printf '%s\n' {0,4}\ {0,4}\ {0,2} {6,9}\ {0,4}\ {0,2}
    printf '4 %s\n' '0 1 3 2' '4 6 7 5' '0 4 5 1' '2 3 7 6' '0 2 6 4' '1 5 7 3' \
        '8 9 11 10' '12 14 15 13' '8 12 13 9' '10 11 15 14' '8 10 14 12' '9 13 15 11'
} >pair.off
"$BUILD_DIR/tests/scan/simulate" . 1 noise pair.off >poses
run 0 search index 0.png "${camera[@]}" --json
assert_json '.objects | length == 2'
run 0 index pair.off -o index
run 0 search index 0.png "${camera[@]}" --json
assert_json '(.objects | length) == 1 and (.results[0].path | endswith("/pair.off"))'

run 0 render "${things[0]}" -o picture.png
refused 1 'not a depth image' search index picture.png "${camera[@]}"
head -c 2000 0.png >cut.png
refused 1 'cut short' search index cut.png "${camera[@]}"
