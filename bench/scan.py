"""The ten best of many vectors for one query, at a recall of 0.99 or more."""

import statistics
import time
from collections.abc import Callable, Iterable, Iterator
from pathlib import Path

import numpy as np

import vectors
from context import Context, made_once
from harness import Sample, Variant

TOP, RECALL, ROUND_SECONDS = 10, 0.99, 3
Search = Callable[[np.ndarray], Iterable[int]]


def dataset(context: Context, kind: str) -> np.ndarray:
    return np.load(vectors.vector_file(context, context.entries, kind), mmap_mode="r")


def queries_and_answers(context: Context, kind: str) -> list[tuple[np.ndarray, np.ndarray]]:
    queries = vectors.queries(context, kind)

    def answer(path: Path) -> None:
        np.save(path, [np.argpartition(row, -TOP)[-TOP:] for row in queries @ dataset(context, kind).T])

    answers = np.load(made_once(context.work / f"answers in {kind}.npy", answer))
    return list(zip(queries, answers, strict=True))


def try_queries(search: Search, cases: list[tuple[np.ndarray, np.ndarray]]) -> Sample:
    """The mean, since a few hard queries can take most of the time. A slow search gets fewer queries."""
    seconds, recalls = [], []
    for query, answer in cases:
        start = time.perf_counter()
        found = search(query)
        seconds.append(time.perf_counter() - start)
        recalls.append(len(set(found) & set(answer)) / TOP)
        if sum(seconds) > ROUND_SECONDS:
            break
    return {"ms": 1e3 * statistics.mean(seconds), "recall": statistics.mean(recalls)}


def searching(context: Context, kind: str, setting: str, search: Search, facts: Sample) -> Variant:
    cases = queries_and_answers(context, kind)
    try_queries(search, cases[:3])
    return Variant(("one query",), setting, lambda: try_queries(search, cases) | facts)


def with_shapeseek(context: Context, _precision: str, kind: str) -> Iterator[Variant]:
    import shapeseek

    index = shapeseek.Index(vectors.index_file(context, context.entries, kind), threads=context.threads)

    def search(query: np.ndarray) -> list[int]:
        return [int(result.path.rpartition("/")[2]) for result in index.search(query, TOP, rerank=False)]

    yield searching(context, kind, "cones, sketches, codes, then exact scores", search, {})


def with_usearch(context: Context, _precision: str, kind: str) -> Iterator[Variant]:
    from usearch import index as usearch

    data = np.array(dataset(context, kind))

    def search(query: np.ndarray) -> np.ndarray:
        return usearch.search(
            data, query, TOP, usearch.MetricKind.IP, exact=True, threads=context.threads
        ).keys

    yield searching(context, kind, "exact", search, {})
