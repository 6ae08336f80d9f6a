"""Rebuilds the constants of --with words from generated shapes and the `open` set."""

import argparse
import json
import re
import subprocess
from collections import Counter, OrderedDict, defaultdict
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

import numpy as np
import torch
from safetensors.numpy import save_file
from scipy.special import softmax

import looking
from context import made_once
from looking import Array

MODELS = Path(__file__).resolve().parent.parent / "models"
Y_UP = np.array([[1.0, 0, 0], [0, 0, -1], [0, 1, 0]])
STANCES = 24  # in a frame
MEMBERS, STRETCH, NOISE, EPOCHS, BATCH = 24, 0.13, 0.4, 20, 64
OF_A_KIND, SEEN_MEMBERS, AXES, WORDS, SHARPNESS = 6, 3, 256, 512, 100
SIGLIP_SCALE_AND_BIAS = 117.330766, -12.9324369


@dataclass
class Model:
    source: object
    group: str  # "generated", which also face +X, or a pack of `open`
    upright: Array  # takes it to Z up


def families(build: Path) -> list[str]:
    return subprocess.check_output([build / "bench/looks", "families"], text=True).split()


def open_models(folder: Path) -> list[Model]:
    """Those whose up is known. Gazebo's robots are left out, since their files are single links."""
    packs = sorted([*folder.glob("kaykit/*"), *folder.glob("kenney/*")])
    models = [Model(file, pack.name, Y_UP) for pack in packs for file in sorted(pack.rglob("*.obj"))]
    meshes = [list(model.rglob("*.*")) for model in sorted(folder.glob("gazebo/*"))]
    return models + [Model(files[0], "gazebo", np.eye(3)) for files in meshes if len(files) == 1]


def save(build: Path, name: str, tensors: dict[str, Array]) -> None:
    arrays = {key: np.ascontiguousarray(value, "f4") for key, value in tensors.items()}
    save_file(arrays, MODELS / name, {"made_by": "bench/fit_looks.py"})
    subprocess.run([build / "bench/looks", "seal", MODELS / name], check=True)


# ---- Which way is up ----


def rightness(axes: Array, has_front: bool) -> Array:
    """Of each stance, from its front, side and up in the upright shape's axes."""
    front = axes[:, 0]
    if has_front:
        heading = 0.9 * np.exp((front[:, 0] - 1) / 0.05) + 0.1 * front[:, 0] ** 8 + 0.02
    else:
        heading = np.abs(front[:, :2]).max(1) ** 8
    return (np.exp((axes[:, 2, 2] - 1) / 0.02) * heading).astype("f4")


def fit_stances(build: Path, models: list[Model]) -> dict[str, Array]:
    random = np.random.default_rng(0)
    torch.manual_seed(0)
    turns = [looking.random_turn(random) for _ in models]
    stretches = np.exp(random.normal(0, STRETCH, (len(models), 3)))
    is_round = random.random(len(models)) < 0.6
    stretches[is_round, 1] = stretches[is_round, 0]
    posed = [(t @ np.diag(s) @ m.upright, m.source) for m, t, s in zip(models, turns, stretches, strict=True)]

    examples, weights, sizes = [], [], Counter(model.group for model in models)
    for model, turn, stances in zip(models, turns, looking.records(build, "stances", posed), strict=True):
        axes, is_generated = stances["axes"] @ turn, model.group == "generated"
        if len(stances) and axes[:, 2, 2].max() > 0.96:
            cues = torch.tensor(stances["cues"]).bfloat16().unflatten(0, (-1, STANCES))
            right = torch.tensor(rightness(axes, is_generated)).view(-1, STANCES)
            examples.append((cues, right, int(right.amax(1).argmax())))
            # The large packs are tiles of roads and walls.
            weights.append(1 if is_generated else min(3, 250 / sizes[model.group]))

    # The maps' cells are many and easily learnt by heart, so they are damped, and dropped more often.
    is_cell = torch.zeros(examples[0][0].shape[-1], dtype=torch.bool)
    for start, cells in ((1, 64), (68, 32), (110, 128), (248, 64), (315, 32)):
        is_cell[start : start + cells] = True
    damping, kept = torch.where(is_cell, 0.6, 1.0), torch.where(is_cell, 0.6, 0.8)
    layers: OrderedDict[str, torch.nn.Module] = OrderedDict(
        first=torch.nn.Linear(len(is_cell), 128),
        bend=torch.nn.ReLU(),
        second=torch.nn.Linear(128, 64),
        bend_again=torch.nn.ReLU(),
        last=torch.nn.Linear(64, 1, bias=False),
    )
    judge, steps = torch.nn.Sequential(layers), EPOCHS * len(examples) // BATCH
    optimizer = torch.optim.AdamW(judge.parameters(), weight_decay=1)
    schedule = torch.optim.lr_scheduler.OneCycleLR(optimizer, 3e-3, total_steps=steps, pct_start=0.1)
    for batch in random.choice(len(examples), (steps, BATCH), p=np.divide(weights, sum(weights))):
        # Each example's best frame meets one other, or itself if there is none.
        inputs, targets = [], []
        for cues, right, best in (examples[number] for number in batch):
            other = (best + 1 + random.integers(max(len(cues) - 1, 1))) % len(cues)
            inputs += [cues[best], cues[other]]
            targets += [right[best], right[other]]
        mask = damping * (torch.rand(BATCH, 1, len(kept)) < kept) / kept
        masked = torch.stack(inputs).view(BATCH, 2 * STANCES, -1) * mask.bfloat16()
        with torch.autocast("cpu", torch.bfloat16):
            odds = judge(masked + (NOISE * torch.randn(mask.shape)).bfloat16())[..., 0]
        target = torch.stack(targets).view(BATCH, -1)
        optimizer.zero_grad()
        torch.nn.functional.cross_entropy(odds.float(), target / target.sum(1, keepdim=True)).backward()
        optimizer.step()
        schedule.step()
    tensors = {name: value.numpy() for name, value in judge.state_dict().items()}
    return tensors | {"first.weight": tensors["first.weight"] * damping.numpy()}


