"""The ten best of many vectors for one query, by every exhaustive scan."""

import itertools
import statistics
import time
from collections.abc import Callable, Iterable, Iterator
from functools import partial
from pathlib import Path

import numpy as np

import vectors
from context import Context, made_once
from harness import Sample, Variant

TOP, QUERIES, QUERIES_A_ROUND = 10, 100, 25


def dataset(context: Context) -> np.ndarray:
    return np.load(vectors.vector_file(context, context.entries), mmap_mode="r")


def queries_and_answers(context: Context) -> Iterable[tuple[np.ndarray, np.ndarray]]:
    queries = vectors.clustered(QUERIES, 0)[0]

    def answer(path: Path) -> None:
        np.save(path, np.argpartition(queries @ dataset(context).T, -TOP)[:, -TOP:])

    answers = np.load(made_once(context.cache / f"answers-{context.entries}.npy", answer))
    return zip(queries, answers, strict=True)


def searching(
    context: Context, setting: str, value_bytes: int, search: Callable[[np.ndarray], Iterable[int]]
) -> Variant:
    """Each round takes the next queries. Recall is over all rounds so far."""
    cases = itertools.cycle(queries_and_answers(context))
    recalls: list[float] = []

    def run() -> Sample:
        seconds = []
        for query, answer in itertools.islice(cases, QUERIES_A_ROUND):
            start = time.perf_counter()
            found = search(query)
            seconds.append(time.perf_counter() - start)
            recalls.append(len(set(found) & set(answer)) / TOP)
        size = context.entries * vectors.WIDTH * value_bytes
        return {"ms": 1e3 * statistics.median(seconds), "recall": statistics.mean(recalls), "bytes": size}

    return Variant(("one query",), setting, run)


def with_shapeseek(context: Context, _precision: str) -> Iterator[Variant]:
    import shapeseek

    index = shapeseek.Index(vectors.index_file(context, context.entries), threads=context.threads)

    def search(query: np.ndarray) -> list[int]:
        return [int(result.path.rpartition("/")[2]) for result in index.search(query, TOP, rerank=False)]

    yield searching(context, "codes, then exact scores", 1, search)


def with_faiss(context: Context, precision: str) -> Iterator[Variant]:
    import faiss

    faiss.omp_set_num_threads(context.threads)
    data = dataset(context)
    empty = faiss.index_factory(
        vectors.WIDTH, "Flat" if precision == "f32" else "SQ8", faiss.METRIC_INNER_PRODUCT
    )
    empty.train(data[: vectors.BLOCK])
    # FAISS may give one query to one thread. Shards put the others to work.
    shards = faiss.IndexShards(vectors.WIDTH, True, True)
    for _ in range(context.threads):
        shards.add_shard(faiss.clone_index(empty))

    def search(index: faiss.Index, query: np.ndarray) -> np.ndarray:
        return index.search(query[None], TOP)[1][0]

    for setting, index in (("one index", empty), ("a shard a thread", shards)):
        index.add(data)
        label = f"{setting}; {faiss.get_compile_options().strip()}"
        yield searching(context, label, 4 if precision == "f32" else 1, partial(search, index))


def with_usearch(context: Context, precision: str) -> Iterator[Variant]:
    from usearch import index as usearch

    def encode(rows: np.ndarray) -> np.ndarray:
        if precision == "f32":
            return rows
        return np.rint(rows * (127 / np.abs(rows).max(-1, keepdims=True))).astype(np.int8)

    rows = dataset(context)
    data = np.concatenate(
        [encode(block) for block in np.split(rows, range(vectors.BLOCK, len(rows), vectors.BLOCK))]
    )
    # Each code has its own scale, which the cosine takes out again.
    metric = usearch.MetricKind.IP if precision == "f32" else usearch.MetricKind.Cos

    def search(query: np.ndarray) -> np.ndarray:
        return usearch.search(data, encode(query), TOP, metric, exact=True, threads=context.threads).keys

    yield searching(context, "exact", data.itemsize, search)
