"""Writes small checkpoints as timm, torchvision and transformers lay them out.

Every ViT spelling holds the same function. All numbers are exact in F16 and BF16.
"""

import argparse
import json
import math
import random
import struct
import zlib
from pathlib import Path
from typing import Any

WIDTH, HEADS, DEPTH, HIDDEN, PATCH, SIDE = 64, 2, 2, 256, 14, 224
MEAN, DEVIATION = [0.4, 0.5, 0.6], [0.2, 0.25, 0.3]
PERIOD = 1009
RESNETS = {"resnet18": (2, 2, 2, 2), "resnet34": (3, 4, 6, 3), "resnet50": (3, 4, 6, 3)}
VITS = ["timm-vit", "timm-dinov2", "vit", "dinov2"]

# A shape, and numbers that repeat to fill it.
Tensor = tuple[list[int], list[float]]
Tensors = dict[str, Tensor]


def noise(key: str, shape: list[int], bound: float, centre: float = 0) -> Tensor:
    draw = random.Random(key)
    half = [bound * int(draw.random() * 33) / 32 for _ in range(PERIOD // 2)]
    values = sorted([0, *half, *(-value for value in half)], key=lambda _: draw.random())
    return shape, [centre + value for value in values]


def weight(key: str, shape: list[int]) -> Tensor:
    return noise(key, shape, 2.0 ** -round(math.log2(math.prod(shape[1:]) / 3) / 2))


def whole(tensor: Tensor) -> list[float]:
    shape, values = tensor
    return (values * (math.prod(shape) // len(values) + 1))[: math.prod(shape)]


def dense(name: str, shape: list[int], key: str = "") -> Tensors:
    key = key or name
    return {f"{name}.weight": weight(key, shape), f"{name}.bias": noise(key + "b", shape[:1], 0.25)}


def norm(name: str, width: int, key: str = "") -> Tensors:
    key = key or name
    return {f"{name}.weight": noise(key, [width], 0.25, 1), f"{name}.bias": noise(key + "b", [width], 0.25)}


def scaled(layer: Tensors, scale_name: str) -> Tensors:
    """The same layer, with powers of two moved out of it into a LayerScale."""
    scale = [2.0 ** (row % 3 - 1) for row in range(WIDTH)]
    result = {scale_name: ([WIDTH], scale)}
    for name, tensor in layer.items():
        inputs = math.prod(tensor[0][1:])
        result[name] = tensor[0], [value / scale[i // inputs] for i, value in enumerate(whole(tensor))]
    return result


def vit_layer(kind: str, index: int) -> Tensors:
    timm = kind.startswith("timm")
    at = f"blocks.{index}." if timm else f"encoder.layer.{index}."
    norm1, norm2, expand, contract = (
        ("layernorm_before", "layernorm_after", "intermediate.dense", "output.dense")
        if kind == "vit"
        else ("norm1", "norm2", "mlp.fc1", "mlp.fc2")
    )
    tensors = norm(at + norm1, WIDTH, f"{index}n1") | norm(at + norm2, WIDTH, f"{index}n2")
    tensors |= dense(at + expand, [HIDDEN, WIDTH], f"{index}e")
    qkv: Tensors = {}
    for part in ("query", "key", "value"):
        qkv |= dense(f"{at}attention.attention.{part}", [WIDTH, WIDTH], f"{index}{part}")
    if timm:
        qkv = {
            f"{at}attn.qkv.{end}": (
                shape,
                [x for name in qkv if name.endswith(end) for x in whole(qkv[name])],
            )
            for end, shape in (("weight", [3 * WIDTH, WIDTH]), ("bias", [3 * WIDTH]))
        }
    last = [
        dense(at + ("attn.proj" if timm else "attention.output.dense"), [WIDTH, WIDTH], f"{index}o"),
        dense(at + contract, [WIDTH, HIDDEN], f"{index}c"),
    ]
    for number, layer in enumerate(last, 1):
        scale = f"{at}ls{number}.gamma" if timm else f"{at}layer_scale{number}.lambda1"
        tensors |= scaled(layer, scale) if "dinov2" in kind else layer
    return tensors | qkv


def vit(kind: str, grid: int) -> Tensors:
    token, positions, patches, final = (
        ("cls_token", "pos_embed", "patch_embed.proj", "norm")
        if kind.startswith("timm")
        else (
            "embeddings.cls_token",
            "embeddings.position_embeddings",
            "embeddings.patch_embeddings.projection",
            "layernorm",
        )
    )
    tensors = {token: noise("t", [1, 1, WIDTH], 0.25), positions: noise("p", [1, grid * grid + 1, WIDTH], 1)}
    tensors |= dense(patches, [WIDTH, 3, PATCH, PATCH], "patches") | norm(final, WIDTH, "final")
    for index in range(DEPTH):
        tensors |= vit_layer(kind, index)
    if kind == "dinov2":
        tensors["embeddings.mask_token"] = noise("m", [1, WIDTH], 1)
    return tensors


def renamed(name: str, kind: str) -> str:
    """As transformers 5 has it."""
    changes = {
        f"attention.attention.{part}": f"attention.{part[0]}_proj" for part in ("query", "key", "value")
    }
    changes["attention.output.dense"] = "attention.o_proj"
    if kind == "vit":
        changes |= {"encoder.layer.": "layers.", "intermediate.dense": "mlp.fc1", "output.dense": "mlp.fc2"}
    for old, new in changes.items():
        name = name.replace(old, new)
    return name


def conv_norm(conv: str, name: str, shape: list[int]) -> Tensors:
    return norm(name, shape[0]) | {
        f"{conv}.weight": weight(conv, shape),
        f"{name}.running_mean": noise(name + "m", shape[:1], 0.25),
        f"{name}.running_var": noise(name + "v", shape[:1], 0.25, 1),
        f"{name}.num_batches_tracked": ([], [7]),
    }


def resnet(kind: str) -> Tensors:
    tensors, inputs = conv_norm("conv1", "bn1", [64, 3, 7, 7]), 64
    for stage, blocks in enumerate(RESNETS[kind]):
        width = 64 << stage
        layers = [(width, 1), (width, 3), (4 * width, 1)] if kind == "resnet50" else [(width, 3)] * 2
        for block in range(blocks):
            at = f"layer{stage + 1}.{block}."
            if inputs != layers[-1][0]:
                tensors |= conv_norm(at + "downsample.0", at + "downsample.1", [layers[-1][0], inputs, 1, 1])
            for number, (outputs, size) in enumerate(layers, 1):
                tensors |= conv_norm(f"{at}conv{number}", f"{at}bn{number}", [outputs, inputs, size, size])
                inputs = outputs
    return tensors | dense("fc", [10, inputs])


def alexnet() -> Tensors:
    tensors, inputs = {}, 3
    for number, outputs, size in (0, 64, 11), (3, 192, 5), (6, 384, 3), (8, 256, 3), (10, 256, 3):
        tensors |= dense(f"features.{number}", [outputs, inputs, size, size])
        inputs = outputs
    for number, shape in (1, [4096, 9216]), (4, [4096, 4096]), (6, [10, 4096]):
        tensors |= dense(f"classifier.{number}", shape)
    return tensors


def descriptions(kind: str, grid: int) -> dict[str, Any]:
    """The JSON files by name. torchvision has none."""
    data = {"mean": MEAN, "std": DEVIATION, "crop_pct": 1.0, "interpolation": "bicubic"}
    if kind in ("vit", "dinov2"):
        config = {"model_type": kind, "hidden_size": WIDTH, "num_hidden_layers": DEPTH, "patch_size": PATCH}
        config |= {"num_attention_heads": HEADS, "intermediate_size": HIDDEN, "layer_norm_eps": 1e-6}
        processor = {"image_mean": MEAN, "image_std": DEVIATION, "size": SIDE, "do_center_crop": False}
        return {"config.json": config | {"image_size": grid * PATCH}, "preprocessor_config.json": processor}
    if kind in VITS:
        name = "vit_small_patch14_dinov2" if "dinov2" in kind else "vit_tiny_patch16_224"
        sizes = {"embed_dim": WIDTH, "depth": DEPTH, "num_heads": HEADS, "patch_size": PATCH}
        return {"config.json": {"architecture": name, "model_args": sizes, "pretrained_cfg": data}}
    return {"config.json": {"architecture": kind, "pretrained_cfg": data}} if kind == "resnet18" else {}


def encode(tensor: Tensor, dtype: str) -> bytes:
    shape, values = tensor
    code = {"F64": "d", "F32": "f", "F16": "e", "BF16": "f", "I64": "q"}[dtype]
    period = struct.pack(f"<{len(values)}{code}", *(map(int, values) if code == "q" else values))
    if dtype == "BF16":
        period = b"".join(period[i + 2 : i + 4] for i in range(0, len(period), 4))
    size = math.prod(shape) * len(period) // len(values)
    return (period * (size // len(period) + 1))[:size]


def save(path: Path, tensors: Tensors, dtype: str) -> None:
    header, parts, offset = {}, [], 0
    for name, tensor in tensors.items():
        own = dtype if tensor[0] else "I64"
        parts.append(encode(tensor, own))
        header[name] = {"dtype": own, "shape": tensor[0], "data_offsets": [offset, offset + len(parts[-1])]}
        offset += len(parts[-1])
    text = json.dumps(header).encode()
    text += b" " * (1 - len(text) % 2)  # so that no tensor is aligned
    with path.open("wb") as file:
        file.writelines([struct.pack("<Q", len(text)), text, *parts])


def save_shards(folder: Path, tensors: Tensors, dtype: str) -> None:
    places = {name: f"model-0000{i % 2 + 1}-of-00002.safetensors" for i, name in enumerate(tensors)}
    for shard in set(places.values()):
        save(folder / shard, {name: tensors[name] for name in tensors if places[name] == shard}, dtype)
    (folder / "model.safetensors.index.json").write_text(json.dumps({"weight_map": places}))


def write_photo(path: Path) -> None:
    def chunk(kind: bytes, data: bytes) -> bytes:
        return struct.pack(">I", len(data)) + kind + data + struct.pack(">I", zlib.crc32(kind + data))

    rows = b"".join(
        b"\0" + bytes(v % 256 for x in range(SIDE) for v in (x * y // 90, 3 * x + y, (x ^ y) + y))
        for y in range(SIDE)
    )
    start = chunk(b"IHDR", struct.pack(">IIBBBBB", SIDE, SIDE, 8, 2, 0, 0, 0))
    path.write_bytes(b"\x89PNG\r\n\x1a\n" + start + chunk(b"IDAT", zlib.compress(rows)) + chunk(b"IEND", b""))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("kind", choices=[*VITS, *RESNETS, "alexnet", "photo"])
    parser.add_argument("path", type=Path)
    parser.add_argument("--type", default="F16")
    parser.add_argument("--grid", type=int, default=SIDE // PATCH)
    parser.add_argument("--prefix", default="")
    parser.add_argument("--renamed", action="store_true", help="as transformers 5 names the tensors")
    parser.add_argument("--shards", action="store_true")
    parser.add_argument("--drop", default="\0", help="leave out the tensors whose names hold this")
    parser.add_argument("--put", nargs=3, metavar=("NAME", "SHAPE", "VALUE"), help="add or replace a tensor")
    given = parser.parse_args()
    kind, folder = given.kind, given.path
    if kind == "photo":
        write_photo(given.path)
        return
    tensors = vit(kind, given.grid) if kind in VITS else resnet(kind) if kind in RESNETS else alexnet()
    if given.renamed:
        tensors = {renamed(name, kind): tensor for name, tensor in tensors.items()}
    tensors = {given.prefix + name: tensor for name, tensor in tensors.items() if given.drop not in name}
    if given.put:
        tensors[given.put[0]] = json.loads(given.put[1]), [float(given.put[2])]
    folder.mkdir(parents=True, exist_ok=True)
    if given.shards:
        save_shards(folder, tensors, given.type)
    else:
        save(folder / "model.safetensors", tensors, given.type)
    for name, content in descriptions(kind, given.grid).items():
        (folder / name).write_text(json.dumps(content))


if __name__ == "__main__":
    main()
