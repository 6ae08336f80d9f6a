#!/bin/bash
# Presets start from the pretrained networks that they name, and a checkpoint outlives a change of its preset.
# shellcheck source=tests/import/common.sh
source "$SOURCE_DIR/tests/import/common.sh"
# shellcheck source=tests/engine/losing.sh
source "$SOURCE_DIR/tests/engine/losing.sh"

photo=(train photo boxes --photos pictures --steps 12 --json "${exactly[@]}")
for setting in views.size=28 vit.trained=1 descriptor.width=8 align.shapes=0 train.batch=4 train.epoch_steps=1 \
    train.validation=0 train.checkpoint_seconds=0; do
    photo+=(--set "$setting")
done
refused 1 facebook/dinov2-small "${photo[@]}" -o never

repository=$XDG_CACHE_HOME/huggingface/hub/models--facebook--dinov2-small commit=$(printf 'a%.0s' {1..40})
checkpoint dinov2 "$repository/snapshots/$commit"
mkdir "$repository/refs" && printf %s "$commit" >"$repository/refs/main"
run 0 import facebook/dinov2-small -o imported
run 0 "${photo[@]}" --from imported -o given
run 0 "${photo[@]}" -o fetched
assert cmp given fetched

# Resuming needs neither the hub nor its cache.
interrupted "${photo[@]}"
rm -r "$repository"
refused 1 'differs in the model that it started from' "${photo[@]}" --from imported -o model
run 0 "${photo[@]}" -o model
assert_message resuming
assert cmp given model

refused 2 'm.alexnet(weights=' train paper-alexnet boxes -o never
assert test ! -e never

# The first version of this preset began from random weights, and held shapes out.
small=(boxes --epochs 12 --json "${exactly[@]}")
for setting in points.count=20 points.transform=no points.widths=8 points.outputs=8 views.count=1 views.size=32 \
    aggregate.form=joined descriptor.width=8 train.stages=joint train.checkpoint_seconds=0 views.backbone=small; do
    small+=(--set "$setting")
done
run 0 train paper-alexnet-v1 "${small[@]}" -o first
run 0 train paper-alexnet "${small[@]}" -o present
cmp -s first present && fail 'the two versions train alike, so this test shows nothing'
interrupted train paper-alexnet-v1 "${small[@]}"
refused 1 'belongs to a run that differs' train paper-alexnet "${small[@]}" --set loss.scale=3 -o model
run 0 train paper-alexnet "${small[@]}" -o model
assert_message resuming
assert cmp first model
