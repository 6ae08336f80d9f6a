"""Comparing, drawing and generating shapes."""

from dataclasses import dataclass
from typing import Unpack

import numpy as np
from numpy.typing import NDArray

from ._binding import ffi, lib
from ._calls import Caller, Held, Options, Path, bytes_from, c_path, output, whole
from ._errors import InvalidError
from ._inputs import Input, c_input
from ._model import Model, model_for
from ._results import Relation, pose_from, relation_from

THUMBNAIL_SIDE = 512


@dataclass(slots=True)
class Deviation:
    """Over both surfaces, in the first shape's millimetres."""

    max: float
    mean: float


@dataclass(slots=True, eq=False)
class Comparison:
    relation: Relation
    pose: NDArray[np.float64]
    """Takes the second shape's coordinates to the first's, scale included."""
    scale: float
    deviation: Deviation
    fit: float


def compare(a: Input, b: Input, *, tolerance: float | None = None, **options: Unpack[Options]) -> Comparison:
    """As `shapeseek compare`: lays `b` on `a`. Within `tolerance` millimetres they are the same."""
    held, caller, found = Held(), Caller(options), output("ssk_comparison")
    settings = held.new("ssk_compare_settings", tolerance=tolerance or 0)
    arguments = (c_input(held, a), c_input(held, b), settings, caller.options, found)
    caller.run(lambda: lib.ssk_compare_inputs(*arguments), held)
    deviation = Deviation(found.max_deviation, found.mean_deviation)
    return Comparison(relation_from(found.relation), pose_from(found.pose), found.scale, deviation, found.fit)


def render(
    path: Path, model: Model | Path | None = None, *, thumbnail: bool = False, **options: Unpack[Options]
) -> bytes:
    """As `shapeseek render`: a PNG file of the views that a model sees, or of one shaded picture."""
    if thumbnail and model is not None:
        raise InvalidError("a thumbnail needs no model")
    if model is not None:
        opened = model_for(model, options)
        return bytes_from(lib.ssk_render_views, opened._handle, c_path(path), ffi.NULL)
    caller = Caller(options)
    if thumbnail:
        return bytes_from(lib.ssk_render_thumbnail, c_path(path), THUMBNAIL_SIDE, caller.options)
    return bytes_from(lib.ssk_render_views, ffi.NULL, c_path(path), caller.options)


def generate(
    folder: Path, count: int = 400, *, families: int = 10, seed: int = 0, **options: Unpack[Options]
) -> None:
    """As `shapeseek generate`: writes labelled procedural meshes."""
    caller = Caller(options)
    sizes = (whole("count", count, 1), whole("families", families, 1), whole("seed", seed, 0, 2**63 - 1))
    caller.run(lambda: lib.ssk_generate(c_path(folder), *sizes, caller.options))
