"""Times the Python package beside a C program that does the same, and prints a table.

Each round is a fresh process on either side, with all threads, and a time is the best round's.
"""

import argparse
import os
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable, Sequence
from pathlib import Path
from typing import Any

import numpy as np

HERE = Path(__file__).resolve().parent
JOBS = ("embed files", "embed arrays", "search by vectors", "search by arrays")
VECTOR_QUERIES, MESH_QUERIES, WARMING, CLUSTERS = 1000, 100, 20, 1000  # binding.c has two of these


def read_off(path: str) -> tuple[np.ndarray, np.ndarray]:
    _, count, _, _, *words = Path(path).read_text().split()
    numbers = np.array(words, np.float64)
    vertices, faces = np.split(numbers, [3 * int(count)])
    return vertices.reshape(-1, 3), faces.reshape(-1, 4)[:, 1:].astype(np.int64)


def prepare(build: Path, folder: Path, mesh_count: int, entries: int) -> None:
    import shapeseek

    shapeseek.generate(folder / "shapes", mesh_count)
    model = shapeseek.Model()
    paths, width = model.files(folder / "shapes"), model.info().descriptor
    (folder / "paths").write_bytes(b"".join(os.fsencode(path) + b"\0" for path in paths))
    with (folder / "meshes").open("wb") as file:
        for mesh in map(read_off, paths):
            file.writelines(array.tobytes() for array in (np.array([*map(len, mesh)]), *mesh))

    random = np.random.default_rng(0)
    count = entries + VECTOR_QUERIES
    rows = random.standard_normal((CLUSTERS, width), np.float32)[random.integers(CLUSTERS, size=count)]
    rows += 0.5 * random.standard_normal(rows.shape, np.float32)
    rows /= np.linalg.norm(rows, axis=1, keepdims=True)
    np.save(folder / "vectors.npy", rows[:entries])
    rows[entries:].tofile(folder / "queries")
    subprocess.run(
        [build / "bench/fill-index", "starter", folder / "vectors.npy", folder / "index"], check=True
    )
    flags = [f"-I{HERE.parent}/src", f"-L{build}/.libs", f"-Wl,-rpath,{build}/.libs", "-lshapeseek"]
    subprocess.run(
        [os.environ.get("CC", "cc"), "-O2", HERE / "binding.c", "-o", folder / "c", *flags], check=True
    )


def load_meshes(path: Path) -> list[tuple[np.ndarray, np.ndarray]]:
    meshes = []
    with path.open("rb") as file:
        while len(sizes := np.fromfile(file, np.int64, 2)):
            vertices = np.fromfile(file, np.float64, 3 * sizes[0]).reshape(-1, 3)
            meshes.append((vertices, np.fromfile(file, np.int64, 3 * sizes[1]).reshape(-1, 3)))
    return meshes


def time_python(job: str, folder: Path) -> float:
    import shapeseek

    index = shapeseek.Index(folder / "index")
    inputs: Sequence[Any]
    if "files" in job:
        inputs = os.fsdecode((folder / "paths").read_bytes()).split("\0")[:-1]
    elif "vectors" in job:
        inputs = list(np.fromfile(folder / "queries", np.float32).reshape(VECTOR_QUERIES, -1))
    else:
        inputs = load_meshes(folder / "meshes")[: MESH_QUERIES if "search" in job else None]

    def search(queries: Sequence[Any]) -> None:
        for query in queries:
            index.search(query)

    work: Callable[[Sequence[Any]], object] = index.model.embed if "embed" in job else search
    work(inputs[:WARMING])
    start = time.perf_counter()
    work(inputs)
    return time.perf_counter() - start


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("build", type=lambda text: Path(text).resolve(), help="a build folder")
    parser.add_argument("--meshes", type=int, default=1000)
    parser.add_argument("--entries", type=int, default=100_000)
    parser.add_argument("--rounds", type=int, default=5)
    parser.add_argument("--one", nargs=2, help=argparse.SUPPRESS)
    arguments = parser.parse_args()
    sys.path.insert(0, str(arguments.build / "site-packages"))
    if arguments.one:
        print(time_python(arguments.one[0], Path(arguments.one[1])))
        return
    counts = (arguments.meshes, arguments.meshes, VECTOR_QUERIES, min(MESH_QUERIES, arguments.meshes))
    with tempfile.TemporaryDirectory() as folder:
        prepare(arguments.build, Path(folder), arguments.meshes, arguments.entries)
        sides = ([f"{folder}/c"], [sys.executable, __file__, arguments.build, "--one"])
        print("| Job | C, ms each | Python, ms each | More |\n|---|---|---|---|")
        for job, count in zip(JOBS, counts, strict=True):
            rounds = [
                [float(subprocess.check_output([*side, job, folder])) for side in sides]
                for _ in range(arguments.rounds)
            ]
            c, python = 1e3 * np.min(rounds, axis=0) / count
            print(f"| {job} | {c:.3f} | {python:.3f} | {python / c - 1:.1%} |", flush=True)


if __name__ == "__main__":
    main()
