"""Scoring a model, or descriptors, on labelled shapes."""

import math
import os
from collections.abc import Iterable
from types import SimpleNamespace
from typing import Unpack

import numpy as np
from numpy.typing import ArrayLike

from ._binding import ffi, lib
from ._calls import PATH_TYPES, Caller, CData, Held, Options, Path, output, rows_of, text_from, whole
from ._errors import InvalidError
from ._inputs import array_of
from ._model import Model, model_for


class Scores(SimpleNamespace):
    """These, and the protocol's other measures under the keys of `shapeseek eval --json`."""

    map: float
    nn: float
    ft: float
    st: float
    shapes: int
    queries: int
    classes: int
    classes_left_out: int
    protocol: str


def scores_from(report: CData) -> Scores:
    measures = {
        prefix + text_from(measure.key): value
        for measure in rows_of(report.measures, report.measure_count)
        for prefix, value in (
            ("" if math.isnan(measure.macro) else "micro_", measure.value),
            ("macro_", measure.macro),
            ("mean_", measure.mean),
        )
        if not math.isnan(value)
    }
    return Scores(
        **measures,
        shapes=report.shapes,
        queries=report.queries,
        classes=report.class_count,
        classes_left_out=report.classes_left_out,
        protocol=text_from(report.protocol),
        **({"list_length": report.list_length} if report.list_length else {}),
    )


def c_descriptors(held: Held, matrix: object, labels: object, paths: Iterable[Path] | None) -> CData:
    rows = np.ascontiguousarray(array_of(matrix), np.float32)
    if rows.ndim != 2:
        raise InvalidError(f"descriptors have the shape (N, D), not {rows.shape}")
    floats = held.keep(ffi.from_buffer("float[]", rows))
    given = held.new("ssk_descriptors", rows=floats, count=len(rows), width=rows.shape[1])
    if labels is not None:
        classes = np.asarray(labels).ravel()
        if classes.dtype.kind not in "iu":
            classes = np.unique(classes, return_inverse=True)[1]
        listed = given.labels = held.keep(
            ffi.from_buffer("int64_t[]", np.ascontiguousarray(classes, np.int64))
        )
    elif paths is not None:
        listed = given.paths = held.paths(paths)
    else:
        return given
    if len(listed) != len(rows):
        raise InvalidError(f"{len(rows)} descriptors have {len(listed)} labels or paths")
    return given


def eval(
    model: Model | Path | ArrayLike,
    data: Path | ArrayLike,
    *,
    paths: Iterable[Path] | None = None,
    photos: Path | None = None,
    protocol: str | None = None,
    lists: Path | None = None,
    rerank: bool = False,
    turn: bool = False,
    seed: int = 0,
    **options: Unpack[Options],
) -> Scores:
    """As `shapeseek eval`: scores a model, a .npy file of descriptors, or an array of them.

    For an array, `data` is a label for each row; or it is a data set, and `paths` names each row's file.
    """
    held, report = Held(), output("ssk_report")
    is_labelled, is_array = not isinstance(data, PATH_TYPES), not isinstance(model, (Model, *PATH_TYPES))
    if (is_labelled or paths is not None) and not is_array:
        raise InvalidError("labels and paths go with an array of descriptors")
    evaluation = held.new(
        "ssk_evaluation",
        data=held.path(data if isinstance(data, PATH_TYPES) else None),
        photos=held.path(photos),
        protocol=held.text(protocol),
        lists=held.path(lists),
        rerank=bool(rerank),
    )
    turning = whole("seed", seed, 0, 2**63 - 1) + 1 if turn else 0
    if isinstance(model, PATH_TYPES) and os.fsdecode(model).lower().endswith(".npy"):
        given = held.new("ssk_descriptors", file=held.path(model))
    elif isinstance(model, (Model, *PATH_TYPES)):
        opened = model_for(model, options)
        opened = opened._turning(turning) if turn else opened
        opened._caller.run(lambda: lib.ssk_evaluate(opened._handle, evaluation, report), held)
        return scores_from(report)
    else:
        given = c_descriptors(held, model, data if is_labelled else None, paths)
    caller = Caller(options)
    caller.options.turn = turning
    caller.run(lambda: lib.ssk_evaluate_descriptors(given, evaluation, caller.options, report), held)
    return scores_from(report)
