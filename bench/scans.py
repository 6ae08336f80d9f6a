"""How often a scan finds its model and its pose, and how fast.

usage: scans.py real PROGRAM INDEX SCANS [--open3d]
       scans.py tables PROGRAM INDEX FOLDER [QUERIES] [--noise] [--clouds]
       scans.py speed PROGRAM INDEX FOLDER

INDEX is made `--with scans`, and holds SCANS/models or FOLDER. PROGRAM lies in its build folder.

real     SCANS has queries/NAME_N_Source.ply, models/NAME.stl and poses/NAME_N.json (Denayer et al.).
tables   FOLDER's STL files of one part are each laid on a table before a simulated camera with all its flaws,
         or with --noise alone. The queries are depth images, or --clouds in any axes. A result counts if it
         is the file, or what a search for the mesh itself calls the same shape.
speed    Whole commands on two threads, for depth images of three things.

--open3d aligns the same first ten results with Open3D, in the order of their descriptors, and ranks them too.
"""

import json
import os
import subprocess
import sys
import tempfile
import time
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np
import trimesh
from PIL import Image
from scipy.spatial import KDTree
from scipy.spatial.transform import Rotation

CAMERA = "600,600,319.5,239.5"
Match = dict[str, Any]


@dataclass
class Query:
    path: Path
    model: Path
    pose: np.ndarray
    copies: set[tuple[str, object]]  # (path, part)

    def is_answer(self, match: Match) -> bool:
        return match["path"] == str(self.model) or (match["path"], match.get("part")) in self.copies


def moved(pose: np.ndarray, points: np.ndarray) -> np.ndarray:
    return points @ pose[:3, :3].T + pose[:3, 3]


def surface(path: Path, count: int) -> np.ndarray:
    return np.asarray(trimesh.sample.sample_surface(trimesh.load_mesh(path), count, seed=0)[0])


def pose_is_right(model: Path, truth: np.ndarray, found: np.ndarray) -> bool:
    """Within 10 degrees, and 5% in place and scale, of the truth or of a pose that looks the same."""
    points = surface(model, 60_000)
    centre = points.mean(0)
    error = np.linalg.inv(truth) @ found
    scale, shift = np.cbrt(np.linalg.det(error[:3, :3])), moved(error, centre) - centre
    points -= centre
    size = np.linalg.norm(np.ptp(points, axis=0))
    if abs(scale - 1) > 0.05 or np.linalg.norm(shift) > 0.05 * size:
        return False
    symmetry = turn = Rotation.from_matrix(error[:3, :3] / scale)
    if turn.magnitude() <= np.radians(10):
        return True
    tree, probes = KDTree(points), points[:1000]
    for _ in range(40):
        gaps, nearest = tree.query(symmetry.apply(probes))
        symmetry = Rotation.align_vectors(points[nearest], probes)[0]
    is_symmetry = np.quantile(gaps, 0.99) < 0.015 * size
    return bool(is_symmetry and (turn * symmetry.inv()).magnitude() <= np.radians(10))


def search(program: str, index: str, paths: list[Path], *options: str) -> list[Match]:
    if paths[0].suffix == ".png":
        options += ("--camera", CAMERA)
    words = [program, "search", index, *map(str, paths), "--json", "--quiet", *options]
    return [json.loads(line) for line in subprocess.check_output(words, text=True).splitlines()]


def report(title: str, queries: list[Query], lists: list[list[Match]]) -> None:
    pairs = list(zip(queries, lists, strict=True))
    first, listed = (
        np.mean([any(map(query.is_answer, found[:k])) for query, found in pairs]) for k in (1, 10)
    )
    poses = [
        pose_is_right(query.model, query.pose, np.array(found[0]["pose"]))
        for query, found in pairs
        if found and found[0]["path"] == str(query.model) and found[0].get("pose")
    ]
    print(
        f"{title}: first in {first:.1%} of {len(queries)}, among the first ten in {listed:.1%}; "
        f"the pose is right in {sum(poses)} of the {len(poses)} whose own file is first"
    )


def cpu_seconds() -> float:
    return sum(os.times()[:4])


def score(program: str, index: str, queries: list[Query]) -> None:
    paths = [query.path for query in queries]

    def results(*options: str) -> list[list[Match]]:
        start = cpu_seconds()
        answers = search(program, index, paths, "--pose", *options)
        print(f"{1000 * (cpu_seconds() - start) / len(paths):.0f} ms of CPU a query")
        return [[match for match in answer["results"] if not match.get("object")] for answer in answers]

    report("Shapeseek", queries, results())
    if "--open3d" not in sys.argv:
        return
    import peer_open3d

    lists = results("--no-rerank")
    by_fit = [sorted(found, key=lambda match: -(match.get("fit") or 0)) for found in lists]
    report("Shapeseek, ten candidates by their fit", queries, by_fit)
    timed = [peer_open3d.rank(read_points(path), found) for path, found in zip(paths, lists, strict=True)]
    print(f"{1000 * np.mean([seconds for _, seconds in timed]):.0f} ms of CPU a query")
    report("Open3D, the same ten", queries, [found for found, _ in timed])


