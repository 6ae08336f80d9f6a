"""kills.py PROGRAM COUNT: kills first runs, updates and rebuilds at random, and checks what is left."""

import json
import os
import random
import shutil
import sqlite3
import subprocess
import sys
import time
from contextlib import closing
from pathlib import Path

PROGRAM, COUNT = sys.argv[1], int(sys.argv[2])
FOLDER = Path("killed").absolute()
INDEX, PARTS = FOLDER / "index", FOLDER / "parts"
UPDATE = [PROGRAM, "index", str(PARTS), "-o", str(INDEX), "--quiet"]
FILES, CONTENTS = 300, 12
dice = random.Random(1)


def tetrahedron(height: float) -> str:
    return f"OFF\n4 4 0\n0 0 0\n3 0 0\n0 2 0\n0 0 {height}\n3 0 2 1\n3 0 1 3\n3 1 2 3\n3 2 0 3\n"


def stir() -> set[bytes]:
    """Adds, changes and removes files, and returns those that there are. Most are copies, which leaves more
    of a run's time for its commits."""
    contents = [tetrahedron(dice.uniform(1, 9)) for _ in range(CONTENTS)]
    for name in dice.sample(range(FILES), FILES * 2 // 3):
        path = PARTS / f"{name}.off"
        if dice.random() < 0.3:
            path.unlink(missing_ok=True)
        else:
            path.write_text(dice.choice(contents))
    return {os.fsencode(path) for path in PARTS.iterdir()}


def stored(check: bool = False) -> set[bytes]:
    if not INDEX.exists():
        return set()
    with closing(sqlite3.connect(INDEX, timeout=30)) as db:
        paths = {path for (path,) in db.execute("SELECT path FROM files")}
        if check:
            subprocess.run([PROGRAM, "info", str(INDEX), "--check"], check=True, stdout=subprocess.DEVNULL)
        return paths


def found() -> set[bytes]:
    command = [PROGRAM, "search", str(INDEX), str(FOLDER / "query.off"), "-k", str(FILES), "--json"]
    return {os.fsencode(match["path"]) for match in json.loads(subprocess.check_output(command))["results"]}


def complete() -> float:
    start = time.monotonic()
    subprocess.run(UPDATE, check=True, stdout=subprocess.DEVNULL)
    return time.monotonic() - start


PARTS.mkdir(parents=True)
(FOLDER / "query.off").write_text(tetrahedron(4))
stir()
longest, kills, journals = complete(), 0, 0
while kills < COUNT:
    files = stir()
    if kills % 5 == 3:
        INDEX.unlink()
    committed = stored()
    with subprocess.Popen(UPDATE + ["--rebuild"] * (kills % 5 == 4), stdout=subprocess.DEVNULL) as run:
        time.sleep(dice.uniform(0, longest))
        if dice.random() < 0.3:  # not always, since looking waits until a commit is over
            committed |= stored()
        run.kill()
    was_killed = run.returncode != 0
    kills += was_killed
    longest *= 1.05 if was_killed else 0.8
    journals += Path(f"{INDEX}-journal").exists()
    left = found() if INDEX.exists() else set()
    assert left == stored(check=True)
    assert committed & files <= left
    complete()
    assert stored(check=True) == files
    assert sorted(os.listdir(FOLDER)) == ["index", "parts", "query.off"]
shutil.rmtree(FOLDER)
print(f"{kills} kills, {journals} of them within a commit")
