"""How `shapeseek duplicates` does on real STEP and STL files, by distances that are measured without it.

usage: pairs.py FOLDER WORK [DUPLICATES.json]

Measures how far apart each STEP file of FOLDER and the STL files of the same name lie. Given the output of
`duplicates --json`, it also measures each group's members against its first, and scores the groups. The
distances are kept in WORK. It needs cadquery-ocp, libigl, scipy and trimesh.
"""

import hashlib
import io
import itertools
import json
import sys
import tempfile
import zipfile
from collections import defaultdict
from functools import cache
from pathlib import Path

import numpy as np
import trimesh
from OCP.BRepMesh import BRepMesh_IncrementalMesh
from OCP.STEPControl import STEPControl_Reader
from OCP.StlAPI import StlAPI_Writer
from scipy.spatial.transform import Rotation

from comparing import Surface, farthest

AGREED, CHANGED = 0.05, 0.2  # millimetres
STEP_SUFFIXES = (".step", ".stp")
QUARTER_TURNS = Rotation.create_group("O").as_matrix()


def content(path: Path) -> bytes:
    """Of a file, or of a member of ZIP archives."""
    if path.exists():
        return path.read_bytes()
    archive = next(part for part in path.parents if part.suffix.lower() == ".zip" and not part.is_dir())
    return zipfile.ZipFile(io.BytesIO(content(archive))).read(str(path.relative_to(archive)))


@cache
def digest(path: Path) -> str:
    return hashlib.sha1(content(path)).hexdigest()


def mesh_step(path: Path, target: Path) -> None:
    """To within 0.005 mm. The writer warns of any face that could not be meshed."""
    reader, writer = STEPControl_Reader(), StlAPI_Writer()
    with tempfile.NamedTemporaryFile(suffix=".step") as file:
        Path(file.name).write_bytes(content(path))
        reader.ReadFile(file.name)
    reader.TransferRoots()
    solid = reader.OneShape()
    BRepMesh_IncrementalMesh(solid, 0.005, False, 0.3, False)
    writer.ASCIIMode = False
    writer.Write(solid, str(target))


def load(path: Path, work: Path) -> trimesh.Trimesh:
    if path.suffix.lower() not in STEP_SUFFIXES:
        return trimesh.load(io.BytesIO(content(path)), path.suffix.lower()[1:], force="mesh")
    meshed = work / f"{digest(path)}.stl"
    if not meshed.exists():
        mesh_step(path, meshed)
    return trimesh.load(meshed, force="mesh")


def settle(a: Surface, points: np.ndarray, turn: np.ndarray, shift: np.ndarray) -> np.ndarray:
    """Point-to-plane ICP. Returns the 4 x 4 pose."""
    for _ in range(8):
        moved = points @ turn.T + shift
        distances, faces, places = a.nearest(moved)
        normals, weights = a.mesh.face_normals[faces], 1 / (distances + np.median(distances) + 1e-3)
        rows = np.hstack([np.cross(moved - a.centre, normals) / a.radius, normals]) * weights[:, None]
        step = np.linalg.lstsq(rows, ((places - moved) * normals).sum(1) * weights, rcond=1e-3)[0]
        spin = Rotation.from_rotvec(step[:3] / a.radius).as_matrix()
        turn, shift = spin @ turn, spin @ (shift - a.centre) + a.centre + step[3:]
    return np.block([[turn, shift[:, None]], [np.zeros(3), 1]])


def distance(first: trimesh.Trimesh, second: trimesh.Trimesh) -> float:
    """The Hausdorff distance in the best pose found, so never too little. Only a clear scale is undone."""
    a, b = Surface(first), Surface(second)
    if abs(np.log(a.radius / b.radius)) > 0.02:
        a, b = (a, b) if a.radius < b.radius else (b, a)
        a = Surface(a.mesh.copy().apply_scale(b.radius / a.radius))
    turns = [*QUARTER_TURNS, *(a.axes @ turn @ b.axes.T for turn in QUARTER_TURNS)]
    poses = [(np.eye(3), np.zeros(3)), *((turn, a.centre - turn @ b.centre) for turn in turns)]
    probes = np.vstack([b.samples[:60], b.vertices[:: len(b.vertices) // 60 + 1]])
    poses.sort(key=lambda pose: a.nearest(probes @ pose[0].T + pose[1])[0].mean())
    least = np.inf
    for turn, shift in poses[:6]:
        pose = settle(a, b.samples[:500], turn, shift)
        least = min(least, max(farthest(b, a, pose), farthest(a, b, np.linalg.inv(pose))))
        if least < AGREED:
            break
    return least


def measured(pair: tuple[Path, Path], work: Path) -> float:
    if digest(pair[0]) == digest(pair[1]):
        return 0
    note = work / "-".join(sorted(map(digest, pair)))
    if not note.exists():
        note.write_text(str(distance(*(load(path, work) for path in pair))))
    return float(note.read_text())


def same_named(folder: Path) -> list[tuple[Path, Path]]:
    files: dict[str, tuple[list[Path], list[Path]]] = defaultdict(lambda: ([], []))
    for path in sorted(folder.resolve().rglob("*")):
        if path.suffix.lower() in (*STEP_SUFFIXES, ".stl"):
            files[path.stem.lower()][path.suffix.lower() == ".stl"].append(path)
    return [pair for steps, stls in files.values() for pair in itertools.product(steps, stls)]


def main(folder: Path, work: Path, report: Path | None = None) -> None:
    work.mkdir(parents=True, exist_ok=True)
    pairs = {pair: measured(pair, work) for pair in same_named(folder)}
    agreed = [pair for pair, apart in pairs.items() if apart <= AGREED]
    print(f"{len(agreed)} of {len(pairs)} same-named pairs agree within {AGREED} mm")
    if not report:
        return
    groups = [[*map(Path, group)] for group in json.loads(report.read_text())["groups"]]
    first = {path: group[0] for group in groups for path in group}
    missed = [(a, b) for a, b in agreed if first.get(a, a) != first.get(b, b)]
    for a, b in missed:
        print(f"missed: {pairs[a, b]:.3f} mm: {a}\t{b}")
    print(f"{len(agreed) - len(missed)} of those are grouped")
    copies = {(head, path): measured((head, path), work) for path, head in first.items() if path != head}
    for (a, b), apart in copies.items():
        if apart > 2 * AGREED:
            holes = "" if all(load(path, work).is_watertight for path in (a, b)) else ", but a mesh has holes"
            print(f"grouped: {apart:.3f} mm{holes}: {a}\t{b}")
    wrong = sum(apart >= CHANGED for apart in copies.values())
    print(f"{wrong} of {len(copies)} copies lie {CHANGED} mm or more from their group's first")


if __name__ == "__main__":
    if len(sys.argv) not in (3, 4):
        sys.exit(__doc__)
    main(*map(Path, sys.argv[1:]))
