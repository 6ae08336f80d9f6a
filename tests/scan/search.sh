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

run 0 render "${things[0]}" -o picture.png
refused 1 'not a depth image' search index picture.png "${camera[@]}"
head -c 2000 0.png >cut.png
refused 1 'cut short' search index cut.png "${camera[@]}"
