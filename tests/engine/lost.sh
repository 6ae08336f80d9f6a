#!/bin/bash
# Training goes on without a file that is deleted or changed, during a run or before it resumes.
# shellcheck source=tests/engine/losing.sh
source "$SOURCE_DIR/tests/engine/losing.sh"

spoil='rm boxes/rod/{1,2}.off; write_box boxes/cube/3.off 1 1 1; echo OFF >boxes/cube/4.off'
assert_spoiled() {
    assert_lost boxes/rod/1.off 'no longer be read'
    assert_lost boxes/rod/2.off 'no longer be read'
    assert_lost boxes/cube/3.off 'has changed'
    assert_equal "$(grep -cF boxes/cube/4.off "$ERR")" 1
    assert_json '.step == .steps and .loss > 0'
    assert test -s model -a ! -e model.checkpoint
    rm model
    restore_files
}

# both_ways ARGUMENT...
both_ways() {
    meanwhile "$spoil" 3 "$@" --epochs 6
    assert_spoiled
    interrupted "$@" --epochs 6
    eval "$spoil"
    run 3 "$@" --epochs 6 -o model
    assert_message resuming
    assert_spoiled
}
both_ways "${on_shapes[@]}"
upright=(--set descriptor.fingerprint=no --set shape.pose=upright --set 'train.stages=aggregate joint')
both_ways "${on_shapes[@]}" "${upright[@]}"
both_ways "${on_shapes[@]}" --from "$RELEASED/shapes.model" --set data.labels=none
both_ways "${on_photos[@]}"

meanwhile 'rm pictures/rod/1.png' 3 "${on_photos[@]}" --epochs 4
assert_lost pictures/rod/1.png 'no longer be read'
restore_files

# A folder that has moved has lost nothing.
run 0 "${on_shapes[@]}" -o whole
interrupted "${on_shapes[@]}"
cp model.checkpoint kept
mv boxes moved
run 0 train shapes.ini moved "${exactly[@]}" -o model
assert cmp model whole
restore_files

# Much of the data gone, or more of it, is another run. The checkpoint waits for the right files.
cp kept model.checkpoint
rm boxes/{rod,cube}/[1-3].off
refused 1 '6 of the 18 files to train on have changed or can no longer be read' "${on_shapes[@]}" -o model
restore_files
write_box boxes/rod/7.off 1 2 50
refused 1 'differs in its data' "${on_shapes[@]}" -o model
restore_files
assert cmp kept model.checkpoint
rm model.checkpoint
meanwhile 'mv boxes gone' 1 "${on_shapes[@]}"
assert_message 'no longer be read'
mv gone boxes
run 0 "${on_shapes[@]}" -o model
assert_message resuming
assert cmp model whole

# A class stays, though its only file has gone.
mkdir boxes/disc
write_box boxes/disc/1.off 1 9 9
interrupted "${on_shapes[@]}"
rm -r boxes/disc
run 3 "${on_shapes[@]}" -o model
assert_lost boxes/disc/1.off 'no longer be read'
run 0 info model --json
assert_json '.classes == ["cube", "disc", "plate", "rod"]'

# Without labels, a folder that goes with its only file changes nothing for the others.
mkdir boxes/disc
write_box boxes/disc/1.off 1 9 9
interrupted "${on_photos[@]}" --epochs 4
rm -r boxes/disc
run 3 "${on_photos[@]}" --epochs 4 -o model
assert_lost boxes/disc/1.off 'no longer be read'
