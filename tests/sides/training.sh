#!/bin/bash
# The model for scans learns, resumes to the same bytes, and is refused where whole shapes are described.
# shellcheck source=tests/common.sh
source "$SOURCE_DIR/tests/common.sh"

train=(train sides --threads 2 --precision f32 --json --set 'views.widths=8 16 32' --set descriptor.width=8
    --set train.epochs=4 --set train.epoch_steps=6 --set train.batch=21 --set train.group=16
    --set train.learning_rate=0.015 --set train.checkpoint_seconds=0)
run 0 "${train[@]}" -o idle --set train.learning_rate=0 # on the same scans
untrained=$(tail -n 1 "$OUT" | jq .loss)
run 0 "${train[@]}" -o whole
assert_json ".loss < 0.7 * $untrained"

kill_after 2 "${train[@]}" -o resumed
run 0 "${train[@]}" -o resumed
assert cmp whole resumed

write_box box.off 1 2 3
refused 1 'describes no whole shapes' embed box.off -m whole -o never.npy
refused 2 'takes no folder' train sides . -o never
refused 2 'not a setting of a sides network' train sides -o never --set views.size=64
assert test "$(stat -c %s "$SOURCE_DIR/models/sides.safetensors")" -le 3000000
