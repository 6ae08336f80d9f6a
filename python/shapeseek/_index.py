"""Indexes: updating, listing and searching them."""

import functools
import os
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from typing import Any, NamedTuple, Self, Unpack

import numpy as np
from numpy.typing import NDArray

from ._binding import ffi, lib
from ._calls import (
    PATH_TYPES,
    SPACES,
    Caller,
    CData,
    Held,
    Options,
    Path,
    bytes_from,
    c_path,
    choice,
    numbers,
    output,
    path_from,
    rows_of,
    spaces_from,
    whole,
)
from ._duplicates import Duplicates, duplicates_from
from ._errors import InvalidError, check
from ._inputs import Input, c_depth, input_fields, vector_of
from ._model import Model, ModelInfo
from ._results import Entry, Result, Results, entry_from, results_from

PAGE = 1000
EVERYTHING = 2 ** (8 * ffi.sizeof("size_t")) - 1


@dataclass(slots=True)
class Changes:
    """Counts of files."""

    added: int
    updated: int
    removed: int
    unchanged: int
    skipped: int
    repaired: bool
    """Whether the index was damaged."""
    lost: int
    """Entries that the damage had taken."""
    too_many_parts: int
    """Files that are found only as wholes."""


@dataclass(slots=True)
class Skipped:
    path: str
    cause: str


@dataclass(slots=True)
class IndexInfo:
    path: str
    format: int
    entries: int
    undescribed: int
    checked: bool
    with_: list[str]
    missing: dict[str, int]
    """For each of `with_`, the entries that it has yet to describe."""
    skipped: list[Skipped]
    model: ModelInfo
    kind: str = "index"


class Opened(NamedTuple):
    handle: CData
    caller: Caller
    process: int


def space_bits(name: str, spaces: str | Iterable[str]) -> int:
    listed = spaces.replace(",", " ").split() if isinstance(spaces, str) else spaces
    return sum({choice(name, space.lower(), SPACES) for space in listed})


