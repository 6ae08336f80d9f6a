"""indexes.py same INDEX INDEX: fails unless the two hold the same rows in every table.
indexes.py kill COUNT INDEX COMMAND...: COMMAND made INDEX. Runs it under $MPIRUN, and kills COUNT ranks."""

import os
import random
import signal
import sqlite3
import subprocess
import sys
import time
from contextlib import closing, suppress
from pathlib import Path

Rows = list[tuple[object, ...]]
# A block's mark is random.
COLUMNS = {"notes": "id, labels"}
ENTRIES = (
    "SELECT path, files.id, hash, vectors.id >> 32, item, view, content"
    " FROM files JOIN vectors ON owner = key"
)


def select(index: Path, query: str) -> Rows:
    if not index.exists():
        return []
    with closing(sqlite3.connect(index, timeout=30)) as db:
        return db.execute(query).fetchall()


def require_same(first: Path, second: Path) -> None:
    tables = select(first, "SELECT name FROM sqlite_schema WHERE type = 'table' AND name NOT GLOB 'names_*'")
    assert select(first, ENTRIES)
    for (table,) in tables:
        query = f"SELECT {COLUMNS.get(str(table), '*')} FROM {table}"
        assert select(first, query) == select(second, query), f"{second} differs in its {table}"


def count_vectors(index: Path) -> object:
    return select(index, "SELECT count(*) FROM vectors HAVING count(*)")


def kill_ranks(count: int, whole: Path, command: list[str]) -> None:
    """Each run goes on from what the last kill left. The first kill comes after a commit."""
    dice, index = random.Random(1), whole.with_name("killed.index")
    wanted = set(select(whole, ENTRIES))
    note_pid = 'echo $$ >"pid${OMPI_COMM_WORLD_RANK:-$PMI_RANK}"; exec "$@"'
    kills, longest = 0, 0.2
    while kills < count:
        ranks, before, start = dice.randint(2, 4), count_vectors(index), time.monotonic()
        launch = [os.environ.get("MPIRUN", "mpirun"), "--bind-to", "none", "-n", str(ranks)]
        job = [*launch, "bash", "-c", note_pid, "-", *command, "-o", str(index)]
        with subprocess.Popen(job, stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL) as run:
            while run.poll() is None and count_vectors(index) == before:
                time.sleep(0.01)
            time.sleep(dice.uniform(0, longest) if kills else 0)
            committed = set(select(index, ENTRIES))
            with suppress(ProcessLookupError):
                if run.poll() is None:
                    os.kill(int(Path(f"pid{kills % ranks}").read_text()), signal.SIGKILL)
        subprocess.run([command[0], "info", str(index), "--check"], check=True, stdout=subprocess.DEVNULL)
        left = set(select(index, ENTRIES))
        assert committed <= left, "a commit was lost"
        assert {row[:-1] for row in left} <= {row[:-1] for row in wanted}
        if len(left) < len(wanted):
            kills += 1
            longest = (time.monotonic() - start) / 2
        else:
            assert left == wanted, "the finished index differs"
            index.unlink()
            longest /= 2
    subprocess.run([*command, "-o", str(index)], stdout=subprocess.DEVNULL, check=True)
    assert set(select(index, ENTRIES)) == wanted, "the finished index differs"
    print(f"{kills} kills lost nothing, and the index was finished to the same {len(wanted)} vectors")


if __name__ == "__main__":
    if sys.argv[1] == "same":
        require_same(Path(sys.argv[2]), Path(sys.argv[3]))
    else:
        kill_ranks(int(sys.argv[2]), Path(sys.argv[3]), sys.argv[4:])
