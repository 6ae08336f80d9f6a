"""How often a real part is found despite strays, in plates and assemblies, and before its mirror image.

usage: parts.py PROGRAM WORKSHOP WORK [ROW...]

WORKSHOP is the `workshop` set. The rows are `strays`, `holders`, `plates`, `hands` and `assembly`; the
default is all. WORK keeps the index of WORKSHOP and the solids' measures between runs.

The truth does not come from Shapeseek. Files are read by trimesh, and STEP through cascadio, and cut into
connected solids. Two solids are the same part if their areas, volumes and principal spreads agree within
0.5%, and their hands do. ZIP archives are searched but not counted as holders.
"""

import json
import pickle
import re
import subprocess
import sys
import tempfile
from collections.abc import Callable, Iterator, Sequence
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
import trimesh

from copies import areas, sample
from planted import recut, size, turned, write

ORIGINALS, PLATES, PARTS_A_PLATE, CLOUD_POINTS = 120, 20, 6, 8000
PLACINGS, TOLERANCE = 10_000, 0.005
random = np.random.default_rng(0)

Result = dict[str, Any]


class Solid(NamedTuple):
    measures: np.ndarray  # logarithms of lengths
    hand: float  # changes sign in a mirror; near 0 for a part that has no hand

    def is_like(self, other: "Solid") -> bool:
        """The same part, or its mirror image."""
        return bool(np.abs(self.measures - other.measures).max() < TOLERANCE)

    def is_mirror_of(self, other: "Solid") -> bool:
        return self.is_like(other) and self.hand * other.hand < 0 and self.is_handed and other.is_handed

    def is_same(self, other: "Solid") -> bool:
        return self.is_like(other) and not self.is_mirror_of(other)

    @property
    def is_handed(self) -> bool:
        return abs(self.hand) > 0.005


def measure(mesh: np.ndarray) -> Solid:
    """A rule of four points integrates cubics over a triangle exactly."""
    rule = np.array([[1 / 3] * 3, [0.6, 0.2, 0.2], [0.2, 0.6, 0.2], [0.2, 0.2, 0.6]])
    area = areas(mesh)
    weights = np.outer(area / area.sum(), np.array([-27, 25, 25, 25]) / 48).ravel()
    points = (rule @ mesh).reshape(-1, 3)
    centre = weights @ points
    points -= centre
    variances, axes = np.linalg.eigh(points.T * weights @ points)
    spreads = np.sqrt(variances.clip(1e-12))
    x = points @ axes / spreads
    skews = weights @ (x * (x**2).sum(1, keepdims=True))
    moments = np.array([np.cbrt(skews.prod()), weights @ x.prod(1)]) * np.linalg.det(axes)
    volume = abs(np.linalg.det(mesh - centre).sum()) / 6 + 1e-12
    handed = np.abs(skews).min() > 0.005 and (spreads[1:] / spreads[:-1]).min() > 1.02
    lengths = np.array([area.sum() ** (1 / 2), volume ** (1 / 3), *spreads])
    return Solid(np.log(lengths), float(moments[0 if handed else 1]))


def read_meshes(path: Path) -> list[np.ndarray]:
    """[triangle, corner, axis] in millimetres, one for each placed object."""
    is_step = path.suffix.lower() in (".step", ".stp")
    options = {"tol_linear": 0.02, "tol_angular": 0.2} if is_step else {}
    return [
        np.array(mesh.triangles) * (1000 if is_step else 1)
        for mesh in trimesh.load_scene(path, **options).dump()
        if isinstance(mesh, trimesh.Trimesh)
    ]


def read_solids(path: Path) -> list[Solid]:
    solids = []
    for mesh in read_meshes(path):
        welded = trimesh.Trimesh(mesh.reshape(-1, 3), np.arange(3 * len(mesh)).reshape(-1, 3))
        labels = trimesh.graph.connected_component_labels(welded.edges, len(welded.vertices))
        labels = labels[welded.faces[:, 0]]
        solids += [measure(mesh[labels == label]) for label in np.flatnonzero(np.bincount(labels) >= 4)]
    return solids


