#!/bin/bash
# info, render and bench.
# shellcheck source=tests/common.sh
source "$SOURCE_DIR/tests/common.sh"

write_box box.off 1 2 3
run 0 info box.off --json --up y
assert_json '.kind == "mesh" and .triangles == 12 and .points == 8 and .area == 22 and .extent == [1, 2, 3]'
run 0 info box.off
assert_output '1 x 2 x 3'
sed -n 3,10p box.off >corners.xyz
run 0 info corners.xyz --json
assert_json '.kind == "cloud" and .triangles == 0 and .points == 8'

write_model model
run 0 info model
assert_output '[views]'
run 0 render box.off -o paper.png
run 0 render box.off -o turned.png --up x
run 0 render box.off -o model.png -m model
run 0 render box.off -o thumbnail.png --thumbnail
for picture in *.png; do
    assert_equal "$(head -c 4 "$picture" | tail -c 3)" PNG
done
assert_equal "$(cksum ./*.png | cut -d' ' -f1 | sort -u | wc -l)" 4

run 0 bench compact --set train.batch=4 --threads 1 --json
assert_json '.describe_ms_per_shape > 0 and .train_ms_per_shape > 0 and .threads == 1'
assert_json '[.stages[].job] | unique == ["describe", "prepare", "train"]'
assert_json '.stages | all(.ms >= 0) and any(.multiply_adds > 0 and .gmac_per_s > 0)'
