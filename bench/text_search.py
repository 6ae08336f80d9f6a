"""Times whole `search --text` processes on a large index with words, and gives their peak memory.

python3 bench/text_search.py PREFIX/bin/shapeseek INDEX

bench/grow-index makes such an index from a small one.
"""

import json
import statistics
import subprocess
import sys
import tempfile
from pathlib import Path

RUNS = 7
# The path of every entry that grow-index adds holds the last.
QUERIES = ("hinge", "spool holder", "a bracket that holds a motor", "grown")


def main(program: str, index: str) -> None:
    with tempfile.TemporaryDirectory() as folder:
        measure, usage = Path(folder, "measure"), Path(folder, "usage")
        source = Path(__file__).with_name("measure.c")
        subprocess.run(["cc", "-D_GNU_SOURCE", source, "-o", measure], check=True)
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
