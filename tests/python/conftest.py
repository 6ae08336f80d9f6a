"""A small collection, its index, and the command to compare the package with."""

import json
import keyword
import os
import shutil
import subprocess
from collections.abc import Callable
from pathlib import Path
from typing import Any

import numpy as np
import pytest

import shapeseek

Mesh = tuple[np.ndarray, np.ndarray]
TETRAHEDRON = np.array([[0, 2, 1], [0, 1, 3], [1, 2, 3], [0, 3, 2]])
CORNER = np.array([[0, 0, 0], [50, 0, 0], [0, 20, 0], [0, 0, 35]], np.float64)
ODD_NAME = os.fsdecode(b"<img src=x>'\"\x1b\xff.off")


def write_off(path: Path, vertices: np.ndarray, triangles: np.ndarray) -> None:
    rows = [" ".join(map(repr, row)) for row in vertices.tolist()]
    rows += [f"3 {a} {b} {c}" for a, b, c in triangles]
    path.write_text("\n".join(["OFF", f"{len(vertices)} {len(triangles)} 0", *rows, ""]))


def read_off(path: Path) -> Mesh:
    lines = path.read_text().splitlines()[1:]
    count = int(lines[0].split()[0])
    return np.loadtxt(lines[1 : 1 + count]), np.loadtxt(lines[1 + count :], np.int64)[:, 1:]


def run(*words: object, status: int = 0) -> subprocess.CompletedProcess[str]:
    """The command, with none of the settings that a sanitized Python needs."""
    environment = {name: os.environ[name] for name in os.environ.keys() - {"ASAN_OPTIONS", "LD_PRELOAD"}}
    line = [os.environ["SHAPESEEK"], *map(str, words)]
    done = subprocess.run(line, capture_output=True, text=True, env=environment)
    assert done.returncode == status, done.stderr
    return done


def command(*words: object, status: int = 0) -> Any:
    return json.loads(run(*words, "--json", status=status).stdout.splitlines()[-1])


def assert_has(ours: Any, printed: Any) -> None:
    """Each key of the command's JSON is an attribute with the same value."""
    if isinstance(printed, dict):
        for key, value in printed.items():
            if isinstance(ours, dict):
                assert_has(ours[key], value)
            elif key == "results":
                assert_has(ours, value)
            else:
                assert_has(getattr(ours, f"{key}_" if keyword.iskeyword(key) else key), value)
    elif isinstance(printed, list):
        for mine, theirs in zip(ours, printed, strict=True):
            assert_has(mine, theirs)
    else:
        assert ours == (pytest.approx(printed, rel=1e-6, abs=1e-6) if isinstance(printed, float) else printed)


@pytest.fixture(scope="session")
def labelled(tmp_path_factory: pytest.TempPathFactory) -> Path:
    """Three classes of four, without a split."""
    folder = tmp_path_factory.mktemp("labelled")
    random = np.random.default_rng(0)
    for name, stretch in (("flat", (1, 2, 0.1)), ("long", (9, 1, 1)), ("stout", (1, 2, 1.3))):
        (folder / name).mkdir()
        for number in range(4):
            vertices = (CORNER + random.normal(0, 6, (4, 3))) * stretch
            write_off(folder / name / f"{name}_{number}.off", vertices, TETRAHEDRON)
    return folder


@pytest.fixture(scope="session")
def kit(tmp_path_factory: pytest.TempPathFactory, labelled: Path) -> Path:
    """A corner, its moved copy, its mirror image, a plate that holds it, and other shapes."""
    folder = tmp_path_factory.mktemp("kit")
    shutil.copytree(labelled / "long", folder / "long")
    write_off(folder / "corner.off", CORNER, TETRAHEDRON)
    write_off(folder / "moved.off", CORNER + 7, TETRAHEDRON)
    write_off(folder / "mirrored.off", CORNER * (-1, 1, 1), TETRAHEDRON[:, ::-1])
    other = CORNER * (0.5, 2, 0.4) + 100
    write_off(folder / "plate.off", np.vstack([CORNER, other]), np.vstack([TETRAHEDRON, TETRAHEDRON + 4]))
    return folder


@pytest.fixture(scope="session")
def index(tmp_path_factory: pytest.TempPathFactory, kit: Path) -> shapeseek.Index:
    made = shapeseek.Index(tmp_path_factory.mktemp("index") / "kit.index")
    made.update(kit)
    return made


@pytest.fixture(scope="session")
def starter() -> shapeseek.Model:
    return shapeseek.Model("starter")


@pytest.fixture(scope="session")
def photo_model() -> shapeseek.Model:
    return shapeseek.Model(Path(__file__).parent / "../engine/released/photos.model")


@pytest.fixture
def saved(tmp_path: Path) -> Callable[[str, Any], Path]:
    def save(name: str, array: Any) -> Path:
        np.save(tmp_path / name, array)
        return tmp_path / name

    return save
