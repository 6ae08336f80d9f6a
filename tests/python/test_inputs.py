"""Data in memory gives what its file would."""

from collections.abc import Callable
from pathlib import Path
from types import SimpleNamespace
from typing import Any

import numpy as np
import pytest
from conftest import CORNER, TETRAHEDRON, assert_has, command
from numpy.testing import assert_array_equal
from PIL import Image

import shapeseek

PIXELS = np.random.default_rng(1).integers(256, size=(30, 41, 4), dtype=np.uint8)
CLOUD = np.random.default_rng(2).normal(size=(300, 6)).astype(np.float32)


def test_meshes(starter: shapeseek.Model, kit: Path) -> None:
    wanted = starter.embed(kit / "corner.off")
    forms = [
        (CORNER, TETRAHEDRON),
        (CORNER.astype(">f4"), TETRAHEDRON.astype(np.uint8)),
        (np.asfortranarray(CORNER), TETRAHEDRON.astype(float)),
        (CORNER.astype(np.int32), TETRAHEDRON.astype(np.int32)),
        (CORNER.tolist(), TETRAHEDRON.tolist()),
        SimpleNamespace(vertices=CORNER, faces=TETRAHEDRON, triangles=CORNER[TETRAHEDRON]),  # as trimesh's
        SimpleNamespace(vertices=CORNER, triangles=TETRAHEDRON),  # as Open3D's
        bytes(kit / "corner.off"),
    ]
    for form in forms:
        assert_array_equal(starter.embed(form), wanted)
    assert_array_equal(starter.embed(iter(forms)), [wanted] * len(forms))
    with pytest.raises(shapeseek.InvalidError, match="may be one mesh"):
        starter.embed([CORNER, TETRAHEDRON])
    assert starter.embed([]).shape == (0, len(wanted))


def test_clouds(starter: shapeseek.Model, index: shapeseek.Index, saved: Callable[..., Path]) -> None:
    path = saved("cloud.npy", CLOUD)
    assert_array_equal(starter.embed(CLOUD), starter.embed(path))
    assert_array_equal(starter.embed(np.stack([CLOUD, -CLOUD])), starter.embed([path, -CLOUD[:, :3]]))
    assert index.search(CLOUD) == index.search(SimpleNamespace(points=CLOUD)) == index.search(path)


@pytest.mark.parametrize("mode", ["RGB", "RGBA", "L", "LA", "P", "1"])
def test_photos(photo_model: shapeseek.Model, tmp_path: Path, mode: str) -> None:
    Image.fromarray(PIXELS).convert(mode).save(tmp_path / "photo.png")
    wanted = photo_model.embed(tmp_path / "photo.png")
    with Image.open(tmp_path / "photo.png") as picture:
        assert_array_equal(photo_model.embed(picture), wanted)
        if mode not in ("P", "1"):
            assert_array_equal(photo_model.embed(np.asarray(picture)), wanted)


def test_a_photo_is_made_upright(photo_model: shapeseek.Model, tmp_path: Path) -> None:
    tags = Image.Exif()
    tags[0x0112] = 6
    Image.fromarray(PIXELS[..., :3]).save(tmp_path / "photo.jpg", exif=tags)
    with Image.open(tmp_path / "photo.jpg") as picture:
        views = photo_model.sample(picture).views
        assert_array_equal(views, photo_model.sample(np.rot90(np.asarray(picture), -1)).views)
    assert np.abs(views.astype(int) - photo_model.sample(tmp_path / "photo.jpg").views).mean() < 8


def test_depth_images(index: shapeseek.Index, tmp_path: Path) -> None:
    y, x = np.mgrid[:60, :80]
    depths = np.where((x > 20) & (y > 10) & (x + y < 90), 400 + abs(x - 40) + y // 2, 0)
    Image.fromarray(depths.astype(np.uint16)).save(tmp_path / "depth.png")
    printed = command("search", index.path, tmp_path / "depth.png", "--camera", "300,300,40,30")
    assert printed["results"]
    with Image.open(tmp_path / "depth.png") as picture:
        for query in (depths, picture):
            assert_has(index.search(query, camera=(300, 300, 40, 30)), printed | {"query": None})
    assert_has(index.search(tmp_path / "depth.png", camera=(300, 300, 40, 30)), printed)


@pytest.mark.parametrize(
    ("query", "keywords", "cause"),
    [
        (None, {}, "a query needs"),
        ({"vertices": CORNER}, {}, "dict is no path"),
        (CLOUD.T, {}, r"shape \(6, 300\) is neither points"),
        ((CORNER, np.arange(4)[None]), {}, r"\(M, 3\)"),
        ((CORNER, CORNER + 0.5), {}, "whole numbers"),
        ((CORNER, TETRAHEDRON + 1), {}, "names vertex 4"),
        (np.ones((60, 80), np.uint16), {}, "with its camera"),
        (np.ones((60, 80)), {"camera": (1, 1, 0, 0)}, "whole millimetres"),
        (np.ones((60, 80), np.uint16), {"camera": (1, 1)}, "fx, fy, cx, cy"),
        (PIXELS, {}, "photo"),
        ("corner.off\0.stl", {}, "zero byte"),
        (CLOUD, {"k": -1}, "k is a whole number"),
    ],
)
def test_wrong_queries(index: shapeseek.Index, query: Any, keywords: dict, cause: str) -> None:
    with pytest.raises(ValueError, match=cause) as raised:
        index.search(query, **keywords)
    assert isinstance(raised.value, shapeseek.Error)


def test_a_failure_in_a_batch(starter: shapeseek.Model) -> None:
    batch = [CLOUD, "absent.stl", (CORNER, TETRAHEDRON + 1)]
    with pytest.raises(shapeseek.FileError, match="^absent.stl: No such file"):
        starter.embed(batch)
    with pytest.warns(shapeseek.SkippedWarning, match="and 1 more") as warned:
        rows = starter.embed(batch, skip=True)
    assert rows.any(axis=1).tolist() == [True, False, False]
    assert warned[0].message.messages[1].startswith("input 2: triangles[")  # type: ignore[union-attr]
