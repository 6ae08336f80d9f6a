"""Models, their descriptors, and what they are fed."""

import functools
import os
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field
from typing import Any, Self, Unpack

import numpy as np
from numpy.typing import NDArray

from ._binding import ffi, lib
from ._calls import (
    PATH_TYPES,
    Caller,
    CData,
    Held,
    Options,
    Path,
    c_path,
    output,
    path_from,
    rows_of,
    text_from,
    whole,
)
from ._errors import InvalidError, check, error_for, warn_of_skipped
from ._inputs import Input, c_input, input_fields, is_batch


@dataclass(slots=True)
class ModelInfo:
    format: int
    network: str
    photos: bool
    descriptor: int
    """How many numbers one has."""
    views: int
    points: int
    quantized: bool
    superseded: bool
    """Whether it is an earlier release's starter."""
    parameters: int
    classes: list[str] = field(repr=False)
    checksum: str
    settings: str = field(repr=False)
    """A whole preset, as INI text."""
    path: str | None = None
    kind: str = "model"


@dataclass(slots=True, eq=False)
class Sample:
    """What a model's network is fed."""

    points: NDArray[np.float32]
    """(N, 3), in the unit sphere. Any first n of them cover the shape evenly."""
    views: NDArray[np.uint8]
    """(V, H, W) for a shape, and (1, H, W, 3) for a photo."""
    fingerprint: NDArray[np.float32]
    """The numbers that end the descriptor. Some models have none."""


def array_from(pointer: CData, kind: Any, *shape: int) -> NDArray[Any]:
    array = np.empty(shape, kind)
    ffi.memmove(array, pointer, array.nbytes)
    return array


