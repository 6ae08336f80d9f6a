"""The server on loopback: searches under wrk, uploads and thumbnails, each small and large.

The large index is held at 64 connections for SERVE_SECONDS, by default 60. An error, or memory that grows
after the warm-up, fails the section.
"""

import contextlib
import http.client
import json
import os
import shutil
import statistics
import subprocess
import time
from collections.abc import Iterator
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from urllib.parse import urlsplit

import command
import scaling
import vectors
from context import HERE, Context, made_once
from harness import Sample, Variant

CONNECTIONS, SHORT_SECONDS = 64, 3
HELD_SECONDS = int(os.environ.get("SERVE_SECONDS", "60"))
MOST_GROWTH_MB = 2
TRIANGLES = (5_000, 500_000)


@dataclass(frozen=True)
class Server:
    url: str
    process: int

    def ask(self, path: str, body: bytes | None = None) -> bytes:
        with contextlib.closing(http.client.HTTPConnection(urlsplit(self.url).netloc)) as connection:
            connection.request("POST" if body else "GET", path, body)
            response = connection.getresponse()
            if response.status >= 300:
                raise RuntimeError(f"{path} gave {response.status}: {response.read()!r}")
            return response.read()

    def ms(self, path: str, body: bytes | None = None) -> float:
        start = time.perf_counter()
        self.ask(path, body)
        return 1e3 * (time.perf_counter() - start)

    def entries(self) -> list[str]:
        return [
            f"/api/entries/{each['id']}"
            for each in json.loads(self.ask("/api/entries?limit=1000"))["entries"]
        ]

    def megabytes(self, field: str) -> float:
        """Of the server alone, without the processes that read files."""
        return (
            int(Path(f"/proc/{self.process}/status").read_text().partition(f"{field}:")[2].split()[0])
            * 1024
            / 1e6
        )

    def cpu_ms(self) -> float:
        ticks = Path(f"/proc/{self.process}/stat").read_text().rpartition(")")[2].split()[11:13]
        return 1e3 * sum(map(int, ticks)) / os.sysconf("SC_CLK_TCK")

    def load(self, paths: list[str], connections: int, seconds: int) -> dict[str, float]:
        """Growth is the peak of the run's second half over that of its first. It leaves out the index's
        mapped pages, which the system can take back."""
        words = [
            "wrk",
            "-t1",
            f"-c{connections}",
            f"-d{seconds}",
            "--timeout=30",
            "-s",
            str(HERE / "serving.lua"),
        ]
        memory, cpu_before = [], self.cpu_ms()
        with subprocess.Popen([*words, self.url, "--", *paths], stdout=subprocess.PIPE) as wrk:
            while wrk.poll() is None:
                time.sleep(0.25)
                memory.append(self.megabytes("RssAnon"))
            figures = json.loads(wrk.communicate()[0].splitlines()[-1])
        if figures["errors"]:
            raise RuntimeError(f"{figures['errors']} of {figures['requests']} requests failed")
        half = len(memory) // 2
        return figures | {
            "growth_mb": max(memory[half:]) - max(memory[:half]),
            "cpu_ms": (self.cpu_ms() - cpu_before) / figures["requests"],
        }


@contextlib.contextmanager
def started(context: Context, index: Path) -> Iterator[Server]:
    words = [
        context.program,
        "serve",
        index,
        "--listen",
        "127.0.0.1:0",
        "--quiet",
        "--threads",
        context.threads,
    ]
    with subprocess.Popen([*map(str, words)], stdout=subprocess.PIPE, text=True) as process:
        try:
            assert process.stdout
            yield Server(process.stdout.readline().strip(), process.pid)
        finally:
            process.terminate()


def under_load(context: Context, index: Path, action: str, connections: int, seconds: int) -> Sample:
    """One connection's time is its median; that of many is the run's length over its requests."""
    with started(context, index) as server:
        paths = [f"{entry}/{action}" for entry in server.entries()]
        server.load(paths, connections, 1)
        figures = server.load(paths, connections, seconds)
        if figures["growth_mb"] > MOST_GROWTH_MB:
            raise RuntimeError(f"memory grew by {figures['growth_mb']:.1f} MB")
        ms = figures["median_ms"] if connections == 1 else figures["ms"] / figures["requests"]
        return figures | {"ms": ms, "peak_mb": server.megabytes("VmHWM")}


def uploading(context: Context, index: Path, mesh: Path) -> Sample:
    with started(context, index) as server:
        times = [server.ms(f"/api/search?name={mesh.name}", mesh.read_bytes()) for _ in range(6)]
        return {"ms": statistics.median(times[1:]), "peak_mb": server.megabytes("VmHWM")}


def first_time(context: Context, index: Path, action: str) -> Sample:
    with started(context, index) as server:
        times = [server.ms(f"{entry}/{action}") for entry in server.entries()]
        return {"ms": statistics.median(times), "peak_mb": server.megabytes("VmHWM")}


def write_variants(mesh: Path, folder: Path) -> None:
    """Their bytes differ, so that each needs a picture of its own."""
    folder.mkdir()
    for number in range(5):
        with shutil.copyfile(mesh, folder / f"{number}.off").open("a") as file:
            file.write(f"# {number}\n")


def serving(context: Context, _precision: str) -> Iterator[Variant]:
    """By default 1,000 and 100,000 entries."""
    for share, seconds in ((1000, SHORT_SECONDS), (10, HELD_SECONDS)):
        entries = max(context.entries // share, 20)
        similar = partial(under_load, context, vectors.index_file(context, entries), "similar")
        job = f"more like this, {entries:,} entries"
        yield Variant((job,), "one connection, median", partial(similar, 1, SHORT_SECONDS))
        yield Variant(
            (f"{job}, {CONNECTIONS} connections",),
            f"a request, over {seconds} s",
            partial(similar, CONNECTIONS, seconds),
        )
    for count in TRIANGLES:
        mesh = made_once(context.cache / f"torus-{count}.off", partial(scaling.write_torus, count))
        folder = made_once(context.work / f"served-{count}", partial(write_variants, mesh))
        index = context.work / f"served-{count}.index"
        command.run(context, "index", folder, "-o", index)
        yield Variant((f"upload, {count:,} triangles",), "median", partial(uploading, context, index, mesh))
        for action in ("thumbnail", "mesh"):
            job = f"{action}, {count:,} triangles"
            yield Variant((job,), "not cached, median", partial(first_time, context, index, action))
    cached = partial(under_load, context, context.work / f"served-{TRIANGLES[0]}.index", "thumbnail")
    job = f"cached thumbnail, {CONNECTIONS} connections"
    yield Variant((job,), f"a request, over {SHORT_SECONDS} s", partial(cached, CONNECTIONS, SHORT_SECONDS))
