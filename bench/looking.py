"""Shapes, their views and SigLIP's vectors, from the build tree's bench/looks and tests/siglip/describe."""

import json
import subprocess
import tempfile
from collections.abc import Iterable, Iterator, Sequence
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray
from PIL import Image
from scipy.spatial.transform import Rotation

Array = NDArray[Any]
Posed = tuple[Array, object]  # a matrix, and a path or "#FAMILY SEED"

AXES = ("axes", "f4", (3, 3))
PICTURE = np.dtype([AXES, ("grey", "u1", (224, 224))])
RECORDS = {
    "stances": np.dtype([AXES, ("cues", "f4", 384)]),
    "views": PICTURE,
    "plain": PICTURE,
    "mesh": np.dtype([AXES]),
}


def random_turn(random: np.random.Generator) -> Array:
    return Rotation.from_quat(random.normal(size=4)).as_matrix()


def records(build: Path, job: str, shapes: Iterable[Posed]) -> Iterator[Array]:
    """One array for each shape, which is empty if it cannot be read."""
    with tempfile.TemporaryFile("w+") as lines:
        lines.writelines(f"{' '.join(map(str, matrix.flat))} {source}\n" for matrix, source in shapes)
        lines.seek(0)
        with subprocess.Popen([build / "bench/looks", job], stdin=lines, stdout=subprocess.PIPE) as helper:
            assert helper.stdout
            while count := helper.stdout.read(4):
                size = int.from_bytes(count, "little") * RECORDS[job].itemsize
                yield np.frombuffer(helper.stdout.read(size), RECORDS[job])
    if helper.returncode:
        raise RuntimeError(f"bench/looks {job} failed")


def describe(build: Path, kind: str, lines: Iterable[object], precision: str, threads: int) -> Array:
    command = [str(build / "tests/siglip/describe"), kind, precision, str(threads)]
    output = subprocess.check_output(command, input="".join(f"{line}\n" for line in lines), text=True)
    return np.array([json.loads(line) for line in output.splitlines()], "f4")


def describe_texts(build: Path, texts: Sequence[str], threads: int) -> Array:
    return describe(build, "texts", map(json.dumps, texts), "f32", threads)


def describe_views(build: Path, views: Iterable[Array], precision: str, threads: int) -> Array:
    with tempfile.TemporaryDirectory() as folder:
        paths = []
        for number, grey in enumerate(views):
            paths.append(f"{folder}/{number}.png")
            Image.fromarray(grey).save(paths[-1], compress_level=1)
        return describe(build, "views", paths, precision, threads)
