"""The time that `shapeseek duplicates` takes on a small and on a large collection."""

import json
from collections.abc import Iterator
from functools import partial
from pathlib import Path

import command
import planted
from context import Context, made_once
from harness import Sample, Variant


def find(context: Context, index: Path, entries: int) -> Sample:
    """Its recall is of the planted copies, which end in 9 and follow their originals."""
    sample, output = command.run(context, "duplicates", index, "--json")
    first = {int(Path(path).stem): group[0] for group in json.loads(output)["groups"] for path in group}
    copies = range(9, entries, 10)
    found = sum(copy in first and first[copy] == first.get(copy - 1) for copy in copies)
    return sample | {"recall": found / len(copies)}


def finding(context: Context, _precision: str) -> Iterator[Variant]:
    """By default 1,000 and 100,000 files, which take about 100 KB each."""
    for entries in (max(context.entries // 1000, 10), max(context.entries // 10, 20)):
        fill = partial(planted.fill, entries=entries, folder=context.data)
        folder, index = (
            made_once(context.work / f"copies-{entries}", fill),
            context.work / f"{entries}.copies",
        )
        command.run(context, "index", folder, "-o", index)
        job = f"duplicates, {entries:,} entries"
        yield Variant((job,), "whole process", partial(find, context, index, entries))
