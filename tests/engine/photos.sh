#!/bin/bash
# T3DRN learns, never reads a shape's label, and resumes to the same model.
# shellcheck source=tests/import/common.sh
source "$SOURCE_DIR/tests/import/common.sh"

cat >tiny.ini <<'INI'
[network]
kind = t3drn
[views]
count = 3
size = 24
framing = tight
backbone = vit
[pixels]
mean = 0.8 0.8 0.8
deviation = 0.25 0.25 0.25
[photos]
crop = 1
[vit]
width = 32
depth = 3
heads = 2
hidden = 64
patch = 6
[descriptor]
width = 32
[loss]
dropout = 0.1
[refine]
beta = 0.2
[safe]
window = 0
[augment]
photo_area = 0.8
view_area = 0.8
[train]
epochs = 10
epoch_steps = 7
batch = 10
group = 6
optimizer = adamw
learning_rate = 0.003
validation = 0.1
INI
run 0 generate shapes -n 60 --families 3
for shape in shapes/*/*/*.off; do
    mkdir -p "$(dirname "photos/$shape")"
    run 0 render --thumbnail "$shape" -o "photos/${shape%off}png"
done
common=(--photos photos/shapes --threads 2 --precision f32 --json)

run 0 train tiny.ini shapes "${common[@]}" -o untrained --steps 0
run 0 eval untrained shapes "${common[@]}"
before=$(jq .ft "$OUT")
run 0 train tiny.ini shapes "${common[@]}" -o whole
assert_json '.accuracy > 0.8 and .samples_by_rank == [700]'
run 0 eval whole shapes "${common[@]}" --html report.html
assert_json ".ft > $before + 0.1"
assert grep -q refinement report.html

# The same shapes under other names, in folders that mean nothing.
number=0
for shape in shapes/*/train/*; do
    mkdir -p "shuffled/$((++number * 7 % 5))"
    cp "$shape" "shuffled/$((number * 7 % 5))/$((number * 31 % 97)).off"
done
run 0 train tiny.ini shuffled "${common[@]}" -o from-shuffled
assert cmp whole from-shuffled

# With no tolerance, safe training goes back often. Epochs end inside its windows, so a resumed run needs the
# snapshot, the diversities so far and the ramp.
jumpy=(train tiny.ini shapes "${common[@]}" --set safe.window=5 --set safe.drop=0 --set train.checkpoint_seconds=0)
run 0 "${jumpy[@]}" -o undisturbed
assert_json '.restores >= 2'
for lines in 1 2 2; do kill_after $lines "${jumpy[@]}" -o killed; done
assert_message resuming
run 0 "${jumpy[@]}" -o killed
assert cmp undisturbed killed

# Each of the paper's variants trains, and is another model.
for setting in svam.enabled=no svam.lambda=0.1 refine.alpha=0.4 refine.beta=1 refine.threshold=0.9 domain.weight=0 \
    loss.classes=binary vit.form=post-norm; do
    run 0 train tiny.ini shapes "${common[@]}" -o variant --steps 3 --set refine.threshold=0 --set $setting
    run 0 embed shapes/*/test -m variant -o variant.npy
    md5sum <variant.npy >>sums
done
assert_equal "$(sort -u sums | wc -l)" 8

# An imported ViT brings its own sizes. Its frozen layers stay as they were, and storing their output changes
# nothing.
checkpoint dinov2 source
run 0 import source -o imported
refused 2 'shapeseek import' train photo shapes "${common[@]}" --from none -o frozen
refused 2 'labelled photos' train photo shapes --from imported -o frozen
frozen=(train photo shapes --photos photos/shapes --from imported --steps 12 --set vit.trained=1 --set views.size=28)
run 0 "${frozen[@]}" -o frozen
run 0 "${frozen[@]}" -o stored
XDG_CACHE_HOME=$SCRATCH/none SHAPESEEK_CACHE_MB=0 run 0 "${frozen[@]}" -o unstored
assert cmp frozen stored
assert cmp frozen unstored
assert_equal "$(tensor frozen vit.layers.0.mlp.0.weight)" "$(tensor imported vit.layers.0.mlp.0.weight)"
assert test "$(tensor frozen vit.layers.1.mlp.0.weight)" != "$(tensor imported vit.layers.1.mlp.0.weight)"

# Photos get ranges of their own for int8, and without them they stay in floats.
photo=$(find photos -name '*.png' -print -quit)
run 0 train tiny.ini shapes "${common[@]}" -o wide --steps 2 --set vit.width=64 --set views.size=48
run 0 quantize wide shapes -o shapes-only
run 0 quantize wide shapes --photos photos -o both
for model in wide shapes-only both; do run 0 embed "$photo" -m $model -o $model.npy; done
assert cmp wide.npy shapes-only.npy
expect_exit 1 cmp wide.npy both.npy
refused 2 'without photos' embed "$photo" -m shapes-only -o out.npy --precision int8

write_model compact
run 0 index shapes -m compact -o index
refused 1 'is a photo' search index "$photo"