class Index:
    """An index's file, which the first update creates. Each call sees its latest commit.

    Many threads may use one at once. A forked or spawned process opens it again by itself.
    """

    def __init__(self, path: Path, **options: Unpack[Options]) -> None:
        Caller(options)  # refuses wrong ones
        self.path = os.path.join(os.getcwd(), os.fsdecode(path))
        self._options = options
        self._opened: Opened | None = None

    def _open(self) -> Opened:
        opened, process = self._opened, os.getpid()
        if opened and opened.process == process:
            return opened
        caller, handle = Caller(self._options), ffi.new("ssk_index **")
        check(lib.ssk_index_open(c_path(self.path), caller.options, handle))

        def close(unused: CData, _caller: Caller = caller) -> None:
            """Keeps `caller` alive as long as the handle that points to it."""
            if os.getpid() == process:  # a child must leave its parent's connection alone
                lib.ssk_index_close(unused)

        opened = self._opened = Opened(ffi.gc(handle[0], close), caller, process)
        return opened

    def close(self) -> None:
        """Releases the file and its memory once the calls at work have ended. A later call opens it again."""
        self._opened = None

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def __reduce__(self) -> tuple[Any, ...]:
        return functools.partial(type(self), self.path, **self._options), ()

    def __repr__(self) -> str:
        return f"Index({self.path!r})"

    # ---- Writing ----

    def _write(self, function: Any, paths: Path | Iterable[Path], held: Held, *settings: CData) -> Changes:
        caller, roots, done = Caller(self._options), held.paths(paths), ffi.new("ssk_changes *")
        arguments = (c_path(self.path), roots, len(roots), *settings, caller.options, done)
        caller.run(lambda: function(*arguments), held)
        return Changes(
            done.added,
            done.updated,
            done.removed,
            done.unchanged,
            done.skipped,
            bool(done.repaired),
            done.lost,
            done.too_many_parts,
        )

    def update(
        self,
        paths: Path | Iterable[Path] = (),
        *,
        with_: str | Iterable[str] = (),
        without: str | Iterable[str] = (),
        model: Model | Path | None = None,
        rebuild: bool = False,
        check: bool = False,
        steps: int | None = None,
    ) -> Changes:
        """As `shapeseek index`: takes in what has changed among these files, folders and archives.

        `with_` and `without` add and drop "words", "photos" and "scans", and then `paths` may be left out.
        `steps` are those of adapting for photos. Ctrl-C keeps what was committed.
        """
        held = Held()
        settings = held.new(
            "ssk_update_settings",
            model=held.path(model._file() if isinstance(model, Model) else model),
            rebuild=bool(rebuild),
            repair=bool(check),
            steps=0 if steps is None else whole("steps", steps) or -1,
            without=space_bits("without", without),
            **{"with": space_bits("with_", with_)},
        )
        return self._write(lib.ssk_index_update_with, paths, held, settings)

    def forget(self, paths: Path | Iterable[Path]) -> Changes:
        """Removes the entries of these files, folders and archives, which need not exist."""
        return self._write(lib.ssk_index_forget, paths, Held())

    # ---- Searching ----

    def search(
        self,
        query: Input = None,
        k: int = 10,
        *,
        text: str | None = None,
        folder: Path | None = None,
        min_score: float | None = None,
        min_size: float | None = None,
        max_size: float | None = None,
        same_size: bool = False,
        fold: bool = False,
        pose: bool = False,
        rerank: bool = True,
        camera: Sequence[float] | None = None,
        box: Sequence[float] | None = None,
    ) -> Results:
        """As `shapeseek search`: the best `k` files for a query, for `text`, or for both.

        The query is any Input; a descriptor; a depth image in millimetres, with its `camera`; or one of
        this index's results or entries, which is then left out. Sizes are millimetres. `camera` is (fx, fy,
        cx, cy), and `box` is (left, top, right, bottom) of a photo.
        """
        handle, held = self._open().handle, Held()
        asked, vector = ffi.new("ssk_query *"), vector_of(query)
        if isinstance(query, Result | Entry):
            asked.entry, asked.without_self = self._id(query), True
        elif camera is not None and not isinstance(query, PATH_TYPES):
            asked.depth, vector = c_depth(held, query), None
        elif query is not None and vector is None:
            asked[0] = input_fields(held, query)
        if text is not None:
            asked.text = held.text(text)
        if camera is not None:
            asked.camera = numbers("camera", camera, "fx, fy, cx, cy")
        if box is not None:
            asked.box = numbers("box", box, "left, top, right, bottom")
        if folder is not None:
            asked.filter.folder = held.path(folder)
            check(lib.ssk_index_check_folder(handle, asked.filter.folder, ffi.NULL))
        if min_score is not None:
            asked.filter.has_least_score, asked.filter.least_score = True, min_score
        if min_size or max_size:
            asked.filter.least_size, asked.filter.greatest_size = min_size or 0, max_size or 0
        asked.same_size, asked.fold = bool(same_size), bool(fold)
        asked.pose, asked.no_rerank = bool(pose), not rerank

        count, found = whole("k", k, 1), ffi.new("ssk_results *")
        try:
            if vector is None:
                check(lib.ssk_search_query(handle, asked, count, found))
            else:
                floats = ffi.from_buffer("float[]", vector)
                check(lib.ssk_search_vector(handle, floats, len(floats), asked, count, found))
            results = results_from(found, fold)
        finally:
            lib.ssk_results_free(found)
        if vector is None and isinstance(query, PATH_TYPES):
            results._file = os.path.abspath(os.fsdecode(query))
        results.query, results.text, results._up = results._file or text, text, self._options.get("up")
        return results

    def duplicates(self) -> Duplicates:
        """As `shapeseek duplicates`: groups the files that hold the same shape, however it was saved."""
        opened, caller, found = self._open(), Caller(self._options), output("ssk_duplicates")
        caller.run(lambda: lib.ssk_find_duplicates(opened.handle, caller.options, found))
        return duplicates_from(found)

    # ---- What it holds ----

    def _inspect(self) -> CData:
        info = ffi.new("ssk_index_info *")
        check(lib.ssk_index_inspect(self._open().handle, info))
        return info

    def __len__(self) -> int:
        return self._inspect().entries

    def __bool__(self) -> bool:
        return True  # without opening a file that may not exist yet

    @property
    def model(self) -> Model:
        """The model that the index holds, whose descriptors it can be searched with."""
        opened = self._open()
        return Model._of_index(opened.handle, opened.caller)

    def info(self, *, check: bool = False) -> IndexInfo:
        """As `shapeseek info`. With `check` it reads all that is stored, and may raise DamagedError."""
        opened, skips = self._open(), output("ssk_skips")
        if check:
            opened.caller.run(lambda: lib.ssk_index_check(opened.handle))
        opened.caller.run(lambda: lib.ssk_index_list_skipped(opened.handle, ffi.NULL, EVERYTHING, skips))
        info = self._inspect()
        spaces = spaces_from(getattr(info, "with"))
        return IndexInfo(
            path=self.path,
            format=info.format,
            entries=info.entries,
            undescribed=info.undescribed,
            checked=bool(check),
            with_=spaces,
            missing={name: count for name, count in zip(SPACES, info.missing, strict=True) if name in spaces},
            skipped=[
                Skipped(path_from(s.path), path_from(s.cause)) for s in rows_of(skips.skips, skips.count)
            ],
            model=self.model.info(),
        )

    def entries(self, *, folder: Path | None = None, name: str | None = None) -> Iterator[Entry]:
        """By path: all, or those in a folder or an archive, or those whose file's name holds some text."""
        after = None
        while True:
            held, page = Held(), output("ssk_entries")
            listing = held.new("ssk_listing", folder=held.path(folder), name=held.path(name))
            listing.after = held.path(after)
            check(lib.ssk_index_list(self._open().handle, listing, PAGE, page))
            entries = list(map(entry_from, rows_of(page.entries, page.count)))
            yield from entries
            if not page.more:
                return
            after = entries[-1].path

    def _id(self, entry: Path) -> int:
        """By its path, since a result may be another index's."""
        path, found = os.fsdecode(entry), output("ssk_entries")
        for spelling in (os.path.abspath(path), os.path.realpath(path)):
            check(lib.ssk_index_find_path(self._open().handle, c_path(spelling), found))
            if found.count:
                return found.entries.id
        raise InvalidError(f"{path}: is not in {self.path}")

    def descriptor(self, entry: Result | Entry | Path) -> NDArray[np.float32]:
        """What the index holds for a file's whole shape."""
        stored = bytes_from(lib.ssk_index_descriptor, self._open().handle, self._id(entry))
        return np.frombuffer(stored, np.float32).copy()
