"""Compare Shapeseek with the PyTorch reference in f32: descriptors, every gradient, and ten optimiser steps.

usage: parity.py BUILD check SHAPE...   both paper models at full size, on a batch of these shapes
       parity.py BUILD record           rewrite tests/engine/recorded.json, which `make check` compares with

Both sides start from the same weights and inputs. The reference uses Shapeseek's neighbours, and each place
where it would have chosen another is counted and must be a tie to rounding.
"""

from __future__ import annotations

import json
import subprocess
import sys
import tempfile
from collections.abc import Iterator
from pathlib import Path

import safetensors
import scapvnet
import torch
import torchvision
from torch import Tensor, nn

SOURCE = Path(__file__).resolve().parent.parent
STEPS, CLASSES = 10, 5
Tensors = dict[str, Tensor]

TINY = [
    "points.count=70", "points.neighbours=5", "points.widths=16 24", "points.outputs=40", "views.count=3",
    "aggregate.width=24", "aggregate.hidden=20", "descriptor.width=18", "loss.scale=8",
]  # fmt: skip
RECORDED_CASES = {
    "alexnet": (4, [*TINY, "views.size=100", "points.transform=no", "train.learning_rate=0.0002"]),
    "resnet18": (4, [*TINY, "views.size=64", "views.backbone=resnet18", "points.transform=no",
                     "train.learning_rate=0.00002"]),
    "small": (8, [*TINY, "views.size=30", "views.backbone=small", "views.widths=16 16 24", "views.shading=depth",
                  "descriptor.norm=yes", "loss.smoothing=0.1", "train.optimizer=adamw", "train.weight_decay=0.1",
                  "train.learning_rate=0.00001"]),
}  # fmt: skip


class GivenNeighbours:
    """Stands in for the reference's edge_features."""

    def __init__(self, ours: Tensors) -> None:
        self.ours = ours
        self.layers: Iterator[Tensor] = iter([])
        self.total = self.changed = 0
        self.widest_gap = 0.0
        self.audit = True

    def use(self, label: str) -> None:
        names = sorted(name for name in self.ours if name.startswith(f"neighbours.{label}."))
        self.layers = (self.ours[name].long() for name in names)

    def __call__(self, x: Tensor, k: int) -> Tensor:
        given = next(self.layers)
        if self.audit:
            exact = x.detach().double()
            distances = torch.cdist(exact, exact).square()
            excess = distances.gather(2, given) - distances.kthvalue(k, 2, keepdim=True).values
            self.total += given.numel()
            self.changed += int((excess > 0).sum())
            self.widest_gap = max(self.widest_gap, float((excess / exact.square().sum(2, True)).max()))
        neighbours = x[torch.arange(x.shape[0]).view(-1, 1, 1), given]
        centres = x.unsqueeze(2).expand_as(neighbours)
        return torch.cat([centres, neighbours - centres], -1).permute(0, 3, 1, 2)


def view_network(settings: dict[str, str]) -> nn.Module:
    backbone = settings["views.backbone"]
    if backbone == "alexnet":
        return torchvision.models.alexnet().features
    if backbone != "small":
        return nn.Sequential(*list(getattr(torchvision.models, backbone)().children())[:-2])
    widths = [1, *map(int, settings["views.widths"].split())]
    pairs = enumerate(zip(widths, widths[1:], strict=False))
    return nn.Sequential(*(scapvnet.conv_unit(a, b, 3 if i else 5, 1 if a == b else 2) for i, (a, b) in pairs))


