"""Keeping an index up to date: small and large, with nothing to do and with a little."""

import itertools
import shutil
from collections.abc import Iterator
from functools import partial
from pathlib import Path

import command
import vectors
from context import Context, made_once
from harness import Sample, Variant

FILES_A_FOLDER, CONTENTS = 100, 100


def write_tetrahedron(height: float, path: Path) -> None:
    path.write_text(f"OFF\n4 4 0\n0 0 0\n3 0 0\n0 2 0\n0 0 {height}\n3 0 2 1\n3 0 1 3\n3 1 2 3\n3 2 0 3\n")


def write_collection(count: int, folder: Path) -> None:
    """Most files are copies, so that the time is the index's and not the network's."""
    for number in range(count):
        path = folder / f"folder-{number // FILES_A_FOLDER}" / f"part-{number}.off"
        path.parent.mkdir(parents=True, exist_ok=True)
        write_tetrahedron(1 + number % CONTENTS, path)


def update(context: Context, path: Path, index: Path) -> Sample:
    return command.run(context, "index", path, "-o", index)[0]


def of_collection(context: Context, count: int) -> Iterator[Variant]:
    folder = made_once(context.work / f"collection-{count}", partial(write_collection, count))
    index = context.work / f"collection-{count}.index"

    def first_run() -> Sample:
        index.unlink(missing_ok=True)
        return update(context, folder, index)

    yield Variant((f"first run, {count:,} files",), f"whole process, {CONTENTS} distinct shapes", first_run)
    yield Variant((f"{count:,} unchanged files",), "whole process", partial(update, context, folder, index))


def of_one_file(context: Context, entries: int) -> Iterator[Variant]:
    index = context.work / f"growing-{entries}.index"
    shutil.copyfile(vectors.index_file(context, entries), index)
    numbers = itertools.count(1)

    def add() -> Sample:
        number = next(numbers)
        path = context.work / f"added-{entries}-{number}.off"
        write_tetrahedron(number, path)
        return update(context, path, index)

    add()  # its commit waits for the whole copy to reach the disk
    yield Variant((f"add one file to {entries:,} entries",), "whole process", add)


def updating(context: Context, _precision: str) -> Iterator[Variant]:
    for share in (100, 1):
        yield from of_collection(context, max(context.entries // 10 // share, 1))
        yield from of_one_file(context, max(context.entries // share, 1))
