"""T3DRN's side of parity.py: the trial of tests/engine/trial_t3drn.c, in PyTorch."""

from __future__ import annotations

import torch
from torch import Tensor

import t3drn

Tensors = dict[str, Tensor]
STEPS, CLASSES = 10, 5

TINY = [
    "vit.width=24", "vit.heads=3", "vit.hidden=96", "vit.depth=3", "vit.patch=4", "views.size=20",
    "views.count=3", "descriptor.width=28", "refine.beta=0.7",
]  # fmt: skip
# The batch, the perturbed block and the settings.
RECORDED_CASES = {
    "t3drn, first block": (5, 0, TINY),
    "t3drn, second block, in groups": (7, 1, [*TINY, "train.group=4"]),
    "t3drn, third block": (5, 2, TINY),
    "t3drn, the paper's forms": (5, 1, [*TINY, "vit.form=post-norm", "loss.classes=binary"]),
    "t3drn, frozen, no SVAM": (5, 1, [*TINY, "vit.trained=2", "svam.enabled=no"]),
}


def reference_trial(ours: Tensors, settings: dict[str, str], block: int) -> Tensors:
    def whole(key: str) -> int:
        return int(settings[key])

    def real(key: str) -> float:
        return float(settings[key])

    def normalised(pixels: Tensor) -> Tensor:
        mean, deviation = (
            torch.tensor([*map(float, settings[f"pixels.{key}"].split())]) for key in ("mean", "deviation")
        )
        return ((pixels / 255 - mean) / deviation).permute(0, 3, 1, 2)

    width, heads, depth, cameras = map(whole, ("vit.width", "vit.heads", "vit.depth", "views.count"))
    vit = t3drn.ViT(
        width, heads, depth, whole("vit.patch"), whole("views.size"), settings["vit.form"] == "post-norm"
    )
    model = t3drn.T3DRN(
        vit,
        width,
        heads,
        CLASSES,
        cameras,
        real("svam.lambda"),
        whole("descriptor.width"),
        0,
        settings["svam.enabled"] == "yes",
    )
    start = {name.removeprefix("start."): value for name, value in ours.items() if name.startswith("start.")}
    model.load_state_dict(start)
    first = max(depth - whole("vit.trained"), 0)
    if first:
        vit.requires_grad_(False).layers[first:].requires_grad_(True)
        vit.norm.requires_grad_(True)
    at_layer = first + block * (depth - first) // min(whole("vit.blocks"), depth - first)

    photos, all_views = normalised(ours["photos"]), normalised(ours["views"].expand(-1, -1, -1, 3))
    batch = len(photos)
    views, labels, view_index = (
        all_views[:batch],
        torch.arange(batch) % CLASSES,
        torch.arange(batch) % cameras,
    )
    with torch.no_grad():
        rows = [model.eval()(photos), model.describe_shape(all_views[:cameras], torch.arange(cameras))[None]]
    theirs = {"descriptors": torch.nn.functional.normalize(torch.cat(rows)), "losses": torch.zeros(4, STEPS)}

    rate = real("train.learning_rate")
    optimiser = torch.optim.SGD(
        [
            {"params": [value], "lr": rate * (real("train.backbone_rate") if name.startswith("vit.") else 1)}
            for name, value in model.named_parameters()
            if value.requires_grad
        ],
        momentum=real("train.momentum"),
        weight_decay=real("train.weight_decay"),
        nesterov=True,
    )
    schedule = torch.optim.lr_scheduler.LambdaLR(optimiser, lambda step: (1 + 0.001 * step) ** -0.75)
    for step in range(STEPS):
        optimiser.zero_grad()
        groups = [
            (
                len(part) / batch,
                model.train().terms(
                    photos[part],
                    labels[part],
                    views[part],
                    view_index[part],
                    at_layer,
                    (step + block) % 2 == 0,
                    real("refine.alpha"),
                    real("refine.threshold"),
                    real("domain.reversal"),
                    settings["loss.classes"] == "binary",
                ),
            )
            for part in torch.arange(batch).split(whole("train.group"))
        ]
        classes, domain, divergence, confident = torch.stack(
            [
                torch.stack([share * t.classes, share * t.domain, t.divergence, t.confident])
                for share, t in groups
            ]
        ).sum(0)
        refinement = divergence / (confident + 1e-6)
        loss = classes + domain + real("refine.beta") * refinement
        loss.backward()
        theirs["losses"][:, step] = torch.stack([classes, domain, refinement, loss]).detach()
        if step == 0:
            if not 0 < confident < batch:
                print(f"refine.threshold leaves the gate untested: {[t.certainties for _, t in groups]}")
                raise SystemExit(1)
            theirs |= {
                f"gradient.{name}": value.grad.clone()
                for name, value in model.named_parameters()
                if value.grad is not None
            }
        optimiser.step()
        schedule.step()
    theirs |= {
        f"losses.{name}": row
        for name, row in zip(("class", "domain", "refinement"), theirs["losses"], strict=False)
    }
    theirs["losses"] = theirs["losses"][3]
    moved = {name: model.state_dict()[name] - value for name, value in start.items()}
    return theirs | {f"change.{name}": change for name, change in moved.items() if change.any()}
