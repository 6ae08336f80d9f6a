"""How well `shapeseek compare` measures changes that are planted in real parts.

usage: compare.py PROGRAM FOLDER [COUNT]

Takes COUNT of FOLDER's binary STL files, and changes each in one way. The changed part is turned and moved at
random. The true deviation is measured with libigl, in the pose in which the change was made.
"""

import json
import subprocess
import sys
import tempfile
from collections import defaultdict
from collections.abc import Callable
from pathlib import Path

import numpy as np
import trimesh
from scipy.sparse import coo_matrix
from scipy.sparse.csgraph import connected_components

import planted
from comparing import Surface, farthest

Change = Callable[[trimesh.Trimesh], trimesh.Trimesh | None]
random = np.random.default_rng(0)


def with_moved(part: trimesh.Trimesh, faces: np.ndarray, way: np.ndarray) -> trimesh.Trimesh:
    vertices = np.array(part.vertices)
    vertices[np.unique(part.faces[faces])] += way
    return trimesh.Trimesh(vertices, part.faces, process=False)


def moved_hole(part: trimesh.Trimesh) -> trimesh.Trimesh | None:
    """A hole is a small smooth patch whose normals lie all round one axis."""
    smooth = part.face_adjacency[part.face_adjacency_angles < 0.5]
    links = coo_matrix((np.ones(len(smooth)), smooth.T), shape=(len(part.faces),) * 2)
    count, patches = connected_components(links, directed=False)
    for patch in random.permutation(count):
        faces = np.flatnonzero(patches == patch)
        normals, areas = part.face_normals[faces], part.area_faces[faces]
        spreads, axes = np.linalg.eigh(normals.T * areas @ normals / max(areas.sum(), 1e-9))
        if spreads[0] < 1e-3 and spreads[1] > 0.45 and 5 < areas.sum() < 0.05 * part.area:
            return with_moved(part, faces, random.uniform(0.2, 1) * axes[:, 1])
    return None


def moved_face(part: trimesh.Trimesh) -> trimesh.Trimesh | None:
    small = np.flatnonzero((part.facets_area > 5) & (part.facets_area < 0.03 * part.area))
    if not len(small):
        return None
    face = random.choice(small)
    return with_moved(part, part.facets[face], random.uniform(0.2, 1) * part.facets_normal[face])


def lengthened(part: trimesh.Trimesh) -> trimesh.Trimesh:
    """The last fifth of the area along the longest side moves out by up to a fifth of that side."""
    axis, vertices = part.extents.argmax(), np.array(part.vertices)
    cut = np.quantile(part.sample(2000, seed=0)[:, axis], 0.8)
    vertices[vertices[:, axis] >= cut - 1e-3, axis] += random.uniform(0.03, 0.2) * part.extents[axis]
    return trimesh.Trimesh(vertices, part.faces, process=False)


def embossed(part: trimesh.Trimesh) -> trimesh.Trimesh | None:
    """Three studs, which stand for letters, on the largest flat face."""
    if not len(part.facets):
        return None
    face = part.facets_area.argmax()
    normal, height = part.facets_normal[face], random.uniform(0.3, 0.8)
    studs = [
        trimesh.creation.cylinder(0.8, segment=(foot, foot + height * normal))
        for foot in part.submesh([part.facets[face]])[0].sample(3, seed=0)
    ]
    return trimesh.util.concatenate([part, *studs])


# A name, a change, and whether the changed part is mirrored too.
CHANGES: tuple[tuple[str, Change, bool], ...] = (
    ("a moved hole", moved_hole, False),
    ("a moved face", moved_face, False),
    ("a longer size", lengthened, False),
    ("a mirror image with embossed marks", embossed, True),
)


def true_deviation(part: trimesh.Trimesh, changed: trimesh.Trimesh) -> float:
    """Any point may be the farthest, so those of the triangles that changed are sampled densely."""
    deviations = []
    for source, target in (part, changed), (changed, part):
        same = {triangle.tobytes() for triangle in np.array(target.triangles)}
        faces = [i for i, triangle in enumerate(np.array(source.triangles)) if triangle.tobytes() not in same]
        if faces:
            deviations.append(farthest(Surface(source.submesh([faces])[0]), Surface(target), np.eye(4)))
    return max(deviations)


def main(program: str, folder: str, count: str = "100") -> None:
    paths = sorted(path for path in Path(folder).rglob("*.stl") if path.stat().st_size < 1_500_000)
    errors: dict[str, list[float]] = defaultdict(list)
    variants: dict[str, int] = defaultdict(int)
    for number, place in enumerate(random.permutation(len(paths))[: int(count)]):
        part, (kind, change, mirrors) = trimesh.load_mesh(paths[place]), CHANGES[number % len(CHANGES)]
        changed = change(part)
        if changed is None:
            continue
        wanted = true_deviation(part, changed)
        mesh = planted.moved(planted.turned(np.array(changed.triangles) * (-1 if mirrors else 1)))
        with tempfile.TemporaryDirectory() as work:
            other = planted.write(mesh, Path(work, "changed.stl"))
            found = json.loads(subprocess.check_output([program, "compare", paths[place], other, "--json"]))
        errors[kind].append(abs(found["deviation"]["max"] / wanted - 1))
        variants[kind] += found["relation"] == "variant"
        if errors[kind][-1] > 0.02 or found["relation"] != "variant":
            del found["pose"]
            print(f"{number}: {kind}: {wanted:.3f} mm, but {found}: {paths[place]}", file=sys.stderr)
    for kind, shares in errors.items():
        close, exact = (sum(share <= most for share in shares) for most in (0.1, 0.02))
        print(f"{kind}: of {len(shares)}, {close} within 10%, {exact} within 2%, {variants[kind]} variants")


if __name__ == "__main__":
    if len(sys.argv) not in (3, 4):
        sys.exit(__doc__)
    main(*sys.argv[1:])
