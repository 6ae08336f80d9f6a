"""Times contestants in alternating rounds.

Each is set up once, in a process of its own, so that a crash costs only its rows. That process is stopped
while the others run, so that its idle threads cannot spin.
"""

import contextlib
import importlib
import multiprocessing
import os
import signal
import sys
import time
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from multiprocessing.connection import Connection, wait
from typing import Any

from context import Context

Sample = dict[str, float]  # "ms" an item, and perhaps "peak_mb", "recall", "found", "build_s" or "held_mb"
Row = dict[str, Any]

LATENCY, THROUGHPUT, TRAINING = "latency", "throughput", "training"
CONTENDER_MARGIN = 1.1  # a setting that is further behind its contestant's best is not timed again


@dataclass(frozen=True)
class Variant:
    """One way to do some jobs. A contestant's time for a job is that of its best variant."""

    jobs: tuple[str, ...]
    setting: str
    run: Callable[[], Sample]


@dataclass(frozen=True)
class Contestant:
    name: str
    precision: str
    setup: (
        str  # "module.function", which takes the context, the precision and `arguments`, and yields variants
    )
    arguments: tuple[Any, ...] = ()
    obeys_isa: bool = True

    @property
    def label(self) -> str:
        return f"{self.name} {self.precision}"


def timed(jobs: tuple[str, ...], setting: str, work: Callable[[], object], items: int) -> Variant:
    """Warms `work` up. A sample is then the best of as many calls as fill a short while."""

    def run() -> Sample:
        seconds: list[float] = []
        while sum(seconds) < 0.3:
            start = time.perf_counter()
            work()
            seconds.append(time.perf_counter() - start)
        return {"ms": 1e3 * min(seconds) / items}

    work()
    return Variant(jobs, setting, run)


def serve(pipe: Connection, context: Context, contestant: Contestant) -> None:
    module, function = contestant.setup.split(".")
    try:
        setup = getattr(importlib.import_module(module), function)
        variants = list(setup(context, contestant.precision, *contestant.arguments))
        pipe.send([(variant.jobs, variant.setting) for variant in variants])
        while True:
            pipe.send(variants[pipe.recv()].run())
    except Exception as error:
        pipe.send(f"{type(error).__name__}: {error}")
        raise


class Worker:
    def __init__(self, context: Context, contestant: Contestant) -> None:
        self.contestant = contestant
        self.variants: list[tuple[tuple[str, ...], str]] = []
        self.samples: dict[int, list[Sample]] = {}
        self.error = ""
        spawning = multiprocessing.get_context("spawn")
        self.pipe, far_end = spawning.Pipe()
        self.process = spawning.Process(target=serve, args=(far_end, context, contestant))
        self.process.start()
        far_end.close()

    def signal(self, number: int) -> None:
        if self.process.pid and self.process.is_alive():
            os.kill(self.process.pid, number)

    def answer(self) -> Any:
        """The process's next message, or None once it has failed."""
        try:
            message = self.pipe.recv()
        except (EOFError, ConnectionError):
            self.process.join()
            message = f"the process ended with status {self.process.exitcode}"
        self.signal(signal.SIGSTOP)
        if not isinstance(message, str):
            return message
        self.error = " ".join(message.split())[:300]
        print(f"{self.contestant.label} failed: {self.error}", file=sys.stderr)
        return None

    def best_ms(self, place: int) -> float:
        return min(sample["ms"] for sample in self.samples[place])

    def best_variant(self, job: str) -> int:
        return min((place for place in self.samples if job in self.variants[place][0]), key=self.best_ms)

    def is_contender(self, place: int) -> bool:
        return place not in self.samples or any(
            self.best_ms(place) <= CONTENDER_MARGIN * self.best_ms(self.best_variant(job))
            for job in self.variants[place][0]
        )

    def run_round(self) -> None:
        for place in range(len(self.variants)):
            if not self.error and self.is_contender(place):
                self.signal(signal.SIGCONT)
                with contextlib.suppress(BrokenPipeError):  # the answer says how it ended
                    self.pipe.send(place)
                if sample := self.answer():
                    self.samples.setdefault(place, []).append(sample)

    def rows(self, isa: str) -> Iterator[Row]:
        who = self.contestant
        common = {"name": who.name, "precision": who.precision, "held": who.obeys_isa or isa == "native"}
        if self.error:
            yield common | {"error": self.error}
        for job in dict.fromkeys(job for place in self.samples for job in self.variants[place][0]):
            best = self.best_variant(job)
            tried = {
                setting: [sample["ms"] for sample in self.samples.get(place, [])]
                for place, (jobs, setting) in enumerate(self.variants)
                if job in jobs
            }
            found = {"job": job, "setting": self.variants[best][1], "ms": self.best_ms(best), "tried": tried}
            yield common | self.samples[best][-1] | found


def finish_one_setup(starting: list[Worker]) -> None:
    ready = wait([worker.pipe for worker in starting])
    worker = next(worker for worker in starting if worker.pipe in ready)
    worker.variants = worker.answer() or []
    starting.remove(worker)


def compete(context: Context, contestants: list[Contestant]) -> list[Row]:
    workers: list[Worker] = []
    starting: list[Worker] = []
    try:
        for contestant in contestants:
            if len(starting) == min(context.threads, 4):
                finish_one_setup(starting)
            workers.append(Worker(context, contestant))
            starting.append(workers[-1])
        while starting:
            finish_one_setup(starting)
        for _ in range(context.rounds):
            for worker in workers:
                worker.run_round()
        return [row for worker in workers for row in worker.rows(context.isa)]
    finally:
        for worker in workers:
            worker.process.kill()
            worker.process.join()
