"""Compare Shapeseek with the PyTorch reference in f32: descriptors, every gradient, and ten optimiser steps.

usage: parity.py BUILD check SHAPE...   both paper models at full size, on a batch of these shapes
       parity.py BUILD plain SHAPE...   the same with only the neighbours shared; shows what ties cost
              parity.py BUILD t3drn            paper-t3drn at full size, once for each perturbed layer
       parity.py BUILD record            rewrite tests/engine/recorded.json, which `make check` compares with

Both sides start from the same weights and inputs. Rounding can tip a near tie either way, and a whole term
of the gradient with it. So the reference takes Shapeseek's neighbours, maxima over points and ReLU gates, and
each place where it would have chosen otherwise is counted and must be such a tie.
"""

from __future__ import annotations

import json
import subprocess
import sys
import tempfile
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path
from types import SimpleNamespace
from typing import Any

import safetensors
import torch
import torchvision
from torch import Tensor, nn

import parity_t3drn
import scapvnet

SOURCE = Path(__file__).resolve().parent.parent
STEPS, CLASSES = 10, 5
Tensors = dict[str, Tensor]

TINY = [
    "points.count=70", "points.neighbours=5", "points.widths=16 24", "points.outputs=40", "views.count=3",
    "aggregate.width=24", "aggregate.hidden=20", "descriptor.width=18", "loss.scale=8",
]  # fmt: skip
RECORDED_CASES = {
    "alexnet": (4, ["descriptor.norm=no", *TINY, "views.size=100", "points.transform=no",
                    "train.learning_rate=0.0002"]),
    "resnet18": (4, ["descriptor.norm=no", *TINY, "views.size=64", "views.backbone=resnet18",
                     "points.transform=no", "train.learning_rate=0.00002"]),
    "small": (8, [*TINY, "views.size=30", "views.backbone=small", "views.widths=16 16 24",
                  "views.shading=depth", "descriptor.norm=yes", "loss.smoothing=0.1", "train.optimizer=adamw",
                  "train.weight_decay=0.1", "train.learning_rate=0.00001"]),
}  # fmt: skip


@dataclass
class Audit:
    total: int = 0
    changed: int = 0
    widest_gap: float = 0.0

    def add(self, gaps: Tensor, scale: Tensor) -> None:
        """A positive gap is by how much the reference prefers another choice."""
        self.total += gaps.numel()
        self.changed += int((gaps > 0).sum())
        self.widest_gap = max(self.widest_gap, float(gaps.max() / scale))


class GivenChoices(torch.overrides.TorchFunctionMode):
    """Runs the unchanged reference with Shapeseek's choices in place of its own."""

    def __init__(self, ours: Tensors, kinds: tuple[str, ...]) -> None:
        super().__init__()
        self.ours = ours
        self.audits = {kind: Audit() for kind in kinds}
        self.waiting: dict[str, list[str]] = {}
        self.audited = True

    def of(self, run: str) -> GivenChoices:
        names = sorted(self.ours)
        self.waiting = {
            kind: [n for n in names if n.startswith(f"choices.{run}.{kind}.")] for kind in self.audits
        }
        self.audited = run == "step0" or run.startswith("describe")  # later, the two sides' weights differ
        return self

    def audit(self, kind: str, gaps: Callable[[], Tensor], x: Tensor) -> None:
        if self.audited:
            with torch.no_grad():
                self.audits[kind].add(gaps(), x.abs().max())

    def take(self, kind: str) -> Tensor:
        return self.ours[self.waiting[kind].pop(0)].int()

    def neighbours(self, x: Tensor, k: int) -> Any:
        given = self.take("neighbours").long()
        self.audit("neighbours", lambda: x.topk(k).values[..., -1:] - x.gather(2, given), x)
        return SimpleNamespace(indices=given)

    def maxima(self, x: Tensor, over_neighbours: bool) -> Tensor:
        given = self.take("maxima").long().transpose(1, 2)
        values, given = (x, given.unsqueeze(3)) if over_neighbours else (x.flatten(2), given)
        picked = values.gather(-1, given)
        self.audit("maxima", lambda: values.amax(-1, True) - picked, x)
        return picked if over_neighbours else picked.squeeze(2)

    def gates(self, x: Tensor) -> Tensor:
        bits = (self.take("gates").unsqueeze(1) >> torch.arange(16, dtype=torch.int32)) & 1
        is_open = bits.flatten()[: x.numel()].view(x.permute(0, 2, 3, 1).shape).permute(0, 3, 1, 2).bool()
        self.audit("gates", lambda: torch.where(is_open, -x, x), x)
        return x * is_open

    def __torch_function__(self, function: Any, _types: Any, arguments: Any = (), named: Any = None) -> Any:
        x: Any = arguments[0] if arguments else None
        named = named or {}
        if function is Tensor.topk:
            return self.neighbours(x, arguments[1])
        if function is Tensor.amax and self.waiting.get("maxima"):
            return self.maxima(x, arguments[1] == 3)
        if (
            function is nn.functional.relu
            and self.waiting.get("gates")
            and x.dim() == 4
            and x.shape[2] == x.shape[3]
        ):
            return self.gates(x)
        if function is nn.functional.batch_norm:
            # Channels last, PyTorch sums in f32 in one chain, which on flat views leaves few correct digits.
            return function(x.contiguous(), *arguments[1:], **named)
        return function(*arguments, **named)


