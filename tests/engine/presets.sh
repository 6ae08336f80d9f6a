#!/bin/bash
# Presets are strict, read alike however they were saved, and run on tuned code.
# shellcheck source=tests/common.sh
source "$SOURCE_DIR/tests/common.sh"

run 0 generate shapes -n 20
compact=$SOURCE_DIR/models/compact.ini
run 0 train compact shapes --steps 0 -o clean

same_model() {
    run 0 train saved.ini shapes --steps 0 -o saved
    assert cmp clean saved
}
{ printf '\xef\xbb\xbf' && sed 's/$/\r/' "$compact"; } >saved.ini && same_model
sed 's/$/\t; a remark/; s/^/  /; s/ = /=/' "$compact" >saved.ini && same_model
tr '[:lower:]\n' '[:upper:]\r' <"$compact" >saved.ini && same_model
{ printf '#%02000d\n' 0 && sed 's/count = 512/count = 0512/; s/32 64 64/32, 64, 64/' "$compact"; } >saved.ini && same_model

sed 's/ = / =\xc2\xa0/' "$compact" >saved.ini && same_model

wrong() {
    printf '%b' "$2" >wrong.ini
    refused 2 "$1" train wrong.ini shapes --steps 0 -o never
}
wrong 'line 2: views.sise: no such setting' '[views]\nsise = 3\n'
wrong "views.size: '4' is not a whole number from 8" '[views]\nsize = 4\n'
wrong "loss.margin: '0,5' is not a number" '[loss]\nmargin = 0,5\n'
wrong 'line 4: views.size was already set on line 2' '[views]\nsize = 64\n[views]\nSize = 96\n'
wrong 'line 1: size stands before any [section]' 'size = 64\n'
wrong 'holds no settings' ''
wrong 'line 2 is neither' '[views]\nsize 64\n'
wrong 'aggregate.heads (5) does not divide' '[aggregate]\nheads = 5\n'
refused 2 "train.optimizer: 'lion' is not one of: sgd adamw" train compact shapes -o never --set train.optimizer=lion
refused 2 'set views.rig = ring' train compact shapes -o never --set views.count=12
refused 2 'no such preset' train kompakt shapes -o never
run 0 generate more -n 100
refused 1 'at least two class folders' train compact more/mug -o never
assert test ! -e never

# At the papers' margin and rate, the classes must not collapse into one direction.
shrunk=(--from none --json --set 'train.stages=views aggregate' --set train.batch=20 --set views.backbone=small)
for setting in points.count=20 points.transform=no points.widths=8 points.outputs=8 views.count=2 views.size=24 \
    'views.widths=16 32' aggregate.width=64 descriptor.width=64 stage.views.epochs=10 stage.aggregate.epochs=20; do
    shrunk+=(--set "$setting")
done
for preset in paper-alexnet paper-resnet34; do
    run 0 train $preset more "${shrunk[@]}" -o $preset
    assert jq -se '.[-1].accuracy > 0.8' "$OUT"
done

# A model that is cut short, altered or newer is told apart.
head -c 100000 clean >short
refused 1 'cut short' info short
cp clean altered && printf 'rot' | dd of=altered bs=1 seek=200000 conv=notrunc status=none
refused 1 'checksum' info altered
LC_ALL=C sed '0,/"shapeseek.format":"1"/s//"shapeseek.format":"2"/' clean >newer
refused 1 'newer' info newer

# oneDNN falls back to its reference code without a word, and that is a hundred times slower.
if objdump -p "$BUILD_DIR/.libs/libshapeseek.so" | grep -q libdnnl; then
    run 0 quantize clean shapes -o int8 --shapes 2
    for command in "embed shapes/mug -o out.npy -m clean" "embed shapes/mug -o out.npy -m int8" \
        "train compact shapes -o stepped --steps 1 --set train.batch=5"; do
        # shellcheck disable=SC2086
        DNNL_VERBOSE=1 run 0 $command
        assert_output ',convolution,'
        assert_equal "$(grep -cE ',(convolution|matmul),ref' "$OUT" || true)" 0
    done
fi
