"""What the peers' networks share. They do the same work for any input, so inputs and weights are random."""

from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor

import numpy as np

from context import T3DRN
from harness import LATENCY, THROUGHPUT, Variant, timed

BATCHES = (1, 4)
STREAM_SETTING = "a stream a thread"
SHAPES_A_STREAM = 2


def inputs(preset: str, batch: int) -> dict[str, np.ndarray]:
    random = np.random.default_rng(0)
    if preset == T3DRN:
        return {"photos": random.random((batch, 3, 224, 224), np.float32)}
    points, views = (128, (6, 1, 56, 56)) if preset == "starter" else (1024, (12, 3, 224, 224))
    return {
        "points": random.random((batch, points, 3), np.float32),
        "views": random.random((batch, *views), np.float32),
    }


def batched(batch: int, work: Callable[[], object]) -> Variant:
    return timed((LATENCY, THROUGHPUT) if batch == 1 else (THROUGHPUT,), f"batch {batch}", work, batch)


def streamed(threads: int, work: Callable[[], object], start: Callable[[], object] | None = None) -> Variant:
    """Each thread describes shapes of its own with `work`, after one call of `start`."""
    pool, shapes = ThreadPoolExecutor(threads, initializer=start), SHAPES_A_STREAM * threads
    return timed(
        (THROUGHPUT,), STREAM_SETTING, lambda: list(pool.map(lambda _: work(), range(shapes))), shapes
    )