def reference_model(settings: dict[str, str], views: Tensor) -> nn.Module:
    def number(key: str) -> int:
        return int(settings[key])

    cnn = view_network(settings).eval()
    _, channels, height, width = cnn(views[0]).shape
    widths = tuple(map(int, settings["points.widths"].split()))
    dgcnn = scapvnet.DGCNN(
        widths, number("points.outputs"), number("points.neighbours"), settings["points.transform"] == "yes"
    )
    sizes = ("views.count", "aggregate.width", "aggregate.hidden", "aggregate.heads", "descriptor.width")
    model = scapvnet.SCAPVNet(cnn, channels, height * width, dgcnn, *map(number, sizes))
    normed = settings["descriptor.norm"] == "yes"
    model.descriptor_norm = nn.BatchNorm1d(number("descriptor.width")) if normed else nn.Identity()
    margin, scale = float(settings["loss.margin"]), float(settings["loss.scale"])
    model.arcface = scapvnet.ArcFace(number("descriptor.width"), CLASSES, margin, scale)
    return model


def reference_trial(ours: Tensors, settings: dict[str, str], neighbours: GivenNeighbours) -> Tensors:
    """The same tensors as tests/engine/trial.h lists."""
    scapvnet.edge_features = neighbours
    points, views = ours["points"], ours["views"].unsqueeze(2) / 255
    views = views if settings["views.backbone"] == "small" else views.expand(-1, -1, 3, -1, -1)
    model = reference_model(settings, views)
    start = {name.removeprefix("start."): value for name, value in ours.items() if name.startswith("start.")}
    model.load_state_dict(start)

    rows = []
    with torch.no_grad():
        for item in range(len(points)):
            neighbours.use(f"describe.{item}")
            rows.append(model.eval().descriptor_norm(model(points[item : item + 1], views[item : item + 1])))
    theirs = {"descriptors": torch.cat(rows), "losses": torch.zeros(STEPS)}

    def stage_setting(key: str) -> float:
        return float(settings.get(f"stage.joint.{key}", settings[f"train.{key}"]))

    common = {"lr": stage_setting("learning_rate"), "weight_decay": stage_setting("weight_decay")}
    if settings["train.optimizer"] == "sgd":
        optimiser = torch.optim.SGD(model.parameters(), momentum=stage_setting("momentum"), **common)
    else:
        optimiser = torch.optim.AdamW(model.parameters(), **common)
    labels = torch.arange(len(points)) % CLASSES
    for step in range(STEPS):
        neighbours.use(str(step))
        neighbours.audit = step == 0  # later, the two sides' weights differ
        optimiser.zero_grad()
        descriptors = model.train().descriptor_norm(model(points, views))
        loss = model.arcface(descriptors, labels, float(settings["loss.smoothing"]))
        loss.backward()
        theirs["losses"][step] = loss.detach()
        if step == 0:
            theirs |= {f"gradient.{name}": value.grad.clone() for name, value in model.named_parameters()}
        optimiser.step()
    return theirs | {f"change.{name}": model.state_dict()[name] - value for name, value in start.items()}


def run_both(build: Path, preset: str, batch: int, arguments: list[str]) -> tuple[Tensors, Tensors, GivenNeighbours]:
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder, "trial.safetensors")
        command = [build / "tests/engine/write-trial", path, SOURCE / f"models/{preset}.ini", str(batch), *arguments]
        subprocess.run([str(part) for part in command], check=True)
        with safetensors.safe_open(path, "pt") as file:
            ours, settings = {name: file.get_tensor(name) for name in file.keys()}, file.metadata()  # noqa: SIM118
    neighbours = GivenNeighbours(ours)
    return ours, reference_trial(ours, settings, neighbours), neighbours


def zero_gradients(theirs: Tensors) -> tuple[set[str], float]:
    """The weights whose gradient is nothing but rounding, and the length below which one counts as such."""
    lengths = {name.removeprefix("gradient."): float(value.norm()) for name, value in theirs.items()
               if name.startswith("gradient.")}  # fmt: skip
    bound = 1e-6 * max(lengths.values())
    return {name for name, length in lengths.items() if length < bound}, bound


def cosine(a: Tensor, b: Tensor) -> float:
    return float(nn.functional.cosine_similarity(a.double().flatten(), b.double().flatten(), 0, 1e-300))


