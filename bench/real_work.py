"""Shapeseek's commands on a collection as people keep it."""

import json
import shutil
import tempfile
from collections import defaultdict
from collections.abc import Iterator
from itertools import pairwise
from pathlib import Path

import command
from context import MESH_SUFFIXES, Context, evenly, files_below
from harness import Sample, Variant

ADDED, PAIRS = 10, 20


def namesakes(folder: Path) -> list[tuple[Path, Path]]:
    """Pairs of meshes whose names start alike and whose bytes differ: mostly revisions and variants."""
    groups = defaultdict(list)
    for path in files_below(folder, MESH_SUFFIXES):
        groups[path.stem.lower()[:12]].append(path)
    pairs = [
        (a, b) for paths in groups.values() for a, b in pairwise(paths) if a.read_bytes() != b.read_bytes()
    ]
    return evenly(pairs, PAIRS) if len(pairs) >= PAIRS else []


def working(context: Context, _precision: str, folder: Path) -> Iterator[Variant]:
    """The jobs follow each other as a user's do, and share the cache that `index` starts empty."""
    home = Path(tempfile.mkdtemp(dir=context.work))
    index = home / "shapes.index"

    def run(*arguments: object) -> tuple[Sample, dict]:
        sample, output = command.run(context, *arguments, "--json", cache=home / "cache")
        return sample, json.loads(output)

    def make_index() -> Sample:
        shutil.rmtree(home)
        home.mkdir()
        sample, changes = run("index", folder, "-o", index)
        return sample | {"found": changes["added"]}

    def find_duplicates() -> Sample:
        sample, found = run("duplicates", index)
        return sample | {"found": sum(len(group) - 1 for group in found["groups"])}

    def find_again() -> Sample:
        run("index", *context.meshes(ADDED), "-o", index)
        return find_duplicates()

    yield Variant(("index",), "whole process, empty cache", make_index)
    yield Variant(("duplicates",), "whole process, after index", find_duplicates)
    yield Variant((f"duplicates again, with {ADDED} more files",), "whole process", find_again)


def comparing(context: Context, _precision: str, pairs: list[tuple[Path, Path]]) -> Iterator[Variant]:
    def run() -> Sample:
        return {
            "ms": sum(command.run(context, "compare", *pair)[0]["ms"] for pair in pairs),
            "found": len(pairs),
        }

    yield Variant((f"compare {len(pairs)} pairs",), "a process for each", run)
