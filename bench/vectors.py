"""Unit vectors that stand in for a large collection's descriptors, and indexes of them."""

import subprocess
from collections.abc import Iterator
from pathlib import Path
from typing import IO

import numpy as np

import command
from context import MESH_SUFFIXES, Context, files_below, made_once

WIDTH, CLUSTERS, BLOCK = 512, 1000, 50_000
FINGERPRINT = 36  # values at the end of a descriptor
KINDS = CLUSTERED, REAL = "clusters of 512 values", "the spread of real descriptors"
NEIGHBOURS, HELD_OUT = 16, 100


def unit(rows: np.ndarray) -> np.ndarray:
    return rows / np.linalg.norm(rows, axis=1, keepdims=True)


def clustered(count: int, seed: int, clusters: int = CLUSTERS) -> tuple[np.ndarray, np.ndarray]:
    """Vectors and their clusters' numbers. Two of one cluster have a cosine near 0.8."""
    centres = np.random.default_rng(0).standard_normal((clusters, WIDTH), np.float32)
    random = np.random.default_rng([1, seed])
    labels = random.integers(clusters, size=count, dtype=np.int32)
    return unit(centres[labels] + 0.5 * random.standard_normal((count, WIDTH), np.float32)), labels


def real_descriptors(context: Context) -> tuple[np.ndarray, list[Path]]:
    """The starter's, of every mesh in the collections, in a random order. The first HELD_OUT are queries."""

    def embed(folder: Path) -> None:
        folder.mkdir()
        meshes = [path for each in context.collections for path in files_below(each, MESH_SUFFIXES)]
        command.run(context, "embed", *meshes, "-o", folder / "rows.npy")

    folder = made_once(context.work / "real", embed)
    rows, paths = np.load(folder / "rows.npy"), (folder / "rows.txt").read_text().splitlines()
    order = np.random.default_rng(0).permutation(len(rows))
    return rows[order], [Path(paths[place]) for place in order]


def spread_about(anchors: np.ndarray, count: int) -> Iterator[np.ndarray]:
    """Each vector is drawn about a real one, from a normal distribution that spreads as its neighbours do."""
    nearest = np.argsort(-anchors @ anchors.T)[:, 1 : 1 + NEIGHBOURS]
    offsets = (anchors[nearest] - anchors[:, None]) / NEIGHBOURS**0.5
    random = np.random.default_rng(1)
    for first in range(0, count, BLOCK):
        size = min(BLOCK, count - first)
        weights = random.standard_normal((len(anchors), -(-size // len(anchors)), NEIGHBOURS), np.float32)
        drawn = (anchors[:, None] + weights @ offsets).reshape(-1, anchors.shape[1])
        yield unit(drawn[random.permutation(len(drawn))[:size]])


def blocks(context: Context, count: int, kind: str) -> Iterator[np.ndarray]:
    if kind == REAL:
        return spread_about(real_descriptors(context)[0][HELD_OUT:], count)
    return (clustered(min(BLOCK, count - first), 1 + first)[0] for first in range(0, count, BLOCK))


def queries(context: Context, kind: str) -> np.ndarray:
    return real_descriptors(context)[0][:HELD_OUT] if kind == REAL else clustered(HELD_OUT, 0)[0]


def write_vectors(context: Context, count: int, kind: str, stream: IO[bytes]) -> None:
    shape = (count, queries(context, kind).shape[1])
    np.lib.format.write_array_header_1_0(stream, {"descr": "<f4", "fortran_order": False, "shape": shape})
    for block in blocks(context, count, kind):
        stream.write(block.data)


def vector_file(context: Context, count: int, kind: str) -> Path:
    def write(path: Path) -> None:
        with path.open("wb") as stream:
            write_vectors(context, count, kind, stream)

    return made_once(context.work / f"{count} in {kind}.npy", write)


def index_file(context: Context, count: int, kind: str = CLUSTERED) -> Path:
    """Its entries are named /entries/ROW. The clusters get an untrained model of the starter's preset."""
    width = f"descriptor.width={WIDTH - FINGERPRINT}"
    model = "starter" if kind == REAL else command.untrained(context, "starter", "--set", width)

    def fill(path: Path) -> None:
        words = [context.fill_index, model, "/dev/stdin", path]
        with subprocess.Popen(words, stdin=subprocess.PIPE) as filler:
            assert filler.stdin
            write_vectors(context, count, kind, filler.stdin)
        if filler.returncode:
            raise subprocess.CalledProcessError(filler.returncode, words)

    return made_once(context.work / f"{count} in {kind}.index", fill)