def view_network(settings: dict[str, str]) -> nn.Module:
    backbone = settings["views.backbone"]
    if backbone == "alexnet":
        return torchvision.models.alexnet().features
    if backbone != "small":
        return nn.Sequential(*list(getattr(torchvision.models, backbone)().children())[:-2])
    return scapvnet.small_view_net([*map(int, settings["views.widths"].split())])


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


def reference_trial(ours: Tensors, settings: dict[str, str], choices: GivenChoices) -> Tensors:
    """The same tensors as tests/engine/trial.h lists."""
    points, views = ours["points"], ours["views"].unsqueeze(2) / 255
    views = views if settings["views.backbone"] == "small" else views.expand(-1, -1, 3, -1, -1)
    model = reference_model(settings, views)
    start = {name.removeprefix("start."): value for name, value in ours.items() if name.startswith("start.")}
    model.load_state_dict(start)

    rows = []
    with torch.no_grad():
        for item in range(len(points)):
            with choices.of(f"describe{item}"):
                rows.append(
                    model.eval().descriptor_norm(model(points[item : item + 1], views[item : item + 1]))
                )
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
        optimiser.zero_grad()
        with choices.of(f"step{step}"):
            descriptors = model.train().descriptor_norm(model(points, views))
        loss = model.arcface(descriptors, labels, float(settings["loss.smoothing"]))
        loss.backward()
        theirs["losses"][step] = loss.detach()
        if step == 0:
            theirs |= {f"gradient.{name}": value.grad.clone() for name, value in model.named_parameters()}
        optimiser.step()
    return theirs | {f"change.{name}": model.state_dict()[name] - value for name, value in start.items()}


def run_both(
    build: Path, preset: str, batch: int, arguments: list[str], plain: bool = False, block: int = 0
) -> tuple[Tensors, Tensors, GivenChoices]:
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder, "trial.safetensors")
        command = [
            build / "tests/engine/write-trial",
            path,
            SOURCE / f"models/{preset}.ini",
            str(batch),
            str(block),
            *arguments,
        ]
        subprocess.run([str(part) for part in command], check=True)
        with safetensors.safe_open(path, "pt") as file:
            ours, settings = {name: file.get_tensor(name) for name in file.keys()}, file.metadata()  # noqa: SIM118
    if settings["network.kind"] == "t3drn":
        return ours, parity_t3drn.reference_trial(ours, settings, block), GivenChoices(ours, ())
    choices = GivenChoices(ours, ("neighbours",) if plain else ("neighbours", "maxima", "gates"))
    return ours, reference_trial(ours, settings, choices), choices


def zero_gradients(theirs: Tensors) -> tuple[set[str], float]:
    """The weights whose gradient is nothing but rounding, and the length below which one counts as such."""
    lengths = {name.removeprefix("gradient."): float(value.norm()) for name, value in theirs.items()
               if name.startswith("gradient.")}  # fmt: skip
    bound = 1e-6 * max(lengths.values())
    return {name for name, length in lengths.items() if length < bound}, bound


def cosine(a: Tensor, b: Tensor) -> float:
    return float(nn.functional.cosine_similarity(a.double().flatten(), b.double().flatten(), 0, 1e-300))


