#!/bin/bash
# Training learns, resumes to the same model, and stops safely.
# shellcheck source=tests/common.sh
source "$SOURCE_DIR/tests/common.sh"

cat >tiny.ini <<'INI'
[points]
count = 64
neighbours = 6
transform = no
widths = 16
outputs = 32
[views]
count = 4
size = 32
shading = depth
framing = tight
backbone = small
widths = 16 16 32
[aggregate]
width = 32
hidden = 32
[descriptor]
width = 32
norm = yes
[loss]
margin = 0.1
scale = 16
dropout = 0.1
[augment]
turn = both
mirror = y
jitter = 0.01
drop = 0.3
drop_views = 0.3

[train]
epochs = 2
batch = 20
group = 8
optimizer = adamw
learning_rate = 0.005
schedule = cosine
validation = 0.2
keep = best
INI
run 0 generate shapes -n 150
train=(train tiny.ini shapes --threads 2 --precision f32 --json)

# All four stages run, and the model beats the untrained one.
run 0 "${train[@]}" -o untrained --steps 0
run 0 eval untrained shapes --json
before=$(jq .map "$OUT")
run 0 "${train[@]}" -o whole --epochs 24
assert_equal "$(jq -rs 'map(.stage) | unique | join(" ")' "$OUT")" "aggregate joint points views"
assert_json '.epochs == 24 and .validation_map > 0 and .accuracy > 0.7'
run 0 eval whole shapes --json
assert_json ".map > $before + 0.05"

# An ensemble's first member learns just what a lone network does, and the second something else.
joint=("${train[@]}" --steps 12 --set train.stages=joint --set descriptor.classes=0.5 --set train.keep=last)
run 0 "${joint[@]}" -o lone
run 0 "${joint[@]}" -o pair --set network.members=2
run 0 quantize pair shapes -o pair8 --shapes 20
mug=$(find shapes/mug -type f | head -n 1)
for model in lone pair pair8; do
    run 0 embed "$mug" -m $model -o $model.npy
    od -An -v -tf4 -j128 $model.npy | jq -sc . >$model.json
done
assert jq -se 'def cosine(a; b): def dot(a; b): [a, b] | transpose | map(.[0] * .[1]) | add;
        dot(a; b) / (dot(a; a) * dot(b; b) | sqrt);
    (.[1] | length) == (.[0] | length) + 32 and cosine(.[0][:32]; .[1][:32]) > 0.999 and
    cosine(.[0][:32]; .[1][32:64]) < 0.9 and cosine(.[1]; .[2]) > 0.99' {lone,pair,pair8}.json
refused 2 'without aggregate' "${train[@]}" -o never --set network.members=2 --set descriptor.classes=0.5

# Killed in any stage, a run ends with the same bytes.
killed=("${train[@]}" -o killed --epochs 24 --set train.checkpoint_seconds=0)
kill_after 2 "${killed[@]}"
refused 1 'differs in its seed' "${train[@]}" -o killed --epochs 24 --seed 9 --quiet
refused 1 'differs in loss.scale' "${train[@]}" -o killed --epochs 24 --set loss.scale=3 --quiet
kill_after 6 "${killed[@]}"
assert_message 'resuming'
assert test "$(jq -s '.[0].epoch' "$OUT")" -gt 2
kill_after 6 "${killed[@]}"
kill_after 6 "${killed[@]}"
run 0 "${train[@]}" -o killed --epochs 24
assert cmp killed whole

# A shape's descriptor depends neither on its company nor on the threads.
run 0 embed shapes/mug -m whole -o many.npy --threads 5
run 0 embed "$(tail -n 1 many.txt)" -m whole -o one.npy --threads 1
assert cmp <(tail -c 128 many.npy) <(tail -c 128 one.npy)

# A run that diverges keeps its last good checkpoint and the model that was there.
cp whole diverged
run 1 "${train[@]}" -o diverged --steps 40 --set stage.joint.learning_rate=1e30 --set train.checkpoint_seconds=0
assert_message 'not finite'
assert cmp whole diverged
run 0 info diverged.checkpoint

# --from starts from a model's weights.
run 0 "${train[@]}" -o copy --from whole --steps 0 --seed 5
run 0 embed "$(tail -n 1 many.txt)" -m copy -o copy.npy --threads 1
assert cmp copy.npy one.npy
run 1 "${train[@]}" -o copy --from whole --steps 0 --set descriptor.width=16
assert_message 'descriptor.weight'

# The cache never changes a result: not when stale, damaged, full or off.
same_without_cache() {
    run 0 "${train[@]}" -o cached --steps 4 "$@"
    XDG_CACHE_HOME=$SCRATCH/none SHAPESEEK_CACHE_MB=0 run 0 "${train[@]}" -o uncached --steps 4 "$@"
    assert cmp cached uncached
}
assert_equal "$(find "$XDG_CACHE_HOME" -name '*.sample' | wc -l)" "$(find shapes -path '*/train/*' | wc -l)"
for file in shapes/mug/train/*; do
    touch -r "$file" stamp
    write_box "$file" 1 2 "$((10#${file//[^0-9]/}))"
    touch -r stamp "$file"
done
same_without_cache
same_without_cache --set views.elevation=10
same_without_cache --up y
for file in "$XDG_CACHE_HOME"/shapeseek/samples/*; do
    printf 'rot' | dd of="$file" bs=1 seek=100 conv=notrunc status=none
done
same_without_cache
SHAPESEEK_CACHE_MB=1 same_without_cache --set views.size=64
assert test "$(cat "$XDG_CACHE_HOME"/shapeseek/samples/* | wc -c)" -le $((1 << 20))

# A damaged file is named and left out.
echo OFF >shapes/mug/train/broken.off
run 3 "${train[@]}" -o skipping --steps 4
assert_message 'broken.off'
assert test -s skipping
