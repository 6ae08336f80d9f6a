#!/bin/bash
# Whatever would give a wrong model is refused, by name.
# shellcheck source=tests/import/common.sh
source "$SOURCE_DIR/tests/import/common.sh"

# with_tensors TEXT KIND [OPTION]...
with_tensors() {
    checkpoint "$2" changed "${@:3}"
    not_imported "$1" changed
    rm -r changed
}

with_tensors 'tensor vit.encoder.layer.1.output.dense.bias is missing' vit --prefix vit. --drop 1.output.dense.bias
with_tensors 'tensor encoder.layer.1.attention.output.dense.weight is missing' vit --drop layer.1.
with_tensors 'tensor blocks.0.ls1.gamma is missing' timm-dinov2 --drop 0.ls1
with_tensors 'tensor blocks.1.attn.qkv.weight has the shape [64, 64] where the network needs [192, 64]' \
    timm-vit --put blocks.1.attn.qkv.weight '[64,64]' 1
with_tensors 'tensor cls_token has the shape [1, 1, 64, 1, ...]' timm-vit --put cls_token '[1,1,64,1,1]' 1
with_tensors 'tensor norm.bias holds a number that is not finite' timm-vit --put norm.bias '[64]' nan
with_tensors 'tensor norm.bias holds a number that is not finite' timm-vit --type F64 --put norm.bias '[64]' 1e300
with_tensors 'is I64' timm-vit --type I64
with_tensors 'tensor pos_embed has 256 positions' timm-vit --put pos_embed '[1,256,64]' 1
with_tensors 'tensor blocks.2.attn.proj.weight is missing' timm-vit --put blocks.99999999999.x '[1]' 1
with_tensors 'tensor blocks.0.gate has no place' timm-vit --put blocks.0.gate '[1]' 1
with_tensors 'register tokens' dinov2 --put embeddings.register_tokens '[1,4,64]' 1
with_tensors 'distillation token' timm-vit --put dist_token '[1,1,64]' 1
with_tensors 'tensor norm_pre.bias' timm-vit --put norm_pre.bias '[64]' 1
with_tensors 'tensor fc_norm.bias' timm-vit --put fc_norm.bias '[64]' 1
with_tensors SwiGLU dinov2 --put encoder.layer.0.mlp.weights_in.bias '[64]' 1
with_tensors 'first tensor is text.embeddings' vit --prefix text.
with_tensors 'squeeze-and-excitation' resnet18 --put layer1.0.se.fc1.bias '[4]' 1
with_tensors 'deep stem' resnet18 --put conv1.0.weight '[32,3,3,3]' 1
with_tensors '2, 2, 1 and 2 basic blocks' resnet18 --drop layer3.1
with_tensors 'tensor bn1.running_var is missing' resnet18 --drop running_var

for kind in vit timm-vit resnet18; do checkpoint $kind $kind; done

# with_json TEXT FILE FILTER
with_json() {
    cp "$2" saved.json
    edit "$2" "$3"
    not_imported "$1" "$(dirname "$2")"
    mv saved.json "$2"
}

with_json "hidden_act is 'quick_gelu'" vit/config.json '.hidden_act = "quick_gelu"'
with_json "model_type is 'vit_mae'" vit/config.json '.model_type = "vit_mae"'
with_json 'layer_norm_eps in its configuration is not a number' vit/config.json '.layer_norm_eps = "1e-5"'
CODE=2 with_json 'vit.heads' vit/config.json '.num_attention_heads = 5'
with_json 'has no place' vit/config.json '.num_hidden_layers = 1'
with_json 'not a JSON object' vit/config.json '[]'
with_json 'not three numbers' vit/preprocessor_config.json '.image_std = [1, 2]'
with_json crop_pct vit/preprocessor_config.json '.crop_pct = 0'
with_json 'neither a square' vit/preprocessor_config.json '.size = {height: 224, width: 112}'
with_json 'the setting photos.filter' vit/preprocessor_config.json '.resample = 1'
with_json 'the setting photos.fit' timm-vit/config.json '.pretrained_cfg.crop_mode = "border"'
with_json "global_pool is 'avg'" timm-vit/config.json '.global_pool = "avg"'
with_json 'sets act_layer' timm-vit/config.json '.model_args.act_layer = "relu"'
with_json 'vit_base_patch16_rpn_224' timm-vit/config.json '.architecture = "vit_base_patch16_rpn_224"'
with_json 'but the tensors are not' timm-vit/config.json '{model_type: "vit"}'
with_json 'says resnetblur18' resnet18/config.json '.architecture = "resnetblur18"'

# A pickle is known by its name, even if unreadable, or else by its first bytes.
mkdir pickled
mkfifo pickled/pytorch_model.bin
not_imported 'convert it with: python3' pickled
not_imported 'a pickle' pickled/pytorch_model.bin
while read -r content message; do
    printf '%b' "$content" >odd.safetensors
    not_imported "$message" odd.safetensors
done <<'END'
PK\x03\x04archive a pickle
\x80\x02}q\x00 a pickle
version\x20https://git-lfs.github.com/spec/v1 Git LFS pointer
<html> not a safetensors file
\c empty file
END
head -c 100000 vit/model.safetensors >odd.safetensors
not_imported 'cut short' odd.safetensors
not_imported 'No such file' vit/typo.safetensors
not_imported 'no such file or folder' vit/typo

checkpoint vit shards --shards
with_json 'not a .safetensors file beside it' shards/model.safetensors.index.json \
    '.weight_map.x = "../vit/model.safetensors"'

# No file of another kind is replaced, be it an input or not.
write_box shards/box.off 1 2 3
cp -r shards original
for file in shards/*; do
    run 2 import shards -o "$file"
    assert_message 'not a Shapeseek model'
done
assert diff -r shards original
rm shards/model-00002-*
not_imported 'model-00002-of-00002.safetensors: No such file' shards

run 0 import vit -o ours.safetensors
CODE=2 not_imported 'already a Shapeseek model' ours.safetensors