def read_points(path: Path) -> np.ndarray:
    if path.suffix == ".npy":
        return np.load(path)
    if path.suffix != ".png":
        return np.asarray(trimesh.load(path).vertices)
    fx, fy, cx, cy = map(float, CAMERA.split(","))
    depth = np.array(Image.open(path))
    y, x = depth.nonzero()
    return np.stack([(x - cx) / fx, (y - cy) / fy, np.ones(len(x))], 1) * depth[y, x, None]


def real(program: str, index: str, folder: Path) -> None:
    queries = []
    for path in sorted(folder.glob("poses/*.json")):
        facts = json.loads(path.read_text())
        model = folder / "models" / f"{facts['name']}.stl"
        centred = np.diag([1 / facts["scale"]] * 3 + [1])
        centred[:3, 3] = -trimesh.load_mesh(model).centroid / facts["scale"]
        pose = np.reshape(facts["transformation"], (-1, 4, 4))[0] @ centred
        queries.append(Query(folder / "queries" / f"{path.stem}_Source.ply", model, pose, set()))
    score(program, index, queries)


def choose_parts(program: str, folder: Path, count: int) -> list[Path]:
    paths = sorted(path for path in folder.rglob("*") if path.suffix.lower() == ".stl")
    chosen: list[Path] = []
    for i in np.random.default_rng(0).permutation(len(paths)):
        done = subprocess.run([program, "info", paths[i], "--json"], capture_output=True, text=True)
        if done.returncode == 0 and not json.loads(done.stdout).get("parts"):
            chosen.append(paths[i])
        if len(chosen) == count:
            break
    return chosen


def simulate(program: str, work: str, things: int, models: list[Path]) -> list[np.ndarray]:
    words: list[str | Path] = [Path(program).parent / "tests/scan/simulate", work, str(things)]
    flaws = "noise" if "--noise" in sys.argv else "all"
    rows = subprocess.check_output([*words, flaws, *models], text=True).splitlines()
    return [np.array([*row.split(), 0, 0, 0, 1], float).reshape(4, 4) for row in rows]


def as_cloud(query: Query, seed: int) -> Query:
    turn = np.eye(4)
    turn[:3, :3], turn[:3, 3] = Rotation.random(random_state=seed).as_matrix() / 1000, (3, -1, 2)
    path = query.path.with_suffix(".npy")
    np.save(path, moved(turn, read_points(query.path)).astype("f4"))
    return Query(path, query.model, turn @ query.pose, query.copies)


def tables(program: str, index: str, folder: Path, count: str = "200") -> None:
    models = choose_parts(program, folder, int(count))
    copies = [
        {(match["path"], match.get("part")) for match in answer["results"] if match.get("relation") == "same"}
        for answer in search(program, index, models, "-k", "20")
    ]
    with tempfile.TemporaryDirectory() as work:
        known = zip(models, simulate(program, work, 1, models), copies, strict=True)
        queries = [Query(Path(work, f"{i}.png"), *facts) for i, facts in enumerate(known)]
        if "--clouds" in sys.argv:
            queries = [as_cloud(query, i) for i, query in enumerate(queries)]
        score(program, index, queries)


def speed(program: str, index: str, folder: Path) -> None:
    rows = []
    with tempfile.TemporaryDirectory() as work:
        simulate(program, work, 3, choose_parts(program, folder, 60))
        for path in sorted(Path(work).glob("*.png")):
            words = ["search", str(index), str(path), "--camera", CAMERA, "--pose", "--json", "--threads=2"]
            start = time.perf_counter()
            done = subprocess.run(
                ["time", "-f", "%U %S %M", program, *words], capture_output=True, check=True
            )
            user, system, peak = map(float, done.stderr.split()[-3:])
            rows.append((1000 * (time.perf_counter() - start), 1000 * (user + system), peak / 1000))
    for title, (wall, cpu, memory) in (("median", np.median(rows, 0)), ("most", np.max(rows, 0))):
        print(f"{title}: {wall:.0f} ms, {cpu:.0f} ms of CPU, {memory:.0f} MB")


if __name__ == "__main__":
    given = [word for word in sys.argv[1:] if not word.startswith("--")]
    tasks: dict[str, Any] = {"real": real, "tables": tables, "speed": speed}
    if len(given) < 4 or given[0] not in tasks:
        sys.exit(__doc__)
    tasks[given[0]](given[1], given[2], Path(given[3]).resolve(), *given[4:])
