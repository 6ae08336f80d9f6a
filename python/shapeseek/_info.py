"""What a file holds."""

import os
from dataclasses import dataclass
from typing import Unpack

from ._binding import ffi, lib
from ._calls import AXES, Caller, Options, Path, c_path, output, rows_of, text_from
from ._errors import check as check_status
from ._index import Index, IndexInfo
from ._model import Model, ModelInfo
from ._results import Triple


@dataclass(slots=True)
class Part:
    name: str | None
    count: int
    extent: Triple


@dataclass(slots=True)
class ShapeInfo:
    """Measures are in the file's own units and axes."""

    path: str
    kind: str
    """Either "mesh" or "cloud"."""
    area: float
    triangles: int
    points: int
    extent: Triple
    up: str | None
    unit_mm: float | None
    volume: float | None
    parts: list[Part]


@dataclass(slots=True)
class ImageInfo:
    path: str
    extent: tuple[int, int]
    kind: str = "image"


def shape_info(path: str, caller: Caller) -> ShapeInfo:
    shape, parts = ffi.new("ssk_shape_info *"), output("ssk_parts")
    caller.run(lambda: lib.ssk_inspect_parts(c_path(path), shape, parts))
    return ShapeInfo(
        path=os.path.abspath(path),
        kind="mesh" if shape.triangles else "cloud",
        area=shape.area,
        triangles=shape.triangles,
        points=shape.points,
        extent=tuple(shape.extent),
        up=next((name for name, axis in AXES.items() if shape.has_up and axis == shape.up), None),
        unit_mm=1000 * shape.metres or None,
        volume=parts.volume or None,
        parts=[
            Part(text_from(part.name) or None, part.count, tuple(part.extent))
            for part in rows_of(parts.parts, parts.count)
        ],
    )


def info(
    path: Path, *, check: bool = False, **options: Unpack[Options]
) -> ShapeInfo | ImageInfo | ModelInfo | IndexInfo:
    """As `shapeseek info`. `check` verifies all that an index stores."""
    path, kind, size = os.fsdecode(path), ffi.new("ssk_file_kind *"), ffi.new("int[2]")
    check_status(lib.ssk_identify(c_path(path), kind))
    if check or kind[0] == lib.SSK_FILE_INDEX:
        return Index(path, **options).info(check=check)
    if kind[0] == lib.SSK_FILE_MODEL:
        return Model(path, **options).info()
    if not lib.ssk_is_image(c_path(path)):
        return shape_info(path, Caller(options))
    check_status(lib.ssk_inspect_image(c_path(path), size, size + 1))
    return ImageInfo(os.path.abspath(path), tuple(size))
