#!/bin/bash
# A model learns from its teachers, on a folder and on generated shapes.
# shellcheck source=tests/import/common.sh
source "$SOURCE_DIR/tests/import/common.sh"

small=(--threads 2 --precision f32 --json)
for setting in data.families=10 points.count=32 points.widths=16 points.outputs=32 views.size=24 'views.widths=16 32' \
    aggregate.width=32 aggregate.hidden=32 descriptor.width=32 train.batch=10 train.epoch_steps=10 \
    train.learning_rate=0.005 augment.clouds=0.05; do
    small+=(--set "$setting")
done
run 0 train starter "${small[@]}" -o first --steps 10
run 0 generate shapes -n 12
distil=(train distil shapes "${small[@]}" --from first --set data.examples=20 --set data.machine_parts=0 --epochs 4 --set train.checkpoint_seconds=0)

run 0 "${distil[@]}" -o taught
assert_equal "$(jq -s '.[0].stage == "distil" and .[-1].loss < 0.7 * .[0].loss' "$OUT")" true
run 0 info taught --json
assert_json '.classes == [] and (.settings | test("labels = teachers"))'

# The same bytes come from SigLIP's cached views, after a kill, and with a repeat among the files.
kill_after 1 "${distil[@]}" -o killed
run 0 "${distil[@]}" -o killed
assert cmp taught killed
originals=(shapes/*/*/*.off)
cp "${originals[0]}" shapes/zz-repeat.off
echo 'no shape' >shapes/zz-broken.off
run 3 "${distil[@]}" -o repeated
grep -q zz-broken.off "$ERR" || fail 'the broken file is not named'
assert cmp taught repeated
rm shapes/zz-broken.off

run 0 "${distil[@]}" --set teachers.words=0 -o unworded
assert test "$(tensor taught descriptor.weight)" != "$(tensor unworded descriptor.weight)"

run 0 train distil "${small[@]}" --from first --set data.examples=0 --set data.machine_parts=40 --steps 2 -o parts

refused 2 'needs one trained SCA-PVNet' train distil "${small[@]}" --from none -o none
refused 2 'joint stage alone' "${distil[@]}" --set train.stages=points -o none
refused 2 'needs data.families' "${distil[@]}" --set data.families=0 -o none
refused 1 'shapes or more' train distil "${small[@]}" --from first --set data.examples=7 --set data.machine_parts=0 -o none
