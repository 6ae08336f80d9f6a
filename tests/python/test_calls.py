"""Threads, processes, progress and interruptions."""

import contextlib
import io
import multiprocessing
import os
import pickle
import signal
import threading
import time
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import numpy as np
import pytest
from conftest import CORNER, TETRAHEDRON
from numpy.testing import assert_array_equal

import shapeseek
from shapeseek._binding import lib
from shapeseek._errors import check

MESH = (CORNER, TETRAHEDRON)


@pytest.fixture(autouse=True)
def quick_polls(monkeypatch: pytest.MonkeyPatch) -> None:
    monkeypatch.setattr("shapeseek._calls.POLL_SECONDS", 0.001)


def test_each_status_has_an_exception() -> None:
    statuses = {kind.status for kind in shapeseek.Error.__subclasses__()}
    assert statuses == set(range(1, len(statuses) + 1))
    assert lib.ssk_status_name(len(statuses) + 1) == lib.ssk_status_name(99)
    with pytest.raises(MemoryError):
        shapeseek.Model(memory=1).embed(MESH)
    with pytest.raises(shapeseek.InvalidError, match="precision is one of"):
        shapeseek.Model(precision="f16")  # type: ignore[arg-type]
    with pytest.raises(TypeError, match="unknown option 'thread'"):
        shapeseek.Index("index", thread=1)  # type: ignore[call-arg]


def test_ctrl_c_cancels_a_batch_and_leaves_the_model_usable(monkeypatch: pytest.MonkeyPatch) -> None:
    """The signal comes from Python code that runs while the library is at work."""
    seen: list[int] = []

    def press(task: str, done: int, total: int) -> None:
        seen.append(done)
        if total > 2:
            os.kill(os.getpid(), signal.SIGINT)

    def note(status: int) -> None:
        statuses.append(status)
        check(status)

    model, statuses = shapeseek.Model(progress=press), list[int]()
    monkeypatch.setattr("shapeseek._calls.check", note)
    previous = signal.signal(signal.SIGINT, signal.default_int_handler)  # a background job ignores it
    try:
        with pytest.raises(KeyboardInterrupt):
            model.embed([MESH] * 5000)
    finally:
        signal.signal(signal.SIGINT, previous)
    assert statuses == [lib.SSK_CANCELLED]
    assert threading.active_count() == 1
    assert model.embed([MESH] * 2).any(axis=1).all()
    assert seen[-1] == 2


def test_progress_is_drawn_only_for_a_reader(
    monkeypatch: pytest.MonkeyPatch, starter: shapeseek.Model
) -> None:
    monkeypatch.setattr("shapeseek._progress.SILENT_SECONDS", 0)
    monkeypatch.setattr("sys.stderr", stream := io.StringIO())
    starter.embed([MESH] * 2)
    assert stream.getvalue() == ""
    monkeypatch.setattr(stream, "isatty", lambda: True)
    starter.embed([MESH] * 2)
    assert "\rdescribing 2/2" in stream.getvalue() and stream.getvalue().endswith(" \r")


def test_threads_share_an_index(index: shapeseek.Index) -> None:
    wanted, rows = index.search(MESH), index.model.embed([MESH, CORNER])

    def work(number: int) -> None:
        assert index.search(MESH) == wanted
        assert_array_equal(index.model.embed([MESH, CORNER]), rows)
        if number % 2:
            index.close()

    with ThreadPoolExecutor(3) as pool:
        list(pool.map(work, range(6)))


def running_threads() -> int:
    count = 0
    for task in Path("/proc/self/task").iterdir():
        with contextlib.suppress(FileNotFoundError, ProcessLookupError):
            count += "(running)" in (task / "status").read_text()
    return count


@pytest.mark.filterwarnings("ignore:.*multi-threaded")  # the library ends its idle threads first
def test_a_forked_process_goes_on(index: shapeseek.Index, starter: shapeseek.Model, kit: Path) -> None:
    wanted, rows = index.search(kit / "corner.off"), starter.embed([MESH, MESH])

    def work() -> None:
        assert index.search(kit / "corner.off") == wanted
        assert np.array_equal(starter.embed([MESH, MESH]), rows)

    # The calls' threads are still ending. Unlike glibc's allocator, the sanitizer's would stay locked in the
    # child if one of them held it.
    while "libasan" in os.environ.get("LD_PRELOAD", "") and running_threads() > 1:
        time.sleep(0.01)
    child = multiprocessing.get_context("fork").Process(target=work, daemon=True)
    child.start()
    child.join(timeout=120)
    assert child.exitcode == 0
    work()


def test_pickles(index: shapeseek.Index, starter: shapeseek.Model) -> None:
    results = index.search(MESH, fold=True)
    other_index, other_model, other_results = pickle.loads(pickle.dumps((index, starter, results)))
    assert other_index.search(MESH, fold=True) == other_results == results
    assert other_results.nothing_alike is False
    assert other_model.info() == starter.info()
