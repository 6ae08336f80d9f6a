"""How often a changed copy of a mesh finds its original first.

usage: copies.py PROGRAM INDEX FOLDER [QUERIES]

INDEX holds FOLDER, whose meshes are OFF or OBJ files. A mesh that has a twin there is no query. Twins are
told without the model: at one size, their areas, spreads and quantiles of radii agree within about 1%.
"""

import json
import subprocess
import sys
import tempfile
from collections.abc import Callable
from pathlib import Path

import numpy as np

random = np.random.default_rng(0)


def read_triangles(path: Path) -> np.ndarray:
    """[triangle, corner, axis]"""
    rows = [line.split() for line in path.read_text().replace("OFF", "").splitlines() if line.strip()]
    if path.suffix == ".off":
        count = int(rows[0][0])
        vertices, faces = (
            rows[1 : 1 + count],
            [[*map(int, row[1 : 1 + int(row[0])])] for row in rows[1 + count :]],
        )
    else:
        vertices = [row[1:4] for row in rows if row[0] == "v"]
        faces = [[int(word.split("/")[0]) - 1 for word in row[1:]] for row in rows if row[0] == "f"]
    fans = [(face[0], face[i - 1], face[i]) for face in faces for i in range(2, len(face))]
    return np.array(vertices, float)[np.array(fans)]


def areas(mesh: np.ndarray) -> np.ndarray:
    return np.linalg.norm(np.cross(mesh[:, 1] - mesh[:, 0], mesh[:, 2] - mesh[:, 0]), axis=1) / 2


def sample(mesh: np.ndarray, count: int) -> np.ndarray:
    weights = areas(mesh)
    chosen = mesh[random.choice(len(mesh), count, p=weights / weights.sum())]
    return np.einsum("pc,pca->pa", random.dirichlet((1, 1, 1), count), chosen)


def signature(mesh: np.ndarray) -> np.ndarray:
    points = sample(mesh, 20_000)
    points -= points.mean(0)
    spreads = np.sqrt(np.linalg.eigvalsh(np.cov(points.T)).clip(0))
    size = np.linalg.norm(spreads)
    radii = np.quantile(np.linalg.norm(points, axis=1), np.linspace(0.1, 0.9, 5))
    return np.array([np.log(areas(mesh).sum() / size**2) / 2, *spreads / size, *radii / size / 2])


def moved(points: np.ndarray) -> np.ndarray:
    turn = np.linalg.qr(random.normal(size=(3, 3)))[0]
    size = np.ptp(points.reshape(-1, 3), axis=0).max()
    return (points @ (turn * np.linalg.det(turn)) / size + random.normal(size=3)) * 10 ** random.uniform(
        -2, 3
    )


def write_mesh(mesh: np.ndarray, path: Path) -> Path:
    """Cuts every triangle in two, and writes a binary STL."""
    share = random.uniform(0.2, 0.8, (len(mesh), 1))
    halves = np.stack([mesh, mesh])
    halves[0, :, 0] = halves[1, :, 1] = share * mesh[:, 0] + (1 - share) * mesh[:, 1]
    records = np.zeros(2 * len(mesh), [("normal", "3f4"), ("corners", "(3,3)f4"), ("extra", "u2")])
    records["corners"] = random.permutation(moved(halves.reshape(-1, 3, 3)))
    path.with_suffix(".stl").write_bytes(bytes(80) + len(records).to_bytes(4, "little") + records.tobytes())
    return path.with_suffix(".stl")


def write_cloud(points: np.ndarray, path: Path) -> Path:
    np.save(path.with_suffix(".npy"), moved(points))
    return path.with_suffix(".npy")


def scan(mesh: np.ndarray) -> np.ndarray:
    """The nearest point in each cell of a 100 x 100 camera, with noise of 0.5% of the shape's size."""
    points = moved(sample(mesh, 100_000))
    points = (points - points.min(0)) / np.ptp(points, axis=0).max()
    points = points[points[:, 2].argsort()]
    nearest = points[np.unique((points[:, :2] * 100).astype(int) @ (1, 101), return_index=True)[1]]
    return nearest + random.normal(0, 0.005, nearest.shape)


CHANGES: dict[str, Callable[[np.ndarray, Path], Path]] = {
    "turned, scaled and re-triangulated": write_mesh,
    "a turned cloud of 10,000 points": lambda mesh, path: write_cloud(sample(mesh, 10_000), path),
    "a turned cloud of 2,048 points": lambda mesh, path: write_cloud(sample(mesh, 2048), path),
    "a noisy one-sided scan": lambda mesh, path: write_cloud(scan(mesh), path),
}


def main(program: str, index: str, folder: str, count: str = "300") -> None:
    paths = sorted(path for path in Path(folder).resolve().rglob("*") if path.suffix in (".off", ".obj"))
    signatures = np.array([signature(read_triangles(path)) for path in paths])
    alone = [i for i, own in enumerate(signatures) if (np.abs(signatures - own).max(1) < 0.01).sum() == 1]
    originals = [paths[i] for i in random.permutation(alone)[: int(count)]]
    meshes = [read_triangles(path) for path in originals]
    print(f"{len(originals)} queries, from the {len(alone)} of {len(paths)} meshes that have no twin")
    for title, change in CHANGES.items():
        with tempfile.TemporaryDirectory() as work:
            queries = [str(change(mesh, Path(work, str(i)))) for i, mesh in enumerate(meshes)]
            lines = subprocess.check_output(
                [program, "search", index, *queries, "--json", "--quiet"], text=True
            )
        lists = [
            [Path(match["path"]) for match in json.loads(line)["results"]] for line in lines.splitlines()
        ]
        first, listed = (
            np.mean([path in found[:k] for path, found in zip(originals, lists, strict=True)])
            for k in (1, 10)
        )
        print(f"{title}: first in {first:.1%}, among the first ten in {listed:.1%}")


if __name__ == "__main__":
    if len(sys.argv) not in (4, 5):
        sys.exit(__doc__)
    main(*sys.argv[1:])
