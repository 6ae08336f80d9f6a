"""How often a picture of a printed part, by its makers, finds that part.

usage: klicky.py PROGRAM CLONE INDEX

CLONE is the repository jlas1/Klicky-Probe, and INDEX holds its STL files, `--with photos`. Each row of
klicky.tsv has a picture's kind, its path, and a pattern for the names of the right files. The rows are
model-labelled, from the pictures and the files' names.
"""

import csv
import json
import subprocess
import sys
from collections import defaultdict
from pathlib import Path


def rank(program: str, index: str, picture: Path, pattern: str) -> int | None:
    """Copies of a file take one place."""
    output = subprocess.check_output([program, "search", index, picture, "-k", "10", "--fold", "--json"])
    for place, result in enumerate(json.loads(output)["results"], 1):
        if any(Path(path).match(pattern) for path in (result["path"], *result["copies"])):
            return place
    return None


def main(program: str, clone: str, index: str) -> None:
    ranks = defaultdict(list)
    with Path(__file__).with_suffix(".tsv").open() as table:
        for kind, path, pattern in csv.reader(table, delimiter="\t"):
            ranks[kind].append(rank(program, index, Path(clone, path), pattern))
            print(ranks[kind][-1] or "-", path, sep="\t")
    for kind, found in ranks.items():
        listed = len(found) - found.count(None)
        print(f"{kind}: first in {found.count(1)} of {len(found)}, among the first ten in {listed}")


if __name__ == "__main__":
    if len(sys.argv) != 4:
        sys.exit(__doc__)
    main(*sys.argv[1:])
