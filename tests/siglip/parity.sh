#!/bin/bash
# The tiny SigLIP gives the tokens and vectors that transformers gave. `bench/siglip.py BUILD record` renews them.
# shellcheck source=tests/common.sh
source "$SOURCE_DIR/tests/common.sh"

here=$SOURCE_DIR/tests/siglip
describe=$BUILD_DIR/tests/siglip/describe
jq -c '.strings[]' "$here/recorded.json" >strings.in
head -n 2 strings.in >texts.in
echo "$here/photo.png" >photos.in
echo "$here/view.png" >views.in

# matches JOB PRECISION THREADS LIMIT: the error is under LIMIT of the largest element.
matches() {
    local kind=${1#streamed-}
    expect_exit 0 "$describe" "${@:1:3}" <"$kind.in"
    # shellcheck disable=SC2016
    assert_equal "$(jq -s --arg kind "$kind" --argjson limit "$4" --slurpfile records "$here/recorded.json" '
        [flatten, ($records[0][$kind] | flatten)] | (.[0] | length) == (.[1] | length) and
        (transpose | map(.[0] - .[1] | fabs) | max) < $limit * (.[1] | map(fabs) | max)' "$OUT")" true
}

run 0 import "$here/tiny" -o exact.safetensors --set weights.bits=32
export SHAPESEEK_WORDS_MODEL=exact.safetensors
expect_exit 0 "$describe" tokens f32 1 <strings.in
assert_equal "$(jq -sc . "$OUT")" "$(jq -c .tokens "$here/recorded.json")"
for job in texts streamed-texts photos views; do
    matches $job f32 1 1e-4
    matches $job f32 3 1e-4
done
expect_exit 1 "$describe" views int8 1 <views.in
assert_message 'int8 needs a SigLIP that was imported with weights of 8 bits'

# What users get.
run 0 import "$here/tiny" -o small.safetensors
export SHAPESEEK_WORDS_MODEL=small.safetensors
for job in texts streamed-texts photos views; do
    matches $job f32 1 0.03
done
for precision in auto int8; do
    matches photos $precision 1 0.08
    matches views $precision 2 0.08
done
if "$describe" views bf16 1 <views.in >/dev/null 2>"$ERR"; then
    matches views bf16 1 0.04
else
    assert_message bf16
fi

cp -r "$here/tiny" broken
chmod -R u+w broken
jq '.vision_config.hidden_act = "relu"' "$here/tiny/config.json" >broken/config.json
refused 1 hidden_act import broken -o refused.safetensors
cp "$here/tiny/config.json" broken
rm broken/spiece.model
refused 1 spiece.model import broken -o refused.safetensors
assert test ! -e refused.safetensors
