#!/bin/bash
# Training on generated shapes, adapting with and without labels, and the paper's ablations.
# shellcheck source=tests/import/common.sh
source "$SOURCE_DIR/tests/import/common.sh"

small=(--threads 2 --precision f32 --json)
for setting in data.families=10 data.cluster_size=6 points.count=32 points.widths=16 points.outputs=32 views.count=6 \
    views.size=24 'views.widths=16 32' aggregate.width=32 aggregate.hidden=32 descriptor.width=32 train.batch=10 \
    train.epoch_steps=8 train.learning_rate=0.005 augment.clouds=0.05; do
    small+=(--set "$setting")
done
score() {
    run 0 eval "$@" --json
    jq .map "$OUT"
}
run 0 generate shapes -n 60

run 0 train starter "${small[@]}" -o untrained --steps 0
run 0 train starter "${small[@]}" -o trained --steps 80
assert_json '.accuracy > 0.6'
run 0 info trained --json
assert_json '.classes == []'
mkdir flat
cp shapes/*/train/* flat
mv shapes/*/test/* "$SCRATCH"
rmdir shapes/*/test
assert_equal "$(jq -n "$(score trained shapes --turn) > $(score untrained shapes --turn) + 0.05")" true
assert_equal "$(jq -n "$(score trained shapes --turn) - $(score trained shapes) | fabs < 0.02")" true

run 0 train starter shapes "${small[@]}" --from trained -o labelled --steps 8
assert_json '.stage == "adapt"'
run 0 info labelled --json
assert_json '.classes | length == 10'

# Without labels, the folders change nothing, and a killed run finds its clusters again.
alone=(--from trained "${small[@]}" --epochs 4 --set train.checkpoint_seconds=0)
run 0 train starter flat "${alone[@]}" -o from-flat
assert_json '.stage == "unlabelled"'
run 0 train starter shapes "${alone[@]}" --set data.labels=none -o from-folders
assert_equal "$(tensor from-flat descriptor.weight)" "$(tensor from-folders descriptor.weight)"
assert test "$(tensor from-flat descriptor.weight)" != "$(tensor trained descriptor.weight)"
kill_after 1 train starter flat "${alone[@]}" -o killed
run 0 train starter flat "${alone[@]}" -o killed
assert cmp from-flat killed
refused 1 'class folders' train starter flat "${small[@]}" -o none
refused 2 'needs a folder' train compact -o none

for form in points views joined object-level view-level whole; do
    run 0 train starter shapes "${small[@]}" -o $form --steps 4 --set aggregate.form=$form \
        --set 'train.stages=points views aggregate joint'
    run 0 embed shapes/mug -m $form -o $form.npy --keep-views 3
    run 0 info $form --json
    jq .parameters "$OUT" >>sizes
done
assert_equal "$(sort -u sizes | wc -l)" 6

# Class probabilities follow the embedding in a descriptor, or replace it. The fingerprint ends it.
for share in 0.5:78 1:46; do
    run 0 train starter shapes "${small[@]}" --from labelled -o classes --steps 0 --set descriptor.classes=${share%:*}
    run 0 index shapes/mug -m classes -o classes.index --rebuild
    run 0 search classes.index shapes/mug/train/mug_0001.off --json
    assert_json '.results[0].score - 1 | fabs < 1e-5'
    run 0 info classes --json
    assert_json ".descriptor == ${share#*:}"
done

# An imported network replaces the preset's.
checkpoint resnet18 source
run 0 import source -o imported
run 0 train starter shapes "${small[@]}" --from imported -o pretrained --steps 1 --set train.backbone_rate=0
assert_equal "$(tensor pretrained view_net.5.0.conv1.weight)" "$(tensor imported view_net.5.0.conv1.weight)"
