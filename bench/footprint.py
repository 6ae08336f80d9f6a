"""The starter's peak memory in indexing and searching, with the processes that read files counted in."""

import contextlib
import json
import subprocess
import time
from collections.abc import Iterator
from functools import partial
from pathlib import Path

import numpy as np

import command
import vectors
from context import Context, made_once
from harness import Sample, Variant

ENTRIES = 100_000
BOARD_THREADS = 4
SECONDS_BETWEEN_LOOKS = 0.02


def descendants(process: str) -> Iterator[str]:
    for task in Path("/proc", process, "task").iterdir():
        for child in (task / "children").read_text().split():
            yield child
            yield from descendants(child)


def peak_mb(process: str) -> float:
    return int(Path("/proc", process, "status").read_text().split("VmHWM:")[1].split()[0]) * 1024 / 1e6


def measure(context: Context, *arguments: object) -> Sample:
    """Adds up the peaks of the processes that live at one time, so shared libraries count once for each."""
    usage, most = context.work / "footprint.json", 0.0
    words = [context.helper("measure"), usage, context.program, *arguments, "--quiet"]
    with subprocess.Popen(list(map(str, words)), stdout=subprocess.DEVNULL) as process:
        while process.poll() is None:
            with contextlib.suppress(OSError, IndexError):  # one of them has just ended
                most = max(most, sum(map(peak_mb, descendants(str(process.pid)))))
            time.sleep(SECONDS_BETWEEN_LOOKS)
    if process.returncode != 0:
        raise RuntimeError(f"shapeseek {arguments[0]} ended with {process.returncode}")
    sample = json.loads(usage.read_text())
    return sample | {"peak_mb": max(most, sample["peak_mb"])}


def index_afresh(context: Context, meshes: list[Path], threads: int) -> Sample:
    index = context.work / "footprint.index"
    index.unlink(missing_ok=True)
    return measure(context, "index", *meshes, "-o", index, "--threads", threads)


def fill(context: Context, index: Path) -> None:
    """With vectors of the starter's own width."""
    rows = context.work / "footprint.npy"
    command.run(context, "embed", *context.meshes(1), "-o", rows)
    made = vectors.clustered(ENTRIES, 1)[0][:, : np.load(rows).shape[1]]
    np.save(rows, made / np.linalg.norm(made, axis=1, keepdims=True))
    subprocess.run([context.fill_index, "starter", rows, index], check=True)


def starter(context: Context, _precision: str) -> Iterator[Variant]:
    meshes = context.meshes(context.shapes)
    largest = max(meshes, key=lambda path: path.stat().st_size)
    index = made_once(context.work / "footprint-entries.index", partial(fill, context))
    for threads in dict.fromkeys((context.threads, BOARD_THREADS)):
        yield Variant(
            (f"index {len(meshes):,} meshes, threads: {threads}",),
            "all processes",
            partial(index_afresh, context, meshes, threads),
        )
        yield Variant(
            (f"search {ENTRIES:,} entries, threads: {threads}",),
            "all processes",
            partial(measure, context, "search", index, largest, "--threads", threads),
        )
