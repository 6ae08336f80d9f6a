"""trimesh's own objects. Debian 12 lacks it, so scripts/check-python runs these."""

from pathlib import Path

import pytest
import trimesh
from conftest import CORNER, TETRAHEDRON

import shapeseek


@pytest.mark.parametrize("kind", ["stl", "ply", "obj", "glb"])
def test_a_loaded_file_finds_what_its_path_does(index: shapeseek.Index, tmp_path: Path, kind: str) -> None:
    """A glTF file loads as a scene, and is in metres."""
    path = tmp_path / f"corner.{kind}"
    trimesh.Trimesh(CORNER / (1000 if kind == "glb" else 1), TETRAHEDRON).export(path)
    by_path, by_mesh = (index.search(query, 2, same_size=True) for query in (path, trimesh.load(path)))
    assert [each.relation for each in by_mesh] == ["same", "same"]
    assert sorted(each.path for each in by_mesh) == sorted(each.path for each in by_path)
    assert shapeseek.compare(path, trimesh.load(path)).scale == 1


def test_a_cloud(starter: shapeseek.Model) -> None:
    points = trimesh.sample.sample_surface(trimesh.Trimesh(CORNER, TETRAHEDRON), 999, seed=0)[0]
    assert (starter.embed(trimesh.PointCloud(points)) == starter.embed(points)).all()
