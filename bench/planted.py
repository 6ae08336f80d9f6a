"""Collections with planted copies and near misses, and how `shapeseek duplicates` does on them.

usage: planted.py score PROGRAM FOLDER WORK [COUNT]
       planted.py fill WORK ENTRIES FOLDER

`score` indexes the OFF and OBJ meshes of FOLDER with copies and near misses of COUNT of them, and leaves
those and the index in WORK. `fill` writes a collection of any size to WORK.
"""

import json
import subprocess
import sys
from collections import Counter
from collections.abc import Callable, Iterator
from pathlib import Path

import numpy as np

from copies import areas, read_triangles

Change = Callable[[np.ndarray], np.ndarray]  # of [triangle, corner, axis]
random = np.random.default_rng(0)


def size(mesh: np.ndarray) -> float:
    return float(np.ptp(mesh.reshape(-1, 3), axis=0).max())


def turned(mesh: np.ndarray) -> np.ndarray:
    turn = np.linalg.qr(random.normal(size=(3, 3)))[0]
    return mesh @ (turn * np.linalg.det(turn))


def moved(mesh: np.ndarray) -> np.ndarray:
    return mesh + random.uniform(1, 5, 3) * size(mesh)


def scaled(mesh: np.ndarray) -> np.ndarray:
    return mesh * 10 ** (random.choice((-1, 1)) * random.uniform(0.1, 2))