def check(title: str, ours: Tensors, theirs: Tensors, choices: GivenChoices) -> bool:
    zero, bound = zero_gradients(theirs)
    live = [name for name in theirs if name.partition(".")[2] not in zero]

    def worst_cosine(kind: str) -> tuple[float, str]:
        return min((cosine(ours[name], theirs[name]), name) for name in live if name.startswith(kind))

    def joined(tensors: Tensors, kind: str) -> Tensor:
        return torch.cat(
            [tensors[name].flatten() for name in live if name.startswith(kind) and "running" not in name]
        )

    descriptors = (ours["descriptors"] - theirs["descriptors"]).norm(dim=1) / theirs["descriptors"].norm(
        dim=1
    )
    gradient, gradient_name = worst_cosine("gradient.")
    change, change_name = worst_cosine("change.")
    rows = [
        ("descriptors, relative error", float(descriptors.max()), 1e-4),
        (f"1 - cosine of the worst gradient ({gradient_name})", 1 - gradient, 1e-4),
        (
            f"longest of {len(zero)} zero gradients",
            max(float(ours[f"gradient.{name}"].norm()) for name in zero),
            bound,
        ),
        *(
            (
                f"ten {name}, relative error",
                float(((ours[name] - value) / value.clamp_min(1e-9)).abs().max()),
                1e-3,
            )
            for name, value in theirs.items()
            if name.startswith("losses")
        ),
        (
            "1 - cosine of ten steps' change",
            1 - cosine(joined(ours, "change."), joined(theirs, "change.")),
            1e-3,
        ),
        (f"the same for the worst tensor ({change_name})", 1 - change, 1e-2),
        *(
            (f"widest gap of {audit.changed} changed {kind} in {audit.total}", audit.widest_gap, 1e-4)
            for kind, audit in choices.audits.items()
        ),
    ]
    print(f"{title}: the loss goes from {theirs['losses'][0]:.3f} to {theirs['losses'][-1]:.3f}")
    for label, value, limit in rows:
        print(f"  {'ok  ' if value <= limit else 'FAIL'} {label}: {value:.2e} (limit {limit:.1e})")
    return all(value <= limit for _, value, limit in rows)


def sketch(tensor: Tensor, allowed: float) -> list[float]:
    """See check_sketch in tests/engine/parity.c."""
    places = torch.arange(tensor.numel(), dtype=torch.float64)
    products = [float(tensor.double().flatten() @ (0.7548776662 * wave * places).cos()) for wave in (1, 2, 3)]
    return [float(f"{allowed:.2g}"), *(float(f"{product:.8g}") for product in products)]


def record(build: Path) -> None:
    # `make check` cannot share choices with a record, so a gradient's share leaves room for a tipped gate.
    shares = {"descriptors": 1e-4, "losses": 1e-3, "gradient": 3e-2, "change": 1e-1}
    cases = []
    listed = [
        (case, "paper-alexnet", batch, 0, settings) for case, (batch, settings) in RECORDED_CASES.items()
    ]
    listed += [(case, "paper-t3drn", *rest) for case, rest in parity_t3drn.RECORDED_CASES.items()]
    for case, preset, batch, block, overrides in listed:
        _, theirs, choices = run_both(build, preset, batch, overrides, block=block)
        if preset == "paper-t3drn":  # it has no choices to tip
            shares |= {"gradient": 1e-3, "change": 1e-2}
        if any(audit.widest_gap > 1e-4 for audit in choices.audits.values()):
            sys.exit(f"{case}: a choice differs by more than rounding: {choices.audits}")
        zero, bound = zero_gradients(theirs)
        lines = []
        for name, tensor in theirs.items():
            kind, _, weight = name.partition(".")
            if kind != "change" or weight not in zero:
                allowed = 4 * bound if weight in zero else shares[kind] * float(tensor.norm())
                lines.append(f'  "{name}": {sketch(tensor, allowed)}')
        setup = json.dumps({"preset": preset, "batch": batch, "block": block, "overrides": overrides})
        head = f'"{case}": {setup[:-1]}, "sketches": {{\n'
        cases.append(head + ",\n".join(lines) + "}}")
    (SOURCE / "tests/engine/recorded.json").write_text("{" + ",\n".join(cases) + "}\n")


def main(arguments: list[str]) -> int:
    if arguments[1:] == ["record"]:
        record(Path(arguments[0]))
        return 0
    build, shapes, slow = (
        Path(arguments[0] if arguments else ""),
        arguments[2:],
        "train.learning_rate=0.00001",
    )
    if arguments[1:] == ["t3drn"]:
        settings = [slow, "refine.beta=0.2", "views.count=4"]
        passed = [
            check(
                f"paper-t3drn, layer {4 * block}", *run_both(build, "paper-t3drn", 3, settings, block=block)
            )
            for block in range(3)
        ]
    elif len(shapes) > 1 and arguments[1] in ("check", "plain"):
        passed = [
            check(
                preset, *run_both(build, preset, len(shapes), [slow, "--", *shapes], arguments[1] == "plain")
            )
            for preset in ("paper-alexnet", "paper-resnet34")
        ]
    else:
        print(__doc__, file=sys.stderr)
        return 2
    return 0 if all(passed) else 1


if __name__ == "__main__":
    sys.exit(main(sys.argv[1:]))
