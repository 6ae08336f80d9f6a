#!/bin/bash
# The main job, from generated shapes to search results.
# shellcheck source=tests/common.sh
source "$SOURCE_DIR/tests/common.sh"

run 0 generate shapes -n 120 --seed 3 --json
assert_json '.shapes == 120'
assert_equal "$(find shapes -name '*.off' | wc -l)" 120

run 0 train compact shapes -o model --steps 0 --json
assert_json '.loss == null and .samples_by_rank == [0]'
run 0 train compact shapes -o model --steps 6 --set train.batch=8 --json
assert_json '.loss > 0 and .step == 6 and .samples_by_rank == [48] and .model == env.PWD + "/model"'
assert test "$(jq -s 'map(select(has("loss") and has("samples_by_rank"))) | length' "$OUT")" -ge 2
assert test ! -e model.checkpoint
run 0 info model --json
assert_json '.kind == "model" and .descriptor == 266 and .quantized == false and (.classes | length) > 1'

run 0 eval model shapes --json
assert_json '[.map, .map_pvrnet, .nn, .ft, .st] | all(. >= 0 and . <= 1)'
assert_json ".map > 0 and .st >= .ft and .shapes == $(find shapes -path '*/test/*' | wc -l)"
run 0 eval model shapes --keep-views 2 --keep-points 64
assert_output 'mAP, strict'

run 0 index shapes -o shapes.index -m model --precision f32 --json
assert_json '. == {added: 120, updated: 0, removed: 0, unchanged: 0, skipped: 0}'
run 0 info shapes.index --json
assert_json '.kind == "index" and .format == 3 and .entries == 120 and .model.descriptor == 266'

run 0 embed shapes -o rows.npy -m model --precision f32 --json
assert_json '.rows == 120'
assert_equal "$(cat rows.txt)" "$(find "$WORK/shapes" -name '*.off' | LC_ALL=C sort)"
assert grep -aqF "'shape': (120, 266)" rows.npy

# A search ranks by the dot products of what embed wrote.
query=$(head -n 1 rows.txt)
tail -c $((120 * 266 * 4)) rows.npy | od -An -v -f -w1064 |
    awk 'NR == 1 { split($0, q) } { s = 0; for (i = 1; i <= NF; i++) s += q[i] * $i; printf "%.7f\n", s }' |
    LC_ALL=C sort -gr >products
run 0 search shapes.index "${query#"$WORK"/}" -k 50 --precision f32 --json
assert_json ".query == \"$query\" and .results[0].path == .query and (.results | length) == 50"
assert_json "[[.results[].score], [$(head -n 50 products | paste -sd,)]] | transpose | all(.[0] - .[1] | fabs < 2e-6)"

run 0 quantize model shapes -o model.int8 --shapes 16 --json
assert_json '.shapes == 16'
run 0 info model.int8 --json
assert_json '.quantized'
run 0 eval model.int8 shapes --json
assert_json '.map > 0'

# The index is all that a search needs.
rm model
run 0 search shapes.index "$query" -k 3 --precision f32 --html page.html
assert_output " 1.0000  $query"
assert_equal "$(grep -c 'src="data:image/png;base64,' page.html)" 4
grep -m 1 -o 'base64,[^"]*' page.html | cut -d, -f2 | base64 -d >picture.png
assert_equal "$(tail -c 8 picture.png | od -An -tx1)" ' 49 45 4e 44 ae 42 60 82' # a whole PNG's end
run 0 search shapes.index "$query" -k 1000
assert_equal "$(wc -l <"$OUT")" 120