# ---- What matters in SigLIP's vectors ----


def varied_files(folder: Path) -> list[Path]:
    """A few files for each first word of a name in each folder. The STEP files repeat the STL files."""
    kinds = defaultdict(list)
    for file in sorted(folder.rglob("*")):
        if file.suffix.lower() in {".obj", ".stl", ".dae"}:
            kinds[file.parent, *words_of(file)[:1]].append(file)
    return [file for files in kinds.values() for file in files[:: -(-len(files) // OF_A_KIND)]]


def words_of(file: Path) -> list[str]:
    return [word.lower() for word in re.findall("[A-Z]?[a-z]{2,}", file.stem) if len(word) > 2]


def seen(build: Path, sources: Sequence[object], cache: Path, threads: int) -> Array:
    """[shape][view][width], each shape in a random pose. `cache` also gets the sources."""

    def describe(new: Path) -> None:
        random = np.random.default_rng(0)
        pictures = list(looking.records(build, "views", [(looking.random_turn(random), s) for s in sources]))
        vectors = looking.describe_views(build, (v for p in pictures for v in p["grey"]), "auto", threads)
        read = [str(source) for source, views in zip(sources, pictures, strict=True) if len(views)]
        np.savez(new, paths=read, views=vectors.reshape(len(read), 2, -1))

    return np.asarray(np.load(made_once(cache, describe))["views"])


def vocabulary(build: Path, folder: Path) -> list[str]:
    """The families' names, and those words in the names of `open` that are common enough to be one token."""
    words = sorted({word for path in folder.rglob("*") for word in words_of(path)})
    tokens = looking.describe(build, "tokens", map(json.dumps, words), "f32", 1)
    common = {word for word, row in zip(words, tokens, strict=True) if row[1] == row[-1]}
    return sorted(common | {name.replace("_", " ") for name in families(build)})


def chances(places: Array, word_places: Array) -> Array:
    return np.asarray(softmax(SHARPNESS * places @ word_places, axis=(1, 2)).sum(1))


def spread(rows: Array) -> Array:
    return np.asarray(rows.T @ rows / np.square(rows).sum())


def fit_meaning(generated: Array, real: Array, words: Array) -> dict[str, Array]:
    """src/looks/meaning.h describes the tensors. `generated` is [family][member][view][width]."""
    views = np.concatenate([generated.reshape(-1, *real.shape[1:]), real])
    mean_view, mean_word = views.mean((0, 1)), words.mean(0)
    axes = np.linalg.eigh(spread((views - mean_view).reshape(-1, len(mean_view))))[1][:, ::-1][:, :AXES]
    places, words = (views - mean_view) @ axes, words - mean_word
    words = words[np.argsort(-chances(places, (words @ axes).T).sum(0))[:WORDS]]

    # What varies within a family, or among all views, says less about a shape's kind.
    members = generated.mean(2) @ axes
    within = (members - members.mean(1, keepdims=True)).reshape(-1, AXES)
    sizes, directions = np.linalg.eigh(spread(within) + spread(places.reshape(-1, AXES)) / 2)
    return {
        "model": np.array(SIGLIP_SCALE_AND_BIAS),
        "mean_view": mean_view,
        "mean_word": mean_word,
        "axes": axes,
        "whitening": directions / np.sqrt(sizes / sizes.mean() + 0.3),
        "words": words,
        "word_places": (words @ axes).T,
        "usual_roots": np.sqrt(chances(places, (words @ axes).T)).mean(0),
    }


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("build", type=Path, help="after `make tests/siglip/describe`")
    parser.add_argument("open", type=Path)
    parser.add_argument("work", type=Path, help="keeps SigLIP's vectors; empty it when the views change")
    parser.add_argument("--only", choices=["stances", "meaning"])
    parser.add_argument("--threads", type=int, default=1)
    arguments = parser.parse_args()
    build, work, threads = arguments.build, arguments.work, arguments.threads
    torch.set_num_threads(threads)
    numbers = range(len(families(build)))
    if arguments.only != "meaning":
        members = [f"#{family} {1000 + member}" for family in numbers for member in range(MEMBERS)]
        models = [Model(source, "generated", np.eye(3)) for source in members] + open_models(arguments.open)
        save(build, "stances.safetensors", fit_stances(build, models))
    if arguments.only != "stances":
        members = [f"#{family} {2000 + member}" for family in numbers for member in range(SEEN_MEMBERS)]
        generated = seen(build, members, work / "generated.npz", threads)
        real = seen(build, varied_files(arguments.open), work / "open.npz", threads)
        texts = vocabulary(build, arguments.open)
        words = made_once(
            work / "words.npy", lambda new: np.save(new, looking.describe_texts(build, texts, threads))
        )
        tensors = fit_meaning(generated.reshape(-1, SEEN_MEMBERS, *real.shape[1:]), real, np.load(words))
        save(build, "meaning.safetensors", tensors)


if __name__ == "__main__":
    main()