class Model:
    """A model's file, or "starter". Many threads may use one at once, and so may a forked process."""

    def __init__(self, path: Path = "starter", **options: Unpack[Options]) -> None:
        self._open(path, options)

    def _open(self, path: Path, options: Options, turn: int = 0) -> None:
        self._path: str | None = os.fsdecode(os.path.abspath(path) if os.path.exists(path) else path)
        self._options, self._caller = options, Caller(options)
        self._caller.options.turn = turn
        opened = ffi.new("ssk_model **")
        check(lib.ssk_model_open(c_path(path), self._caller.options, opened))
        self._handle = ffi.gc(opened[0], lib.ssk_model_close)

    @classmethod
    def _of_index(cls, index: CData, caller: Caller) -> Self:
        model = cls.__new__(cls)
        model._path, model._options, model._caller = None, {}, caller
        model._handle = ffi.gc(lib.ssk_index_model(index), lambda _: index)  # which keeps the index open
        return model

    def _file(self) -> str:
        if self._path is None:
            raise InvalidError("this needs a model with a file of its own, not an index's")
        return self._path

    def _turning(self, seed: int) -> Self:
        """Another handle, which turns each shape at random."""
        model = type(self).__new__(type(self))
        model._open(self._file(), self._options, seed)
        return model

    def __reduce__(self) -> tuple[Any, ...]:
        return functools.partial(type(self), self._file(), **self._options), ()

    def __repr__(self) -> str:
        return f"Model({self._path!r})" if self._path else "<an index's Model>"

    def _inspect(self) -> CData:
        info = ffi.new("ssk_model_info *")
        check(lib.ssk_model_inspect(self._handle, info))
        return info

    def info(self) -> ModelInfo:
        """As `shapeseek info`."""
        info = self._inspect()
        return ModelInfo(
            format=info.format,
            network=text_from(info.network),
            photos=bool(info.photos),
            descriptor=info.descriptor,
            views=info.views,
            points=info.points,
            quantized=bool(info.quantized),
            superseded=bool(info.superseded),
            parameters=info.parameters,
            classes=list(map(text_from, rows_of(info.classes, info.class_count))),
            checksum=text_from(info.checksum),
            settings=text_from(info.settings),
            path=self._path,
        )

    def files(self, paths: Path | Iterable[Path]) -> list[str]:
        """The files of these folders and archives that the model describes, in the order of its rows."""
        held, found = Held(), output("ssk_paths")
        roots = held.paths(paths)
        self._caller.run(lambda: lib.ssk_list_files(self._handle, roots, len(roots), found), held)
        return list(map(path_from, rows_of(found.paths, found.count)))

    def embed(self, shapes: Input | Iterable[Input], *, skip: bool = False) -> NDArray[np.float32]:
        """A row of unit length for each shape or photo, or one vector for a single one.

        A folder or an archive stands for its `files()`. An input that fails raises its error or, with `skip`,
        gets a row of zeros and a SkippedWarning.
        """
        if isinstance(shapes, PATH_TYPES) and lib.ssk_holds_files(c_path(shapes)):
            shapes = self.files(shapes)
        is_one = not is_batch(shapes)
        given, held = [shapes] if is_one else list(shapes), Held()

        def name(number: int) -> str:
            if isinstance(path := given[number], PATH_TYPES):
                return os.fsdecode(path)
            return "the input" if is_one else f"input {number}"

        inputs = ffi.new("ssk_input[]", len(given))
        for number, each in enumerate(given):
            try:
                inputs[number] = input_fields(held, each)
            except InvalidError as error:
                raise InvalidError(f"{name(number)}: {error}") from None
        rows = np.empty((len(given), self._inspect().descriptor), np.float32)
        outcomes = ffi.new("ssk_outcome[]", len(given))

        def describe() -> int:
            floats = ffi.from_buffer("float[]", rows)
            return lib.ssk_describe_inputs(self._handle, inputs, len(given), floats, outcomes)

        if len(given) == 1:
            check(describe())
        else:
            self._caller.run(describe, held)
        failures = [
            error_for(outcome.status, f"{name(number)}: {path_from(outcome.cause)}")
            for number, outcome in enumerate(outcomes)
            if outcome.status
        ]
        if failures and not skip:
            raise failures[0]
        if failures:
            warn_of_skipped(list(map(str, failures)))
        return rows[0] if is_one else rows

    def sample(self, shape: Input) -> Sample:
        """The points and views that the network is fed: all, whatever `keep_views` and `keep_points` say."""
        held, made = Held(), output("ssk_sample")
        check(lib.ssk_sample_input(self._handle, c_input(held, shape), made))
        colours = (made.channels,) if made.channels > 1 else ()
        return Sample(
            array_from(made.points, np.float32, made.point_count, 3),
            array_from(made.views, np.uint8, made.view_count, made.side, made.side, *colours),
            array_from(made.fingerprint, np.float32, made.fingerprint_size),
        )

    def quantize(self, data: Path, output: Path, *, photos: Path | None = None, shapes: int = 128) -> int:
        """As `shapeseek quantize`. Returns how many shapes it has calibrated on."""
        used = ffi.new("size_t *")
        arguments = (c_path(data), c_path(photos), whole("shapes", shapes, 1), c_path(output), used)
        self._caller.run(lambda: lib.ssk_quantize(self._handle, *arguments))
        return used[0]


def model_for(model: Model | Path, options: Options) -> Model:
    if not isinstance(model, Model):
        return Model(model, **options)
    if options:
        raise InvalidError(f"a Model keeps the options that it was opened with: {', '.join(options)}")
    return model


def sample(shape: Input, model: Model | Path = "starter", **options: Unpack[Options]) -> Sample:
    """Model.sample(), for a model that need not be open."""
    return model_for(model, options).sample(shape)


def import_(
    source: Path,
    output: Path | None = None,
    *,
    set: Mapping[str, object] | None = None,
    **options: Unpack[Options],
) -> Model | None:
    """As `shapeseek import`: turns a pretrained image network into a model, and opens that.

    SigLIP serves only an index with words, and gives None. Without `output` it goes to the cache.
    """
    held, caller = Held(), Caller(options)
    overrides = held.overrides(set)
    arguments = (c_path(source), overrides, len(overrides), held.path(output), caller.options)
    caller.run(lambda: lib.ssk_import(*arguments), held)
    try:
        return None if output is None else Model(output, **options)
    except InvalidError:
        return None
