"""Reading each format, small and large, and indexing a huge STL."""

import math
import struct
from collections.abc import Iterator
from functools import partial
from pathlib import Path

import numpy as np

import command
from context import Context, made_once
from harness import Sample, Variant
from shape_files import CLOUD_WRITERS, MESH_WRITERS, Mesh, as_bytes

SMALL = 1000
# For each of --entries: the large files' triangles, the faces of the large CAD files, and the huge STL's.
LARGE, LARGE_CAD, HUGE = 1, 0.01, 20


def bumpy_ring(rows: np.ndarray, side: int) -> np.ndarray:
    """Points [row][column][3] of a surface that closes after `side` rows and columns."""
    u, v = np.meshgrid(
        rows % side * (2 * np.pi / side), np.arange(side + 1) % side * (2 * np.pi / side), indexing="ij"
    )
    tube = 0.35 + 0.15 * np.cos(u) + 0.08 * np.sin(2 * u + 1) + 0.02 * np.sin(9 * u) * np.cos(7 * v)
    reach = 1 + tube * np.cos(v)
    return np.stack(
        [1.5 * reach * np.cos(u), reach * np.sin(u), tube * np.sin(v) + 0.2 * np.cos(u - 1) ** 3], -1
    )


def split_squares(grid: np.ndarray) -> np.ndarray:
    a, b, c, d = grid[:-1, :-1], grid[1:, :-1], grid[1:, 1:], grid[:-1, 1:]
    return np.stack([a, b, c, a, c, d], 2).reshape(-1, 3, *grid.shape[2:])


def side_for(triangles: int) -> int:
    return math.ceil(math.sqrt(triangles / 2))


def write_format(name: str, count: int, path: Path) -> None:
    side = side_for(count if name in MESH_WRITERS else 2 * count)
    points = bumpy_ring(np.arange(side + 1), side).reshape(-1, 3).tolist()
    if name in CLOUD_WRITERS:
        path.write_bytes(as_bytes(CLOUD_WRITERS[name](points)))
        return
    faces = split_squares(np.arange(len(points)).reshape(side + 1, side + 1)).tolist()
    path.write_bytes(as_bytes(MESH_WRITERS[name](Mesh(points, faces))))


def write_huge_stl(triangles: int, path: Path) -> None:
    side = side_for(triangles)
    with path.open("wb") as file:
        file.write(struct.pack("<80xI", 2 * side * side))
        for row in range(0, side, 64):
            corners = split_squares(bumpy_ring(np.arange(row, min(row + 64, side) + 1), side))
            records = np.zeros(
                len(corners), [("normal", "<f4", 3), ("corners", "<f4", (3, 3)), ("spare", "<u2")]
            )
            records["corners"] = corners
            records.tofile(file)


def read(context: Context, path: Path) -> Sample:
    return command.run(context, "info", path)[0]


def index(context: Context, path: Path) -> Sample:
    output = context.work / "huge.index"
    output.unlink(missing_ok=True)
    return command.run(context, "index", path, "-o", output)[0]


def formats(context: Context, _precision: str) -> Iterator[Variant]:
    for name in (*MESH_WRITERS, *CLOUD_WRITERS):
        large = int(context.entries * (LARGE_CAD if name.endswith(("step", "iges")) else LARGE))
        for count in (SMALL // 10 if large < context.entries else SMALL, max(large, SMALL)):
            path = made_once(
                context.cache / "formats" / f"{count}-{name}", partial(write_format, name, count)
            )
            job = f"{name}, {count:,} {'faces' if name in MESH_WRITERS else 'points'}"
            yield Variant((job,), f"info, {path.stat().st_size / 1e6:.2f} MB", partial(read, context, path))
    count = HUGE * context.entries
    path = made_once(context.work / "huge.stl", partial(write_huge_stl, count))
    setting = f"index, {path.stat().st_size / 1e6:.0f} MB"
    yield Variant((f"binary.stl, {count:,} faces",), setting, partial(index, context, path))
