"""Shapeseek alone: a whole search, and how it responds to more threads and to larger inputs."""

import math
import os
import shutil
import statistics
import time
from collections.abc import Callable, Iterator
from dataclasses import replace
from functools import partial
from pathlib import Path

import numpy as np
from PIL import Image

import command
import vectors
from context import T3DRN, Context, made_once
from harness import Sample, Variant

TRIANGLES = (12, 5_000, 50_000, 500_000, 5_000_000)
FILES = (100, 1000)
SEARCHES = 31
SCORED, SCORED_CLASSES = (6000, 60_000), 55


def typical_mesh(context: Context) -> Path:
    meshes = sorted(context.meshes(context.shapes), key=lambda path: path.stat().st_size)
    return meshes[len(meshes) // 2]


def whole_search(context: Context, job: str, index: Path, query: Path) -> Variant:
    def run() -> Sample:
        samples = [command.run(context, "search", index, query)[0] for _ in range(5)]
        return sorted(samples, key=lambda sample: sample["ms"])[2]

    return Variant((job,), "whole process, median of 5", run)


def search(context: Context, _precision: str) -> Iterator[Variant]:
    """The queries are real files that the vectors were not drawn about."""
    queries = vectors.real_descriptors(context)[1][:SEARCHES]

    def run(index: Path, choose: Callable[[list[float]], float]) -> Sample:
        samples = [command.run(context, "search", index, query)[0] for query in queries]
        return {key: choose([sample[key] for sample in samples]) for key in samples[0]}

    for entries in (context.entries // 100, context.entries // 10, context.entries):
        index = vectors.index_file(context, entries, vectors.REAL)
        for name, choose in (("median", statistics.median), ("slowest", max)):
            job = f"search, {entries:,} entries, {name}"
            yield Variant((job,), f"whole process, {SEARCHES} files", partial(run, index, choose))


def photo_search(context: Context, _precision: str) -> Iterator[Variant]:
    """With a ViT of DINOv2-small's size, and a real photo enlarged to a phone's, with a sensor's noise."""
    model = command.untrained(context, "photo", "--set", "views.size=224")
    index, photo = context.work / "photos.index", context.work / "phone.jpg"
    command.run(context, "index", *context.meshes(8), "-m", model, "-o", index)
    large = np.asarray(Image.open(context.inputs(T3DRN, 1)[0]).convert("RGB").resize((4032, 3024)))
    noise = np.random.default_rng(0).normal(0, 5, (3024, 4032, 1))
    Image.fromarray((large + noise).clip(0, 255).astype(np.uint8)).save(photo, quality=92)
    yield whole_search(context, f"search, a JPEG of {photo.stat().st_size / 1e6:.1f} MB", index, photo)


def threads(context: Context, precision: str, preset: str) -> Iterator[Variant]:
    model, meshes = command.untrained(context, preset), context.meshes(context.shapes)
    for count in dict.fromkeys((1, context.threads, 8 * len(os.sched_getaffinity(0)))):
        limited = replace(context, threads=count)
        embed = partial(command.embed, limited, precision, model, meshes, len(meshes))
        yield Variant((f"describing, threads: {count}",), "a shape", embed)
        yield Variant(
            (f"training, threads: {count}",), "a shape", partial(command.train, limited, precision, preset)
        )


def write_torus(triangles: int, path: Path) -> None:
    rings = max(n for n in range(1, math.isqrt(triangles // 2) + 1) if triangles // 2 % n == 0)
    sides = triangles // 2 // rings
    ring, side = np.divmod(np.arange(rings * sides), sides)
    across, around = 2 * np.pi * (ring + 0.125) / rings, 2 * np.pi * side / sides
    radius = 2 + np.cos(across)
    corners = [(ring + i) % rings * sides + (side + j) % sides for i, j in ((0, 0), (0, 1), (1, 1), (1, 0))]
    with path.open("w") as file:
        file.write(f"OFF\n{rings * sides} {triangles} 0\n")
        np.savetxt(
            file, np.stack([radius * np.cos(around), radius * np.sin(around), np.sin(across)], 1), "%.6f"
        )
        for first in (1, 2):
            np.savetxt(file, np.stack([corners[0], corners[first], corners[first + 1]], 1), "3 %d %d %d")


def copy_mesh(mesh: Path, count: int, folder: Path) -> None:
    folder.mkdir()
    for number in range(count):
        shutil.copyfile(mesh, folder / f"{number}{mesh.suffix}")


def growth(context: Context, precision: str) -> Iterator[Variant]:
    embed = partial(command.embed, context, precision, command.untrained(context, "compact"))
    for count in TRIANGLES:
        mesh = made_once(context.cache / f"torus-{count}.off", partial(write_torus, count))
        yield Variant((f"embed, {count:,} triangles",), "whole process", partial(embed, [mesh]))
    for count in FILES:
        folder = made_once(context.work / f"files-{count}", partial(copy_mesh, typical_mesh(context), count))
        yield Variant((f"embed, {count:,} files",), "whole process", partial(embed, [folder]))


def scoring(context: Context, _precision: str, count: int) -> Iterator[Variant]:
    import shapeseek

    descriptors, labels = vectors.clustered(count, 0, SCORED_CLASSES)

    def run() -> Sample:
        Path("/proc/self/clear_refs").write_text("5")  # restarts the peak of resident memory
        start = time.perf_counter()
        shapeseek.eval(descriptors, labels, threads=context.threads, progress=False)
        ms = 1e3 * (time.perf_counter() - start)
        peak_kb = int(Path("/proc/self/status").read_text().partition("VmHWM:")[2].split()[0])
        return {"ms": ms, "peak_mb": peak_kb * 1024 / 1e6}

    yield Variant((f"score {count:,} descriptors",), "memory includes Python and the descriptors", run)
