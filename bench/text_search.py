"""Times whole `search --text` processes on a large index with words, and gives their peak memory.

python3 bench/text_search.py PREFIX/bin/shapeseek BUILD/bench/fill-index SHAPES [ENTRIES]

The entries' views are blends of those of the files in the folder SHAPES, since the number of vectors that a
search must score exactly depends on how real ones lie.
"""

import json
import sqlite3
import statistics
import subprocess
import sys
import tempfile
from pathlib import Path

import numpy as np

RUNS = 7
# Every entry's path holds the last.
QUERIES = ("hinge", "a bracket that holds a motor", "entries")


def stored_views(index: Path) -> tuple[np.ndarray, int]:
    """A row for each entry, and the width of the descriptors."""
    database = sqlite3.connect(f"file:{index}?mode=ro", uri=True)
    spaces = {row[0]: row[1:] for row in database.execute("SELECT name, number, width, filled FROM spaces")}
    number, _, entries = spaces[b"words"]
    rows = database.execute("SELECT content FROM vectors WHERE id >> 32 = ? ORDER BY owner, view", (number,))
    views = [np.frombuffer(row, "<f4", 1) * np.frombuffer(row, np.int8, offset=4) for (row,) in rows]
    database.close()
    return np.array(views, np.float32).reshape(entries, -1), spaces[b"shapes"][1]


def make_index(program: str, fill_index: str, shapes: str, entries: int, work: Path) -> Path:
    small, large = work / "small.index", work / "large.index"
    subprocess.run([program, "index", shapes, "--with", "words", "-o", small], check=True)
    views, width = stored_views(small)
    descriptors = np.random.default_rng(1).standard_normal((entries, width), np.float32)
    np.save(work / "descriptors.npy", descriptors / np.linalg.norm(descriptors, axis=1, keepdims=True))
    np.save(work / "views.npy", views)
    subprocess.run([fill_index, "starter", work / "descriptors.npy", large, work / "views.npy"], check=True)
    return large


def main(program: str, fill_index: str, shapes: str, entries: str = "100000") -> None:
    with tempfile.TemporaryDirectory() as folder:
        work = Path(folder)
        measure, usage = work / "measure", work / "usage"
        source = Path(__file__).with_name("measure.c")
        subprocess.run(["cc", "-D_GNU_SOURCE", source, "-o", measure], check=True)
        index = make_index(program, fill_index, shapes, int(entries), work)
        print(f"{int(entries):,} entries in {index.stat().st_size / 1e6:.0f} MB")
        for words in QUERIES:
            samples = []
            for _ in range(RUNS):
                command: list[str | Path] = [measure, usage, program, "search", index, "--text", words]
                subprocess.run(command, check=True, stdout=subprocess.DEVNULL)
                samples.append(json.loads(usage.read_text()))
            time = statistics.median(sample["ms"] for sample in samples)
            print(f"{words:32}{time:7.0f} ms{max(sample['peak_mb'] for sample in samples):7.0f} MB")


if __name__ == "__main__":
    main(*sys.argv[1:])