def check(build: Path, preset: str, shapes: list[str]) -> bool:
    ours, theirs, neighbours = run_both(build, preset, len(shapes), ["train.learning_rate=0.00001", "--", *shapes])
    zero, bound = zero_gradients(theirs)
    live = [name for name in theirs if name.partition(".")[2] not in zero]

    def worst_cosine(kind: str) -> tuple[float, str]:
        return min((cosine(ours[name], theirs[name]), name) for name in live if name.startswith(kind))

    def joined(tensors: Tensors, kind: str) -> Tensor:
        return torch.cat([tensors[name].flatten() for name in live if name.startswith(kind) and "running" not in name])

    descriptors = (ours["descriptors"] - theirs["descriptors"]).norm(dim=1) / theirs["descriptors"].norm(dim=1)
    gradient, gradient_name = worst_cosine("gradient.")
    change, change_name = worst_cosine("change.")
    rows = [
        ("descriptors, relative error", float(descriptors.max()), 1e-4),
        (f"1 - cosine of the worst gradient ({gradient_name})", 1 - gradient, 1e-4),
        (f"longest of {len(zero)} zero gradients", max(float(ours[f"gradient.{name}"].norm()) for name in zero), bound),
        ("ten losses, relative error", float((ours["losses"] / theirs["losses"] - 1).abs().max()), 1e-3),
        ("1 - cosine of ten steps' change", 1 - cosine(joined(ours, "change."), joined(theirs, "change.")), 1e-3),
        (f"the same for the worst tensor ({change_name})", 1 - change, 1e-2),
        (f"widest gap of {neighbours.changed} changed neighbours in {neighbours.total}", neighbours.widest_gap, 1e-5),
    ]
    print(f"{preset}: the loss goes from {theirs['losses'][0]:.3f} to {theirs['losses'][-1]:.3f}")
    for label, value, limit in rows:
        print(f"  {'ok  ' if value <= limit else 'FAIL'} {label}: {value:.2e} (limit {limit:.1e})")
    return all(value <= limit for _, value, limit in rows)


def sketch(tensor: Tensor, allowed: float) -> list[float]:
    """See check_sketch in tests/engine/parity.c."""
    places = torch.arange(tensor.numel(), dtype=torch.float64)
    products = [float(tensor.double().flatten() @ (0.7548776662 * wave * places).cos()) for wave in (1, 2, 3)]
    return [float(f"{allowed:.2g}"), *(float(f"{product:.8g}") for product in products)]


def record(build: Path) -> None:
    shares = {"descriptors": 1e-4, "losses": 1e-3, "gradient": 5e-3, "change": 5e-2}
    cases = []
    for case, (batch, overrides) in RECORDED_CASES.items():
        _, theirs, _ = run_both(build, "paper-alexnet", batch, overrides)
        zero, bound = zero_gradients(theirs)
        lines = []
        for name, tensor in theirs.items():
            kind, _, weight = name.partition(".")
            if kind != "change" or weight not in zero:
                allowed = 4 * bound if weight in zero else shares[kind] * float(tensor.norm())
                lines.append(f'  "{name}": {sketch(tensor, allowed)}')
        head = f'"{case}": {{"batch": {batch}, "overrides": {json.dumps(overrides)}, "sketches": {{\n'
        cases.append(head + ",\n".join(lines) + "}}")
    (SOURCE / "tests/engine/recorded.json").write_text("{" + ",\n".join(cases) + "}\n")


def main(arguments: list[str]) -> int:
    if arguments[1:] == ["record"]:
        record(Path(arguments[0]))
        return 0
    if len(arguments) < 4 or arguments[1] != "check":
        print(__doc__, file=sys.stderr)
        return 2
    passed = [check(Path(arguments[0]), preset, arguments[2:]) for preset in ("paper-alexnet", "paper-resnet34")]
    return 0 if all(passed) else 1


if __name__ == "__main__":
    sys.exit(main(sys.argv[1:]))
