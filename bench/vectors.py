"""Clustered unit vectors that stand in for descriptors, and indexes of them."""

import subprocess
from pathlib import Path

import numpy as np

import command
from context import Context, made_once

WIDTH, CLUSTERS, BLOCK = 512, 1000, 50_000
FINGERPRINT = 36  # values at the end of a descriptor


def clustered(count: int, seed: int, clusters: int = CLUSTERS) -> tuple[np.ndarray, np.ndarray]:
    """Vectors and their clusters' numbers. Two of one cluster have a cosine near 0.8."""
    centres = np.random.default_rng(0).standard_normal((clusters, WIDTH), np.float32)
    random = np.random.default_rng([1, seed])
    labels = random.integers(clusters, size=count, dtype=np.int32)
    vectors = centres[labels] + 0.5 * random.standard_normal((count, WIDTH), np.float32)
    return vectors / np.linalg.norm(vectors, axis=1, keepdims=True), labels


def vector_file(context: Context, count: int) -> Path:
    def write(path: Path) -> None:
        rows = np.lib.format.open_memmap(path, "w+", np.float32, (count, WIDTH))
        for first in range(0, count, BLOCK):
            rows[first : first + BLOCK] = clustered(min(BLOCK, count - first), 1 + first)[0]
        rows.flush()

    return made_once(context.cache / f"vectors-{count}.npy", write)


def index_file(context: Context, count: int) -> Path:
    """An index with a model of the starter's preset, whose entries are named /entries/ROW."""
    model = command.untrained(context, "starter", "--set", f"descriptor.width={WIDTH - FINGERPRINT}")
    words = [context.fill_index, model, vector_file(context, count)]
    path = context.work / f"entries-{count}.index"
    return made_once(path, lambda new: subprocess.run([*words, new], check=True, stdout=subprocess.DEVNULL))