def is_worth_reading(path: Path) -> bool:
    if path.suffix.lower() in (".step", ".stp"):
        text = path.read_bytes()
        return len(re.findall(rb"MANIFOLD_SOLID_BREP|BREP_WITH_VOIDS|NEXT_ASSEMBLY_USAGE", text)) > 1
    return path.suffix.lower() in (".stl", ".3mf")


def survey(workshop: Path, work: Path) -> dict[Path, list[Solid]]:
    kept = work / "solids.pickle"
    if not kept.exists():
        paths = filter(is_worth_reading, sorted(workshop.rglob("*")))
        kept.write_bytes(pickle.dumps({path: read_solids(path) for path in paths}))
    solids: dict[Path, list[Solid]] = pickle.loads(kept.read_bytes())
    return solids


def box(low: Sequence[float] | np.ndarray, sides: Sequence[float] | np.ndarray) -> np.ndarray:
    return (np.array(trimesh.creation.box().triangles) + 0.5) * np.array(sides) + np.array(low)


def bounds(mesh: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    points = mesh.reshape(-1, 3)
    return points.min(0), np.ptp(points, axis=0)


def cloud(mesh: np.ndarray, more: np.ndarray) -> np.ndarray:
    return random.permutation(np.concatenate([sample(mesh, CLOUD_POINTS), more]))


def away(mesh: np.ndarray, nearest: float, farthest: float) -> np.ndarray:
    """A point some sizes from the middle."""
    low, extent = bounds(mesh)
    direction = random.normal(size=3)
    return (
        low
        + extent / 2
        + direction / np.linalg.norm(direction) * random.uniform(nearest, farthest) * size(mesh)
    )


def with_floaters(mesh: np.ndarray) -> np.ndarray:
    low, extent = bounds(mesh)
    reach = random.uniform(1, 5) * size(mesh)
    return cloud(mesh, low + extent / 2 + random.uniform(-reach, reach, (CLOUD_POINTS // 100, 3)))


def with_ground(mesh: np.ndarray) -> np.ndarray:
    """A sheet or a thin slab, from one and a half to thirty times as wide."""
    low, extent = bounds(mesh)
    side = size(mesh) * np.exp(random.uniform(np.log(1.5), np.log(30)))
    thickness = random.choice((0, 0.005)) * side
    slab = box(low + extent * (0.5, 0.5, 0) - (side / 2, side / 2, thickness), (side, side, thickness or 1))
    return np.concatenate([mesh, slab if thickness else slab[slab[..., 2].max(1) <= low[2]]])


def with_copy(mesh: np.ndarray) -> np.ndarray:
    return np.concatenate([mesh, mesh + (bounds(mesh)[1][0] + random.uniform(1, 20), 0, 0)])


def with_supports(mesh: np.ndarray) -> np.ndarray:
    """Tilted, 5 mm over a raft, with a tipped pillar under the lowest point in each grid cell."""
    mesh = mesh @ trimesh.transformations.euler_matrix(*random.uniform(-0.6, 0.6, 3))[:3, :3]
    low, extent = bounds(mesh)
    points = sample(mesh, 20_000)
    points = points[points[:, 2].argsort()]
    pitch = np.sqrt(extent[0] * extent[1] / random.uniform(30, 150))
    cells = ((points[:, :2] - low[:2]) // pitch).astype(int) @ (1, 1000)
    radius, floor = min(0.5, pitch / 6), low[2] - 5
    pillar = np.array(trimesh.creation.cylinder(1, 1, sections=8).triangles) + (0, 0, 0.5)
    tip = np.array(trimesh.creation.cone(1, 1, sections=8).triangles)
    pieces = [mesh, box((low[0] - 2, low[1] - 2, floor - 1), (extent[0] + 4, extent[1] + 4, 1))]
    for x, y, z in points[np.unique(cells, return_index=True)[1]]:
        pieces.append(pillar * (radius, radius, z - 1.5 - floor + 0.1) + (x, y, floor - 0.1))
        pieces.append(tip * (radius, radius, 1.8) + (x, y, z - 1.5))
    return np.concatenate(pieces)


STRAYS: dict[str, Callable[[np.ndarray], np.ndarray]] = {
    "nothing, as a cloud": lambda mesh: cloud(mesh, np.zeros((0, 3))),
    "one outlier among 8,000 points": lambda mesh: cloud(mesh, away(mesh, 1.5, 10)[None]),
    "1% floaters": with_floaters,
    "missed rays written as 0 0 0": lambda mesh: cloud(mesh + away(mesh, 0, 10), np.zeros((2000, 3))),
    "a distant speck": lambda mesh: np.concatenate([mesh, box(away(mesh, 2, 50), [size(mesh) / 200] * 3)]),
    "a ground plane": with_ground,
    "a second copy beside it": with_copy,
    "resin supports and a raft": with_supports,
}


def save(shape: np.ndarray, path: Path) -> Path:
    if shape.ndim == 3:
        return write(shape, path.with_suffix(".stl"))
    np.save(path.with_suffix(".npy"), shape)
    return path.with_suffix(".npy")


def laid_out(meshes: Sequence[np.ndarray]) -> np.ndarray:
    """Each turned about Z, in rows of three that are 2 mm apart."""
    placed, corner, depth = [], np.zeros(3), 0.0
    for number, mesh in enumerate(meshes):
        if number % 3 == 0:
            corner, depth = np.array((0, corner[1] + depth + 2, 0)), 0.0
        mesh = mesh @ trimesh.transformations.rotation_matrix(random.uniform(0, 7), (0, 0, 1))[:3, :3]
        low, extent = bounds(mesh)
        placed.append(mesh - low + corner)
        corner, depth = corner + (extent[0] + 2, 0, 0), max(depth, extent[1])
    return np.concatenate(placed)


def report(title: str, outcomes: Sequence[tuple[object, bool]]) -> None:
    for what, good in outcomes:
        if not good:
            print(f"missed: {title}: {what}", file=sys.stderr)
    found = sum(good for _, good in outcomes)
    print(f"{title}: {found} of {len(outcomes)}, {found / len(outcomes):.1%}", flush=True)


class Bench:
    def __init__(self, program: str, workshop: Path, work: Path) -> None:
        self.program, self.workshop, self.work = program, workshop, work
        self.solids = survey(workshop, work)
        self.parts: dict[Path, Solid] = {}  # files of one solid, no two of them the same part
        for path, solids in self.solids.items():
            if len(solids) == 1 and not any(solids[0].is_same(other) for other in self.parts.values()):
                self.parts[path] = solids[0]

    def index(self, paths: Sequence[Path], index: Path) -> Path:
        subprocess.run([self.program, "index", *paths, "-o", index, "--quiet"], check=True)
        return index

    def search(self, index: Path, queries: Sequence[Path], *options: str) -> list[list[Result]]:
        words = [self.program, "search", str(index), *map(str, queries), "--json", "--quiet", *options]
        return [json.loads(line)["results"] for line in subprocess.check_output(words).splitlines()]

    def originals(self) -> list[Path]:
        """In millimetres, and without mirror images of each other."""
        paths = [path for path, solid in self.parts.items() if solid.measures[0] > 0]
        chosen: list[Path] = []
        for number in np.random.default_rng(1).permutation(len(paths)):
            if not any(self.parts[paths[number]].is_like(self.parts[other]) for other in chosen):
                chosen.append(paths[number])
        return chosen[:ORIGINALS]

    def strays(self, scratch: Path) -> None:
        originals = self.originals()
        index = self.index(originals, scratch / "originals.index")
        meshes = [read_meshes(path)[0] for path in originals]
        for title, change in STRAYS.items():
            queries = [save(change(mesh), scratch / str(number)) for number, mesh in enumerate(meshes)]
            lists = zip(originals, self.search(index, queries, "-k", "1"), strict=True)
            report(f"with {title}, first", [(path, found[0]["path"] == str(path)) for path, found in lists])

    def held(self, index: Path, holders: dict[Path, list[Path]]) -> Iterator[tuple[str, bool]]:
        """A holder counts if it is a result that names a part, or is folded into a result as its copy."""
        for part, results in zip(holders, self.search(index, list(holders), "--fold"), strict=True):
            listed = {result["path"] for result in results if result["part"] is not None}
            listed.update(path for result in results for path in result["copies"])
            yield from ((f"{part} in {holder}", str(holder) in listed) for holder in holders[part])

    def holders(self, scratch: Path) -> None:
        several = {path: solids for path, solids in self.solids.items() if len(solids) > 1}
        holders = {
            part: [path for path, solids in several.items() if any(map(solid.is_same, solids))]
            for part, solid in self.parts.items()
        }
        index = self.index([self.workshop], self.work / "workshop.index")
        outcomes = list(self.held(index, {part: paths for part, paths in holders.items() if paths}))
        report("real plates and assemblies, among a part's first ten", outcomes)

    def plates(self, scratch: Path) -> None:
        originals, holders = self.originals(), dict[Path, list[Path]]()
        (scratch / "plates").mkdir()
        for number in range(PLATES):
            parts = originals[number * PARTS_A_PLATE :][:PARTS_A_PLATE]
            meshes = [read_meshes(path)[0] for path in (*parts, parts[0])]
            plate = save(laid_out(meshes), scratch / "plates" / str(number))
            holders |= {part: [plate] for part in parts}
        index = scratch / "plates.index"
        index.write_bytes(self.index([self.workshop], self.work / "workshop.index").read_bytes())
        self.index([self.workshop, scratch / "plates"], index)
        report("generated plates, among a part's first ten", list(self.held(index, holders)))

    def hands(self, scratch: Path) -> None:
        """Each query is turned and cut anew, so that it is not the indexed file itself."""
        pairs = [
            (path, other)
            for path, solid in self.parts.items()
            for other, mirror in self.parts.items()
            if solid.is_mirror_of(mirror)
        ]
        queries = [
            save(turned(recut(read_meshes(path)[0])), scratch / str(number))
            for number, (path, _) in enumerate(pairs)
        ]
        index = self.index(sorted({path for path, _ in pairs}), scratch / "hands.index")
        outcomes, named = [], []
        for (path, other), results in zip(pairs, self.search(index, queries), strict=True):
            relations = {Path(result["path"]): result["relation"] for result in results}
            outcomes.append((path, [found for found in relations if found in (path, other)][:1] == [path]))
            named.append((path, relations.get(path) == "same"))
        report("the right hand before its mirror image", outcomes)
        report("the right hand is called the same", named)

    def assembly(self, scratch: Path) -> None:
        """Rings of 128 triangles, in one STL file."""
        ring = np.array(trimesh.creation.annulus(1, 2, 1, sections=16).triangles)
        for kinds in (50, PLACINGS):
            rings = [
                ring * (1, 1, 1 + n % kinds / kinds * 9) + (n % 100 * 5, n // 100 * 5, 0)
                for n in range(PLACINGS)
            ]
            path = save(np.concatenate(rings), scratch / str(kinds))
            words = [self.program, "index", str(path), "-o", f"{path}.index", "--quiet"]
            seconds, peak = subprocess.run(
                ["time", "-f", "%U %M", *words], check=True, capture_output=True, text=True
            ).stderr.split()[-2:]
            print(f"{PLACINGS} placings of {kinds} parts: {seconds} s user, {int(peak) // 1024} MB at most")


def main(program: str, workshop: str, work: str, *rows: str) -> None:
    Path(work).mkdir(parents=True, exist_ok=True)
    bench = Bench(program, Path(workshop).resolve(), Path(work).resolve())
    for row in rows or ("strays", "holders", "plates", "hands", "assembly"):
        with tempfile.TemporaryDirectory(dir=bench.work) as scratch:
            getattr(bench, row)(Path(scratch))


if __name__ == "__main__":
    if len(sys.argv) < 4:
        sys.exit(__doc__)
    main(*sys.argv[1:])
