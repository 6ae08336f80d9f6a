"""The same jobs on the same real files, through the command, the C library, Python and HTTP."""

import json
import os
import shutil
import subprocess
import tempfile
import time
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from urllib.parse import urlencode

import command
import serving
from context import HERE, MESH_SUFFIXES, Context, evenly, files_below, made_once
from harness import Sample, Variant

INDEX, EMBED, BY_FILE, BY_WORDS = "index", "embed", "search by file", "search by words"
DUPLICATES, COMPARE = "duplicates", "compare"
SEARCHES = (BY_FILE, BY_WORDS)
QUERIES, PAIR_BYTES_A_FILE = 20, 500


@dataclass(frozen=True)
class Job:
    """A search's first word is not timed, unless each has a process of its own."""

    name: str
    index: Path
    words: Sequence[str]


def sizes(context: Context) -> tuple[int, int]:
    return context.shapes, 10 * context.shapes


def jobs_of(context: Context, count: int) -> dict[str, Sequence[str]]:
    """The collection and the pair that is compared both grow with `count`."""
    meshes = files_below(context.collections[0], MESH_SUFFIXES)
    if len(meshes) <= count + QUERIES:
        raise ValueError(f"{context.collections[0]} needs over {count + QUERIES} meshes")
    chosen = evenly(meshes, count)

    def copy(folder: Path) -> None:
        folder.mkdir()
        for number, mesh in enumerate(chosen):
            shutil.copy(mesh, folder / f"{mesh.parent.name} {number}{mesh.suffix}")

    folder = made_once(context.work / f"collection of {count}", copy)
    files, queries = sorted(folder.iterdir()), evenly(sorted(set(meshes) - set(chosen)), 1 + QUERIES)
    pair = sorted(files, key=lambda file: abs(file.stat().st_size - PAIR_BYTES_A_FILE * count))[:2]
    return {
        INDEX: [str(folder)],
        EMBED: [*map(str, files)],
        BY_FILE: [*map(str, queries)],
        BY_WORDS: [query.parent.name for query in queries],
        DUPLICATES: [""],
        COMPARE: [*map(str, pair)],
    }


def ms_of(work: Callable[[], object]) -> float:
    start = time.perf_counter()
    work()
    return 1e3 * (time.perf_counter() - start)


def after_first(search: Callable[[str], object], words: Sequence[str]) -> float:
    search(words[0])
    return ms_of(lambda: [*map(search, words[1:])])


def by_command(context: Context, job: Job) -> float:
    calls: dict[str, list[tuple[object, ...]]] = {
        INDEX: [("index", *job.words, "-o", job.index)],
        EMBED: [("embed", *job.words, "-o", context.work / "embedded.npy")],
        BY_FILE: [("search", job.index, word) for word in job.words[1:]],
        BY_WORDS: [("search", job.index, "--text", word) for word in job.words[1:]],
        DUPLICATES: [("duplicates", job.index)],
        COMPARE: [("compare", *job.words)],
    }
    return sum(command.run(context, *call)[0]["ms"] for call in calls[job.name])


def by_library(context: Context, job: Job) -> float:
    folder = next(context.program.parents[1].glob("lib*/**/libshapeseek.so")).parent
    program = context.helper(
        "calls", f"-I{HERE.parent}/src", f"-L{folder}", f"-Wl,-rpath,{folder}", "-lshapeseek"
    )
    return float(subprocess.check_output([program, job.name, str(context.threads), job.index, *job.words]))


def by_python(context: Context, job: Job) -> float:
    import shapeseek

    index = shapeseek.Index(job.index, threads=context.threads, progress=False)
    if job.name in SEARCHES:
        return after_first(
            index.search if job.name == BY_FILE else lambda text: index.search(text=text), job.words
        )
    if job.name == EMBED:
        return ms_of(partial(index.model.embed, job.words))
    if job.name == COMPARE:
        return ms_of(partial(shapeseek.compare, job.words[0], job.words[1], threads=context.threads))
    return ms_of(partial(index.update, job.words) if job.name == INDEX else index.duplicates)


def by_http(context: Context, job: Job) -> float:
    with serving.started(context, job.index) as server:

        def search(word: str) -> bytes:
            if job.name == BY_WORDS:
                return server.ask(f"/api/search?{urlencode({'text': word})}")
            return server.ask(f"/api/search?{urlencode({'name': Path(word).name})}", Path(word).read_bytes())

        def await_duplicates() -> None:
            while json.loads(server.ask("/api/duplicates"))["state"] != "done":
                time.sleep(0.01)

        if job.name != COMPARE:
            return after_first(search, job.words) if job.name in SEARCHES else ms_of(await_duplicates)
        first, second = (
            json.loads(server.ask(f"/api/entries?{urlencode({'name': Path(word).name})}"))["entries"][0]["id"]
            for word in job.words
        )
        return server.ms(f"/api/entries/{first}/compare?with={second}")


WAYS = {"command": by_command, "library": by_library, "Python": by_python, "HTTP": by_http}


def timing(context: Context, _precision: str, way: str, count: int) -> Iterator[Variant]:
    jobs = jobs_of(context, count)
    index = made_once(
        context.work / f"collection of {count}.index",
        lambda path: command.run(context, "index", *jobs[INDEX], "-o", path),
    )

    def run(name: str) -> Sample:
        with tempfile.TemporaryDirectory(dir=context.work) as home:
            os.environ["XDG_CACHE_HOME"] = home
            ms = WAYS[way](context, Job(name, Path(home, "index") if name == INDEX else index, jobs[name]))
        return {"ms": ms / (QUERIES if name in SEARCHES else 1)}

    for name in jobs:
        if way != "HTTP" or name not in (INDEX, EMBED):
            yield Variant((name,), f"mean of {QUERIES}" if name in SEARCHES else "", partial(run, name))
