#!/bin/bash
# eval's protocols, result lists and report, on shapes.
# shellcheck source=tests/common.sh
source "$SOURCE_DIR/tests/common.sh"

# Each class is copies of one box, so that any model ranks them perfectly.
write_class() {
    mkdir -p "boxes/$1"
    for name in "${@:3}"; do write_box "boxes/$1/$name.off" 1 1 "$2"; done
}
write_class cube 1 c1 c2 c3 c4
write_class '<b>rod' 9 r1 r2
write_class plate 0.1 p1 p2 p3
write_model stranger

run 0 eval stranger boxes --json
assert_json '.protocol == "modelnet" and .map == 1 and .map_pvrnet == 1 and .queries == 9 and .e == null'
run 0 eval stranger boxes --json --rerank
assert_json '.nn == 1'
run 0 eval stranger boxes --json --protocol psb
assert_json '.queries == 7 and .dcg == 1 and (.e - (4 * 6 / 11 + 3 * 4 / 10) / 7 | fabs) < 1e-6'

# This model knows other classes, so each list has three shapes.
run 0 eval stranger boxes --json --protocol mcb --lists lists/test_normal
assert_json '.list_length == 3 and ([.micro_p - 25 / 27, .macro_p - 8 / 9, .mean_p - 49 / 54,
    .micro_r - 8 / 9, .macro_r - 11 / 12] | map(fabs) | max) < 1e-6'
assert_equal "$(xargs <lists/test_normal/c4)" 'c4 c1 c2'
assert_equal "$(find lists -type f | wc -l)" 9

# Copies share a predicted class, so no list can miss one.
run 0 train compact boxes --steps 0 -o model
run 0 eval model boxes --json --protocol shrec17
assert_json '.list_length == null and .micro_r == 1 and .macro_ndcg == 1 and .mean_p == null'

run 0 eval model boxes --html report.html
run 0 eval model boxes --html again.html
assert cmp report.html again.html
for part in 'Precision by recall' 'fewer views' 'fewer points' 't-SNE map' 'Worst queries' '&#60;b&#62;rod'; do
    assert grep -qF "$part" report.html
done
assert_equal "$(grep -c '<img' report.html)" $((2 * 3 * 7))
assert_equal "$(sed 's/base64,[^"]*//' report.html | grep -cE '<b>|<script|\b(nan|inf)\b' || true)" 0

refused 2 "not 'trec'" eval model boxes --protocol trec
refused 2 'needs photos' eval model boxes --protocol mi3dor
refused 2 'only shapes' eval model boxes --photos boxes
refused 2 'has no result lists' eval model boxes --lists unwanted
refused 2 'also an input' eval model boxes --html model
write_class plate 0.1 c1
refused 1 "two are called 'c1'" eval model boxes --protocol shrec17 --lists unwanted
assert test ! -e unwanted
