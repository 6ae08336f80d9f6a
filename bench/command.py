"""Shapeseek through its command."""

import json
import os
import shutil
import subprocess
import tempfile
from collections.abc import Iterator, Sequence
from pathlib import Path

from context import T3DRN, Context, made_once
from harness import THROUGHPUT, TRAINING, Sample, Variant

BATCH, T3DRN_BATCH = 28, 8


def run(
    context: Context, *arguments: object, ranks: int = 0, cache: Path | None = None
) -> tuple[Sample, str]:
    """Times a whole process, by default with an empty cache. Returns its standard output too."""
    with tempfile.TemporaryDirectory(dir=context.work) as folder:
        usage = Path(folder) / "usage"
        launcher = [shutil.which("mpirun"), "-n", ranks, "--bind-to", "none"] if ranks else []
        words = [context.helper("measure"), usage, *launcher, context.program, *arguments]
        done = subprocess.run(
            [*map(str, words), "--quiet", "--threads", str(1 if ranks else context.threads)],
            env=os.environ | {"XDG_CACHE_HOME": str(cache or folder)},
            capture_output=True,
            text=True,
        )
        if done.returncode != 0:
            raise RuntimeError(f"shapeseek {arguments[0]} ended with {done.returncode}: {done.stderr}")
        return json.loads(usage.read_text()), done.stdout


def one_batch_of_data(context: Context, preset: str = "") -> Path:
    def copy(folder: Path) -> None:
        for place, file in enumerate(context.inputs(preset, BATCH)):
            target = folder / f"class{place * 4 // BATCH}" / f"{place}{file.suffix}"
            target.parent.mkdir(parents=True, exist_ok=True)
            shutil.copyfile(file, target)

    return made_once(context.work / ("photos" if preset == T3DRN else "data"), copy)


def data_arguments(context: Context, preset: str) -> tuple[object, ...]:
    photos = ("--photos", one_batch_of_data(context, T3DRN)) if preset in (T3DRN, "photo") else ()
    return (one_batch_of_data(context), *photos)


def untrained(context: Context, preset: str, *options: str) -> Path:
    arguments = ("train", preset, *data_arguments(context, preset), "--from", "none", "--steps", 0, *options)
    path = context.work / f"{preset}{''.join(options)}.safetensors"
    return made_once(path, lambda new: run(context, *arguments, "-o", new))


def model_file(context: Context, precision: str, preset: str, trained: bool = False) -> Path:
    model = context.trained[preset] if trained else untrained(context, preset)
    if precision != "int8":
        return model
    path = context.work / f"{preset}-{'trained' if trained else 'untrained'}-int8.safetensors"
    arguments = (*data_arguments(context, preset), "--shapes", 2 if preset == T3DRN else BATCH)
    return made_once(path, lambda new: run(context, "quantize", model, *arguments, "-o", new))


def embed(context: Context, precision: str, model: Path, paths: Sequence[Path], shapes: int = 1) -> Sample:
    output = context.work / "embedded.npy"
    sample, _ = run(context, "embed", *paths, "-m", model, "-o", output, "--precision", precision)
    return sample | {"ms": sample["ms"] / shapes}


def train(context: Context, precision: str, preset: str, ranks: int = 0) -> Sample:
    """The fastest epoch counts, as the fastest step does for the peers. An epoch is one step, or for T3DRN
    one for each perturbed layer: their mean is the cost of the middle one, which the peers run."""
    settings = ["train.stages=joint", f"stage.joint.batch={BATCH}"]
    steps, images = context.steps, 1
    if preset == T3DRN:
        settings, steps, images = ["train.epoch_steps=3", f"train.batch={T3DRN_BATCH}"], 3 * context.steps, 2
    with tempfile.TemporaryDirectory(dir=context.work) as folder:
        sample, output = run(
            context,
            *("train", preset, *data_arguments(context, preset), "-o", Path(folder) / "model.safetensors"),
            *("--from", "none", "--steps", steps, "--precision", precision, "--json"),
            *(word for setting in (*settings, "train.validation=0") for word in ("--set", setting)),
            ranks=ranks,
        )
    epochs = [epoch for epoch in map(json.loads, output.splitlines()) if epoch.get("timed_samples")]
    return sample | {"ms": min(1e3 * epoch["seconds"] / epoch["timed_samples"] for epoch in epochs) / images}


def describing(context: Context, precision: str, preset: str, trained: bool) -> Iterator[Variant]:
    model, files = model_file(context, precision, preset, trained), context.inputs(preset, context.shapes)
    for file in files:
        file.read_bytes()  # the disk is not what is timed
    setting = f"whole process, {len(files)} files"
    yield Variant((THROUGHPUT,), setting, lambda: embed(context, precision, model, files, len(files)))


def training(context: Context, precision: str, preset: str) -> Iterator[Variant]:
    setting = f"batch {T3DRN_BATCH if preset == T3DRN else BATCH}"
    yield Variant((TRAINING,), setting, lambda: train(context, precision, preset))


def training_on_ranks(context: Context, precision: str, preset: str, ranks: int) -> Iterator[Variant]:
    yield Variant(
        (TRAINING,), f"{ranks} of one thread, batch {BATCH}", lambda: train(context, precision, preset, ranks)
    )