def recut(mesh: np.ndarray) -> np.ndarray:
    """Cuts half of the triangles in two, and shuffles them all."""
    whole, cut = np.array_split(random.permutation(mesh)[::-1], [len(mesh) // 2])
    share = random.uniform(0.2, 0.8, (len(cut), 1))
    halves = np.stack([cut, cut])
    halves[0, :, 0] = halves[1, :, 1] = share * cut[:, 0] + (1 - share) * cut[:, 1]
    return np.concatenate([whole, *halves])


def disguised(mesh: np.ndarray) -> np.ndarray:
    return scaled(moved(turned(recut(mesh))))


def rounded(mesh: np.ndarray) -> np.ndarray:
    """To four decimals at a size of 1, and far from the origin, as in a survey."""
    return turned(mesh / size(mesh)).round(4) + np.array((500_000, 5_400_000, 100))


def stretched(mesh: np.ndarray) -> np.ndarray:
    """By 5% along one principal axis, but not across a sheet, which that would leave as it is."""
    middles = (mesh + np.roll(mesh, 1, axis=1)).reshape(-1, 3) / 2
    variances, axes = np.linalg.eigh(np.cov(middles.T, aweights=areas(mesh).repeat(3), ddof=0))
    axis = axes[:, random.choice(np.flatnonzero(variances > 1e-5 * variances.sum()))]
    return mesh + 0.05 * (mesh @ axis)[..., None] * axis


def write(mesh: np.ndarray, path: Path) -> Path:
    """Binary STL, or PLY with doubles, or OBJ with six significant digits."""
    corners = np.arange(3 * len(mesh)).reshape(-1, 3)
    if path.suffix == ".stl":
        records = np.zeros(len(mesh), [("normal", "3f4"), ("corners", "(3,3)f4"), ("extra", "u2")])
        records["corners"] = mesh
        path.write_bytes(bytes(80) + len(mesh).to_bytes(4, "little") + records.tobytes())
    elif path.suffix == ".ply":
        faces = np.zeros(len(mesh), [("count", "u1"), ("corners", "3i4")])
        faces["count"], faces["corners"] = 3, corners
        header = (
            f"ply\nformat binary_little_endian 1.0\nelement vertex {corners.size}\n"
            + "".join(f"property double {axis}\n" for axis in "xyz")
            + f"element face {len(mesh)}\nproperty list uchar int vertex_indices\nend_header\n"
        )
        path.write_bytes(header.encode() + mesh.tobytes() + faces.tobytes())
    else:
        vertices = "v %g %g %g\n" * corners.size % tuple(mesh.ravel().tolist())
        path.write_text(vertices + "f %d %d %d\n" * len(mesh) % tuple((corners + 1).ravel().tolist()))
    return path


# A name, a change, a format, and the words besides "converted" that the copy should get.
COPIES: tuple[tuple[str, Change, str, set[str]], ...] = (
    ("converted", lambda mesh: mesh, ".stl", set()),
    ("turned", lambda mesh: turned(random.permutation(mesh)), ".obj", {"turned"}),
    ("moved", moved, ".stl", {"moved"}),
    ("scaled", scaled, ".ply", {"scaled"}),
    ("re-triangulated", recut, ".stl", {"re-triangulated"}),
    ("all at once", disguised, ".stl", {"turned", "moved", "scaled", "re-triangulated"}),
    ("rounded, in a survey", rounded, ".ply", {"turned", "moved", "scaled"}),
)


def meshes_of(folder: Path) -> list[Path]:
    return sorted(path for path in folder.resolve().rglob("*") if path.suffix in (".off", ".obj"))


def plant(originals: list[Path], folder: Path) -> Iterator[tuple[str, str, str]]:
    """Gives each original one kind of copy in turn, and a near miss. Yields the kind and both paths."""
    folder.mkdir(parents=True)
    for number, original in enumerate(originals):
        mesh, (kind, change, suffix, _) = read_triangles(original), COPIES[number % len(COPIES)]
        miss = disguised(stretched(mesh)) if number % 2 else stretched(mesh)
        yield kind, str(original), str(write(change(mesh), folder / f"{number}-copy{suffix}"))
        yield "near miss", str(original), str(write(miss, folder / f"{number}-miss.stl"))


def score(program: str, folder: str, work: str, count: str = "700") -> None:
    paths, planted = meshes_of(Path(folder)), Path(work).resolve() / "planted"
    plants = list(plant([paths[i] for i in random.permutation(len(paths))[: int(count)]], planted))
    index = f"{work}/planted.index"
    subprocess.run([program, "index", folder, planted, "-o", index, "--quiet"], check=True)
    found = json.loads(subprocess.check_output([program, "duplicates", index, "--json", "--quiet"]))
    first = {path: group[0] for group in found["groups"] for path in group}
    words = {
        path: set(relations) - {"converted"}
        for group, lists in zip(found["groups"], found["relations"], strict=True)
        for path, relations in zip(group, lists, strict=True)
    }
    wanted = {kind: expected for kind, _, _, expected in COPIES}
    total, grouped, paired, named = (Counter[str]() for _ in range(4))
    for kind, original, copy in plants:
        together = first.get(original, original) == first.get(copy, copy)
        total[kind] += 1
        grouped[kind] += together
        if together != (kind in wanted):
            print(f"wrong: {kind}: {original} {copy}", file=sys.stderr)
        elif together and first[copy] in (original, copy):
            paired[kind] += 1
            named[kind] += words[original] | words[copy] == wanted[kind]
    for kind in total:
        naming = f"; {named[kind]} of {paired[kind]} in the words expected" if paired[kind] else ""
        print(f"{kind}: {grouped[kind]} of {total[kind]} grouped{naming}")


def screw(length: float, head: float) -> np.ndarray:
    """A round shaft of radius 1 under a hexagonal head."""
    angles = np.arange(25) * np.pi / 12
    circle = np.stack([np.cos(angles), np.sin(angles), 0 * angles], 1)
    hexagon = head * circle / np.cos((angles % (np.pi / 3)) - np.pi / 6)[:, None]
    up = np.array((0, 0, 1))
    rings = np.stack([0 * circle, circle, circle, hexagon, hexagon, 0 * circle])
    rings += np.array((0, 0, length, length, length + 1.3, length + 1.3))[:, None, None] * up
    a, b, c, d = rings[:-1, :-1], rings[:-1, 1:], rings[1:, 1:], rings[1:, :-1]
    mesh = np.concatenate([np.stack([a, b, c], 2), np.stack([a, c, d], 2)]).reshape(-1, 3, 3)
    return mesh[areas(mesh) > 0]


def fill(work: Path, entries: int, folder: Path) -> None:
    """A tenth each are screws that are near twins, copies of one mesh, and copies of the others. The others
    are up to 200 of FOLDER's meshes of under 300 KB, each time with other proportions."""
    small = [path for path in meshes_of(folder) if path.stat().st_size < 300_000]
    meshes = [read_triangles(small[i]) for i in random.permutation(len(small))[:200]]
    popular = mesh = sorted(meshes, key=len)[len(meshes) // 2]
    for number in range(entries):
        if number % 10 == 0:
            mesh = screw(random.uniform(4, 30), random.uniform(1.5, 2))
        elif number % 10 == 1:
            mesh = moved(turned(popular))
        elif number % 10 == 9:
            mesh = disguised(mesh)
        else:
            mesh = meshes[random.integers(len(meshes))] @ (np.eye(3) + random.normal(0, 0.2, (3, 3)))
        path = Path(work, f"{number // 1000:03}", f"{number:06}.stl")
        path.parent.mkdir(parents=True, exist_ok=True)
        write(mesh, path)


if __name__ == "__main__":
    if sys.argv[1:2] == ["score"] and len(sys.argv) in (5, 6):
        score(*sys.argv[2:])
    elif sys.argv[1:2] == ["fill"] and len(sys.argv) == 5:
        fill(Path(sys.argv[2]), int(sys.argv[3]), Path(sys.argv[4]))
    else:
        sys.exit(__doc__)
