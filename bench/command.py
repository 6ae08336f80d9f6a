"""Shapeseek through its command."""

import json
import os
import shutil
import subprocess
import tempfile
from collections.abc import Iterator, Sequence
from pathlib import Path

from context import Context, made_once
from harness import THROUGHPUT, TRAINING, Sample, Variant

BATCH = 28


def run(context: Context, *arguments: object) -> tuple[Sample, str]:
    """Times a whole process, with an empty cache. Returns its standard output too."""
    with tempfile.TemporaryDirectory(dir=context.work) as folder:
        usage = Path(folder) / "usage"
        words = [context.helper("measure"), usage, context.program, *arguments]
        done = subprocess.run(
            [*map(str, words), "--quiet", "--threads", str(context.threads)],
            env=os.environ | {"XDG_CACHE_HOME": folder},
            capture_output=True,
            text=True,
        )
        if done.returncode != 0:
            raise RuntimeError(f"shapeseek {arguments[0]} ended with {done.returncode}: {done.stderr}")
        return json.loads(usage.read_text()), done.stdout


def one_batch_of_data(context: Context) -> Path:
    def copy(folder: Path) -> None:
        for place, mesh in enumerate(context.meshes(BATCH)):
            target = folder / f"class{place * 4 // BATCH}" / f"{place}{mesh.suffix}"
            target.parent.mkdir(parents=True, exist_ok=True)
            shutil.copyfile(mesh, target)

    return made_once(context.work / "data", copy)


def untrained(context: Context, preset: str, *options: str) -> Path:
    arguments = ("train", preset, one_batch_of_data(context), "--steps", 0, *options)
    path = context.work / f"{preset}{''.join(options)}.safetensors"
    return made_once(path, lambda new: run(context, *arguments, "-o", new))


def model_file(context: Context, precision: str, preset: str, trained: bool = False) -> Path:
    model = context.trained[preset] if trained else untrained(context, preset)
    if precision != "int8":
        return model
    path = context.work / f"{preset}-{'trained' if trained else 'untrained'}-int8.safetensors"
    return made_once(path, lambda new: run(context, "quantize", model, one_batch_of_data(context), "-o", new))


def embed(context: Context, precision: str, model: Path, paths: Sequence[Path], shapes: int = 1) -> Sample:
    output = context.work / "embedded.npy"
    sample, _ = run(context, "embed", *paths, "-m", model, "-o", output, "--precision", precision)
    return sample | {"ms": sample["ms"] / shapes}


def train(context: Context, precision: str, preset: str) -> Sample:
    """An epoch is one step. The fastest counts, as it does for the peers."""
    settings = ("train.stages=joint", "train.validation=0", f"stage.joint.batch={BATCH}")
    with tempfile.TemporaryDirectory(dir=context.work) as folder:
        sample, output = run(
            context,
            *("train", preset, one_batch_of_data(context), "-o", Path(folder) / "model.safetensors"),
            *("--steps", context.steps, "--precision", precision, "--json"),
            *(word for setting in settings for word in ("--set", setting)),
        )
    epochs = [epoch for epoch in map(json.loads, output.splitlines()) if epoch.get("timed_samples")]
    return sample | {"ms": min(1e3 * epoch["seconds"] / epoch["timed_samples"] for epoch in epochs)}


def describing(context: Context, precision: str, preset: str, trained: bool) -> Iterator[Variant]:
    model, meshes = model_file(context, precision, preset, trained), context.meshes(context.shapes)
    for mesh in meshes:
        mesh.read_bytes()  # the disk is not what is timed
    setting = f"whole process, {len(meshes)} meshes"
    yield Variant((THROUGHPUT,), setting, lambda: embed(context, precision, model, meshes, len(meshes)))


def training(context: Context, precision: str, preset: str) -> Iterator[Variant]:
    yield Variant((TRAINING,), f"batch {BATCH}", lambda: train(context, precision, preset))
