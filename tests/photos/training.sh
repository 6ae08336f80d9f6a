#!/bin/bash
# The model for photos of parts learns, resumes to the same bytes, and is refused where shapes are described.
# shellcheck source=tests/common.sh
source "$SOURCE_DIR/tests/common.sh"

mkdir shapes
write_box shapes/rod.off 1 1 12
write_box shapes/cube.off 1 1 1
echo 'OFF nonsense' >shapes/broken.off
train=(train studio shapes --precision f32 --json --set 'views.widths=8 12 16 24 32' --set descriptor.width=8
    --set data.families=0 --set train.epochs=4 --set train.batch=12 --set train.learning_rate=0.005
    --set loss.contrast=2)
run 3 "${train[@]}" --threads 1 --set train.epoch_steps=35 -o learnt
assert grep -q 'skipped .*broken.off' "$ERR"
assert_json '.accuracy > 0.8'

train+=(--threads 2 --set train.epoch_steps=4 --set train.checkpoint_seconds=0)
run 3 "${train[@]}" -o whole
kill_after 2 "${train[@]}" -o resumed
run 3 "${train[@]}" -o resumed
assert cmp whole resumed

refused 1 'describes no whole shapes' embed shapes/rod.off -m whole -o never.npy
refused 2 'needs two shapes or more' train studio -o never --set data.families=1
mkdir repeats
write_box repeats/small.off 1 2 3
write_box repeats/large.off 30 10.05 20
refused 2 'needs two shapes or more' train studio repeats -o never --set data.families=0
refused 2 'takes no photos' train studio --photos shapes -o never
assert test "$(stat -c %s "$SOURCE_DIR/models/studio.safetensors")" -le 6000000
