"""Times whole `search --text` processes by names alone, and the first indexing before them.

python3 bench/names.py PREFIX/bin/shapeseek [FILES]
"""

import random
import resource
import statistics
import subprocess
import sys
import tempfile
import time
from pathlib import Path

FILES_A_FOLDER, CONTENTS, RUNS = 100, 100, 15
COMMON = ("spool", "holder", "bracket", "hinge", "left", "right", "mount", "cover", "gear", "齿轮")
QUERIES = ("spool holder", "Hinges", "齿轮", "zebra", "off", "part off")


def write_collection(count: int, folder: Path) -> None:
    """A name has three words, each a common one half of the time. All have `part` and `off`."""
    chance = random.Random(1)
    rare = ["".join(chance.choices("abcdefghilmnoprstu", k=7)) for _ in range(5000)]

    def words(number: int) -> str:
        return "_".join(chance.choice(chance.choice((COMMON, rare))) for _ in range(number))

    for number in range(count):
        if number % FILES_A_FOLDER == 0:
            place = folder / words(1) / f"{words(2)}-{number}"
            place.mkdir(parents=True)
        corners = f"0 0 0\n3 0 0\n0 2 0\n0 0 {1 + number % CONTENTS}\n"
        faces = "3 0 2 1\n3 0 1 3\n3 1 2 3\n3 2 0 3\n"
        (place / f"{words(3)}_part{number}.off").write_text(f"OFF\n4 4 0\n{corners}{faces}")


def milliseconds(*command: str | Path) -> tuple[float, float]:
    """By the clock, and of the CPU."""
    before, start = resource.getrusage(resource.RUSAGE_CHILDREN), time.perf_counter()
    subprocess.run(command, check=True, capture_output=True)
    clock, after = time.perf_counter() - start, resource.getrusage(resource.RUSAGE_CHILDREN)
    return 1e3 * clock, 1e3 * (after.ru_utime + after.ru_stime - before.ru_utime - before.ru_stime)


def report(label: str, runs: int, *command: str | Path) -> None:
    clock, cpu = map(statistics.median, zip(*(milliseconds(*command) for _ in range(runs)), strict=True))
    print(f"{label:36}{clock:9.1f} ms{cpu:9.1f} ms of CPU", flush=True)


def main(program: str, count: int) -> None:
    with tempfile.TemporaryDirectory() as work:
        folder, index = Path(work, "parts"), Path(work, "index")
        write_collection(count, folder)
        report(f"indexing {count:,} files", 1, program, "index", folder, "-o", index)
        report("--version", RUNS, program, "--version")
        for words in QUERIES:
            report(words, RUNS, program, "search", index, "--text", words, "--json")
        report("spool holder, folded", RUNS, program, "search", index, "--text", "spool holder")
        for option in (("--folder", str(folder)), ("--max-size", "4")):
            report(
                f"spool holder {option[0]}",
                RUNS,
                program,
                "search",
                index,
                "--text",
                "spool holder",
                "--json",
                *option,
            )


if __name__ == "__main__":
    main(sys.argv[1], int(sys.argv[2]) if len(sys.argv) > 2 else 100_000)
