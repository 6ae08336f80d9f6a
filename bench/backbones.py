"""Compares imported networks with timm, torchvision and transformers.

backbones.py BUILD compare PHOTO...   published and random networks; fails on a mismatch
backbones.py BUILD record             renews tests/import/recorded.json
"""

import argparse
import json
import subprocess
import sys
import tempfile
from collections.abc import Callable
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
import timm
import torch
import torchvision
import transformers
from PIL import Image
from safetensors.torch import load_file, save_file

TESTS = Path(__file__).resolve().parent.parent / "tests" / "import"
PUBLISHED = [
    "timm/resnet18.a1_in1k",
    "timm/resnet50.a1_in1k",
    "google/vit-base-patch16-224",
    "facebook/dinov2-small",
]
RANDOM = ["alexnet", "resnet34", "vit_tiny_patch16_224"]
SIDE, RECORDED_VALUES = 224, 32
MOST_ERROR, LEAST_COSINE = 1e-4, 0.999


class Peer(NamedTuple):
    features: Callable[[torch.Tensor], torch.Tensor]
    prepare: Callable[[Image.Image], torch.Tensor]
    mean: Any
    deviation: Any

    def describe(self, path: Path, resize: bool) -> Any:
        image = Image.open(path).convert("RGB")
        steps = torchvision.transforms.functional
        pixels = self.prepare(image) if resize else steps.normalize(steps.to_tensor(image), *self[2:])
        with torch.inference_mode():
            return torch.nn.functional.normalize(self.features(pixels[None]))[0].numpy()


def timm_peer(model: Any, data: dict[str, Any]) -> Peer:
    data = timm.data.resolve_data_config(pretrained_cfg=data)
    model.reset_classifier(0)
    return Peer(model.eval(), timm.data.create_transform(**data), data["mean"], data["std"])


def torchvision_peer(model: Any) -> Peer:
    if isinstance(model, torchvision.models.AlexNet):
        model.classifier[6] = torch.nn.Identity()
    else:
        model.fc = torch.nn.Identity()
    prepare = torchvision.models.AlexNet_Weights.IMAGENET1K_V1.transforms()
    return Peer(model.eval(), prepare, prepare.mean, prepare.std)


def transformers_peer(source: str, processor: Any) -> Peer:
    model = transformers.AutoModel.from_pretrained(source).eval()
    return Peer(
        lambda pixels: model(pixels).last_hidden_state[:, 0],
        lambda image: processor(image, return_tensors="pt").pixel_values[0],
        processor.image_mean,
        processor.image_std,
    )


def published_peer(name: str) -> Peer:
    if not name.startswith("timm/"):
        return transformers_peer(name, transformers.AutoImageProcessor.from_pretrained(name))
    model = timm.create_model(f"hf-hub:{name}", pretrained=True)
    return timm_peer(model, model.pretrained_cfg)


def random_peer(name: str, file: Path) -> Peer:
    """Also saves the weights, with no JSON beside them."""
    torch.manual_seed(0)
    model = timm.create_model(name) if name.startswith("vit") else torchvision.models.get_model(name)
    for tensor in model.state_dict().values():
        if tensor.ndim == 1:  # biases and norms start as constants, which would hide a mix-up
            tensor += 0.05 * torch.randn_like(tensor)
    save_file(model.state_dict(), file)
    return timm_peer(model, model.pretrained_cfg) if name.startswith("vit") else torchvision_peer(model)


def generated_peer(kind: str, folder: Path) -> Peer:
    if kind in ("vit", "dinov2"):
        return transformers_peer(str(folder), transformers.ViTImageProcessor.from_pretrained(folder))
    weights = load_file(folder / "model.safetensors")
    if not (folder / "config.json").exists():
        model = torchvision.models.get_model(kind, num_classes=10)
        model.load_state_dict(weights)
        return torchvision_peer(model)
    config = json.loads((folder / "config.json").read_text())
    sizes = config["model_args"] | {"img_size": SIDE, "num_classes": 0} if "model_args" in config else {}
    model = timm.create_model(config["architecture"], **{"num_classes": 10} | sizes)
    model.load_state_dict(
        timm.models.vision_transformer.checkpoint_filter_fn(weights, model) if sizes else weights
    )
    return timm_peer(model, config["pretrained_cfg"])


