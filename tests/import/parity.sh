#!/bin/bash
# Imported networks give the descriptors that timm, torchvision and transformers gave for the same weights.
# `bench/backbones.py BUILD record` renews recorded.json.
# shellcheck source=tests/import/common.sh
source "$SOURCE_DIR/tests/import/common.sh"

checkpoint photo photo.png

# matches RECORD KIND [OPTION]...
matches() {
    checkpoint "$2" source "${@:3}"
    run 0 import source -o model --set photos.crop=1
    run 0 embed photo.png -m model -o photo.npy --precision f32
    od -An -v -tf4 -j $((10 + $(od -An -j8 -N2 -tu2 photo.npy))) photo.npy | jq -sc . >"$OUT"
    # shellcheck disable=SC2016
    assert_json '. as $ours | $records[0][$name] | (map(fabs) | max) as $most |
        [to_entries[] | .value - $ours[.key] | fabs] | max < 1e-4 * $most' \
        --arg name "$1" --slurpfile records "$SOURCE_DIR/tests/import/recorded.json"
    rm -r source model
}

# Each spelling, type and layout of the same numbers.
matches vit timm-vit --type F32
matches vit timm-vit --prefix module. --put head.weight '[10,64]' 1
matches vit timm-dinov2 --type BF16
matches vit vit --type F64 --put pooler.dense.bias '[64]' 1
matches vit vit --prefix vit. --shards --put classifier.bias '[10]' 1
matches vit dinov2
matches vit vit --renamed --prefix vit.
matches vit dinov2 --renamed

# The two libraries interpolate positions differently.
matches timm-dinov2-37 timm-dinov2 --grid 37
matches dinov2-37 dinov2 --grid 37

matches resnet18 resnet18
matches resnet50 resnet50
matches alexnet alexnet
