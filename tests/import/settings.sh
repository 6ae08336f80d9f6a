#!/bin/bash
# Which files of a source count, and the settings that follow from them.
# shellcheck source=tests/import/common.sh
source "$SOURCE_DIR/tests/import/common.sh"

# has KEY=VALUE...
has() {
    metadata model | jq -r '.settings | fromjson | to_entries[] | "\(.key)=\(.value)"' >"$OUT"
    for setting in "$@"; do assert grep -qxF "$setting" "$OUT"; done
}

# gives SOURCE KEY=VALUE...
gives() {
    run 0 import "$1" -o model
    has "${@:2}"
}

checkpoint vit 'my vit'
gives "$PWD/my vit/" vit.heads=2 'pixels.mean=0.4 0.5 0.6' 'pixels.deviation=0.2 0.25 0.3' photos.fit=stretch \
    photos.filter=bilinear photos.crop=1 views.size=224 vit.epsilon=1e-06
assert_equal "$(metadata model | jq -r .source)" 'my vit'
run 0 import 'my vit' -o model --json --set views.size=112
assert_json '.descriptor == 64 and .parameters == 142016'

# JSON as an editor on Windows saves it.
sed -i '1s/^/\xef\xbb\xbf/; s/, /,\r\n/g' 'my vit'/*.json
gives 'my vit/model.safetensors' vit.heads=2 'pixels.mean=0.4 0.5 0.6'

# The only weights in a folder are described by its JSON files, also once a model has been written there.
mv 'my vit'/{model.safetensors,TUNED.SAFETENSORS}
run 0 import 'my vit' -o 'my vit/model.safetensors'
gives 'my vit' vit.heads=2
gives 'my vit/TUNED.SAFETENSORS' vit.heads=2
cp 'my vit'/{TUNED.SAFETENSORS,other.safetensors}
CODE=2 not_imported 'several .safetensors files' 'my vit'

# A ViT's tensors do not show how its pixels are normalised.
CODE=2 not_imported 'put its preprocessor_config.json beside it' 'my vit/other.safetensors'
run 0 import 'my vit/other.safetensors' -o model --set 'pixels.mean=0.5 0.5 0.5' --set 'pixels.deviation=0.5 0.5 0.5'
has vit.heads=1 'pixels.mean=0.5 0.5 0.5' vit.epsilon=1e-12

# crop_pct counts where the processor's class reads it.
checkpoint vit cropped
while read -r processor settings; do
    echo "$processor" >cropped/preprocessor_config.json
    # shellcheck disable=SC2086
    gives cropped $settings
done <<'END'
{"size":224,"crop_pct":0.875} photos.fit=crop-floor photos.crop=0.875
{"size":{"shortest_edge":224},"crop_pct":0.5,"image_processor_type":"ConvNextImageProcessor"} photos.crop=0.5
{"size":384,"crop_pct":0.875,"feature_extractor_type":"ConvNextFeatureExtractor"} photos.fit=stretch photos.crop=1
{"size":224,"crop_size":112,"crop_pct":0.5,"image_processor_type":"PoolFormerImageProcessor"} photos.crop=0.25
{"size":224,"crop_pct":0.875,"image_processor_type":"ViTImageProcessor"} photos.fit=stretch photos.crop=1
END

checkpoint dinov2 dinov2 --grid 37
echo '{"size": {"shortest_edge": 280}, "crop_size": {"height": 140, "width": 140}, "resample": 2,
    "do_normalize": false}' >dinov2/preprocessor_config.json
gives dinov2 views.size=224 photos.fit=crop-floor photos.crop=0.5 photos.filter=bilinear 'pixels.mean=0 0 0' \
    'pixels.deviation=1 1 1'
rm dinov2/*.json
gives dinov2 photos.crop=0.875 photos.filter=bicubic 'pixels.mean=0.485 0.456 0.406'

checkpoint timm-vit timm --grid 24
edit timm/config.json '.pretrained_cfg += {crop_mode: "squash", crop_pct: 0.95, interpolation: "bilinear"}'
gives timm views.size=336 photos.fit=stretch photos.crop=0.95 photos.filter=bilinear
rm timm/config.json
CODE=2 not_imported 'put its config.json beside it' timm
checkpoint timm-dinov2 timm --grid 37
rm timm/config.json
gives timm views.size=224 'pixels.mean=0.485 0.456 0.406'

checkpoint timm-vit unbiased --drop qkv.bias
not_imported 'tensor blocks.0.attn.qkv.bias is missing' unbiased
edit unbiased/config.json '.model_args.qkv_bias = false'
gives unbiased views.backbone=vit

checkpoint resnet34 torchvision
gives torchvision views.backbone=resnet34 photos.crop=0.875 photos.filter=bilinear