def generate(*arguments: object) -> None:
    subprocess.run([sys.executable, TESTS / "checkpoints.py", *map(str, arguments)], check=True)


def record(work: Path) -> None:
    generate("photo", work / "photo.png")
    lines = []
    for name in ("vit", "timm-dinov2-37", "dinov2-37", "resnet18", "resnet50", "alexnet"):
        kind = name.removesuffix("-37")
        generate(kind, work / name, "--type=F32", f"--grid={16 if kind == name else 37}")
        values = generated_peer(kind, work / name).describe(work / "photo.png", resize=False)
        lines.append(f'"{name}": {json.dumps([round(float(x), 8) for x in values[:RECORDED_VALUES]])}')
    (TESTS / "recorded.json").write_text("{\n" + ",\n".join(lines) + "\n}\n")


def embed(program: Path, source: str, photos: list[Path], work: Path, *settings: str) -> Any:
    """Our descriptors, in the order of `photos`."""
    model, rows = work / "ours.model", work / "ours.npy"
    for arguments in (
        ["import", source, "-o", model, *settings],
        ["embed", *photos, "-m", model, "-o", rows, "--precision=f32"],
    ):
        subprocess.run([program, *map(str, arguments), "--quiet"], check=True, stdout=subprocess.DEVNULL)
    order = rows.with_suffix(".txt").read_text().splitlines()
    return np.load(rows)[[order.index(str(photo)) for photo in photos]]


def compare(program: Path, photos: list[Path], work: Path) -> bool:
    square, large = work / "square.png", work / "large.jpg"
    first = Image.open(photos[0]).convert("RGB")
    first.resize((SIDE, SIDE)).save(square)
    grain = np.random.default_rng(0).integers(-12, 13, (3000, 4000, 1), np.int16)
    enlarged = np.asarray(first.resize((4000, 3000))) + grain
    Image.fromarray(enlarged.clip(0, 255).astype(np.uint8)).save(large, quality=90)

    print("| Network | Relative error, same pixels | Least cosine, photos | Cosine, 12 megapixels |")
    print("|---|---|---|---|")
    passed, files = True, [*photos, large]
    for name in PUBLISHED + RANDOM:
        source = name if name in PUBLISHED else str(work / "random.safetensors")
        peer = published_peer(name) if name in PUBLISHED else random_peer(name, Path(source))
        wanted = peer.describe(square, resize=False)
        ours = embed(program, source, [square], work, "--set=photos.crop=1")[0]
        error = np.abs(ours - wanted).max() / np.abs(wanted).max()
        rows = embed(program, source, files, work)
        cosines = [row @ peer.describe(file, resize=True) for row, file in zip(rows, files, strict=True)]
        print(f"| `{name}` | {error:.1e} | {min(cosines[:-1]):.6f} | {cosines[-1]:.6f} |", flush=True)
        passed &= bool(error <= MOST_ERROR and np.min(cosines) >= LEAST_COSINE)
    return passed


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("build", type=Path)
    parser.add_argument("action", choices=["compare", "record"])
    parser.add_argument("photos", type=Path, nargs="*")
    given = parser.parse_args()
    if given.action == "compare" and not given.photos:
        parser.error("name some photos")
    with tempfile.TemporaryDirectory() as folder:
        work = Path(folder).resolve()
        if given.action == "record":
            record(work)
        elif not compare(given.build / "shapeseek", [photo.resolve() for photo in given.photos], work):
            sys.exit("a network differs from its peer")


if __name__ == "__main__":
    main()
