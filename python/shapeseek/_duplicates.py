"""The copies in an index."""

from dataclasses import dataclass

from ._binding import lib
from ._calls import CData, path_from, rows_of, text_from

RELATIONS = {1 << at: text_from(lib.ssk_copy_relation_name(1 << at)) for at in range(lib.SSK_COPY_RELATIONS)}


@dataclass(slots=True)
class Contained:
    """A file that others hold whole."""

    path: str
    in_: list[str]


@dataclass(slots=True)
class Duplicates:
    groups: list[list[str]]
    relations: list[list[list[str]]]
    """How each file of each group differs from the group's first."""
    scales: list[list[float]]
    mirrors: list[list[str]]
    """Pairs of a left and a right hand."""
    contained: list[Contained]
    entries: int
    skipped: int


def duplicates_from(found: CData) -> Duplicates:
    groups = [rows_of(group.copies, group.count) for group in rows_of(found.groups, found.group_count)]
    return Duplicates(
        groups=[[path_from(copy.path) for copy in group] for group in groups],
        relations=[
            [[name for bit, name in RELATIONS.items() if copy.relations & bit] for copy in group]
            for group in groups
        ],
        scales=[[copy.scale for copy in group] for group in groups],
        mirrors=[list(map(path_from, pair.paths)) for pair in rows_of(found.mirrors, found.mirror_count)],
        contained=[
            Contained(path_from(inner.path), list(map(path_from, rows_of(getattr(inner, "in"), inner.count))))
            for inner in rows_of(found.contained, found.contained_count)
        ],
        entries=found.entries,
        skipped=found.skipped,
    )
