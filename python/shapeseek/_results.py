"""What a search gives."""

from dataclasses import dataclass, field
from typing import Literal, cast

import numpy as np
from numpy.typing import NDArray

from . import _notebook
from ._binding import ffi, lib
from ._calls import CData, path_from, rows_of, spaces_from, text_from
from ._errors import printable

Relation = Literal["same", "mirror", "variant", "different"]
Triple = tuple[float, float, float]


def relation_from(value: int) -> Relation:
    return cast(Relation, text_from(lib.ssk_relation_name(value)))


def pose_from(rows: CData) -> NDArray[np.float64]:
    return np.frombuffer(ffi.buffer(rows), np.float64).reshape(4, 4).copy()


@dataclass(slots=True)
class Entry:
    """An indexed file. Lengths are millimetres, and None where they are unknown."""

    id: int
    path: str
    size: float | None
    extent: Triple | None
    volume: float | None
    bytes: int
    modified: int
    part_count: int

    def __fspath__(self) -> str:
        return self.path


def entry_from(entry: CData) -> Entry:
    extent = tuple(entry.extent)
    return Entry(
        entry.id,
        path_from(entry.path),
        entry.size or None,
        extent if any(extent) else None,
        entry.volume or None,
        entry.bytes,
        entry.modified,
        entry.part_count,
    )


@dataclass(slots=True, repr=False)
class Result:
    """A file that a search has found, by its best match."""

    path: str
    score: float
    size: float | None
    """Of what has matched, in millimetres."""
    id: int
    part: str | int | None = None
    """Its name or else its number; None for the whole file."""
    part_number: int | None = None
    relation: Relation | None = None
    copies: list[str] | None = None
    """With `fold`, the other files that hold the same shape."""
    pose: NDArray[np.float64] | None = field(default=None, compare=False)
    """With `pose`, the matrix that takes the file's coordinates to the query's."""
    fit: float | None = None
    object: int | None = None
    """In a scene, its place among the results' `objects`."""

    def __fspath__(self) -> str:
        return self.path

    def __repr__(self) -> str:
        remarks = self._remarks()
        return printable(f"{self.score:7.4f}  {self.path}{f'  ({remarks})' if remarks else ''}")

    def _remarks(self) -> str:
        remarks = (
            self.object is not None and f"object {self.object}",
            self.part and f"part {self.part}",
            self.relation,
            self.copies and f"{len(self.copies)} more {'copies' if len(self.copies) > 1 else 'copy'}",
            self.fit is not None and f"fit {self.fit:.2f}",
        )
        return ", ".join(remark for remark in remarks if isinstance(remark, str))

    def _card(self, up: str | None = None) -> _notebook.Card:
        return _notebook.Card(self.path, self.part_number or 0, up, f"{self.score:.3f}", self._remarks())

    def _repr_html_(self) -> str:
        return _notebook.draw([self._card()])


@dataclass(slots=True)
class SceneObject:
    """A thing in a scanned scene, in the query's coordinates."""

    centre: Triple
    extent: Triple
    points: int


class Results(list[Result]):
    """The results of one query, best first. In a scene they go object by object."""

    query: str | None
    """Its path or else its words; None for data in memory."""
    text: str | None
    nothing_alike: bool
    objects: list[SceneObject]
    lacks: list[str]
    """What the index was not made with, and would answer this query better."""
    incomplete: list[str]
    """What the search has used, and an update has yet to finish."""
    _file: str | None = None
    _up: str | None = None

    def _notes(self) -> list[str]:
        notes = (
            not self and "Nothing was found.",
            self.nothing_alike and "Nothing in the index is really like it.",
            self.lacks and f"The index would find more after update(with_={self.lacks}).",
            self.incomplete and f"The index's {' and '.join(self.incomplete)} are incomplete.",
        )
        return [note for note in notes if isinstance(note, str)]

    def __repr__(self) -> str:
        return "\n".join([*map(repr, self), *self._notes()])

    def _repr_html_(self) -> str:
        query = [_notebook.Card(self._file, 0, self._up, "Query", "")] if self._file else []
        return _notebook.draw(query + [result._card(self._up) for result in self], self._notes())


def results_from(found: CData, folded: bool) -> Results:
    results, is_scene = Results(), found.object_count > 0
    for match in rows_of(found.matches, found.count):
        result = Result(path_from(match.path), match.score, match.size or None, match.entry.id)
        if match.part:
            result.part, result.part_number = text_from(match.part_name) or match.part, match.part
        if match.relation:
            result.relation = relation_from(match.relation)
        if folded:
            copies = rows_of(match.copies.entries, match.copies.count)
            result.copies = [path_from(copy.path) for copy in copies]
        if match.has_pose:
            result.pose, result.fit = pose_from(match.pose), match.fit
        if is_scene:
            result.object = match.object
        results.append(result)
    results.nothing_alike = bool(found.nothing_alike)
    results.objects = [
        SceneObject(tuple(each.centre), tuple(each.extent), each.points)
        for each in rows_of(found.objects, found.object_count)
    ]
    results.lacks, results.incomplete = spaces_from(found.lacks), spaces_from(found.incomplete)
    return results
