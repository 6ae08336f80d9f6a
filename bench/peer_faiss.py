"""FAISS's indexes, each searched just widely enough, and re-scored, to reach the recall."""

import sys
import time
from collections.abc import Iterator
from functools import partial

import faiss
import numpy as np

import scan
import vectors
from context import Context
from harness import Variant

# Each is tried in turn, until one reaches the recall.
SHORTLIST_FACTORS = (1, 1.5, 2, 3, 5, 7, 10, 15, 20, 30, 50, 70, 100, 150, 200, 300, 500, 1000)
BREADTHS = (1, 2, 3, 4, 6, 8, 12, 16, 24, 32, 48, 64, 96, 128, 192, 256, 384, 512, 1024)


def factory_strings(family: str, width: int) -> list[str]:
    """All use distances, which rank unit vectors as cosines do, and which a PCA's centring keeps."""
    reduced = [f"PCAR{4 * parts},PQ{parts}x4fs" for parts in (16, 32, 64)]
    padding = f"Pad{width + -width % 16}," if width % 16 else ""  # other widths get scalar code
    return {
        "flat": ["Flat"],
        "8-bit": [f"{padding}SQ8"],
        "fast-scan PQ": reduced + [f"PQ{parts}x4fs" for parts in (32, 64) if width % parts == 0],
        "RaBitQ": [f"RR{width},RaBitQfs", "PCAR128,RaBitQfs"],
        "IVF": [f"{padding}IVF1024,SQ8"],
        "HNSW": [f"{padding}HNSW16,SQ8"],
    }[family]


def top_ten(index: faiss.Index, query: np.ndarray) -> np.ndarray:
    return index.search(query[None], scan.TOP)[1][0]


def rescored(base: faiss.Index, exact: faiss.Index, factor: float) -> faiss.Index:
    refined = faiss.IndexRefine(base, exact)
    refined.k_factor = factor
    return refined


def arrangements(empty: faiss.Index, data: np.ndarray, threads: int) -> Iterator[tuple[str, faiss.Index]]:
    """FAISS may give one query to one thread. Shards put the others to work."""
    stored = faiss.serialize_index(empty)
    empty.add(data)
    yield "one index", empty
    shards = faiss.IndexShards(empty.d, True, True)
    for part in np.array_split(data, threads):
        shard = faiss.deserialize_index(stored)
        shard.add(part)
        shards.add_shard(shard)
    yield "a shard a thread", shards


def settings_of(family: str, index: faiss.Index, exact: faiss.Index) -> Iterator[tuple[str, faiss.Index]]:
    if family == "flat":
        yield "", index
    elif family in ("IVF", "HNSW"):
        key = "nprobe" if family == "IVF" else "efSearch"
        for breadth in BREADTHS:
            faiss.ParameterSpace().set_index_parameter(index, key, breadth)
            yield f", {key} {breadth}, 20 re-scored", rescored(index, exact, 2)
    else:
        for factor in SHORTLIST_FACTORS:
            yield f", {scan.TOP * factor:.0f} re-scored", rescored(index, exact, factor)


def searching(context: Context, _precision: str, kind: str, family: str) -> Iterator[Variant]:
    faiss.omp_set_num_threads(context.threads)
    data, cases = scan.dataset(context, kind), scan.queries_and_answers(context, kind)
    exact = faiss.IndexFlatL2(data.shape[1])
    if family != "flat":
        exact.add(data)
    for description in factory_strings(family, data.shape[1]):
        start = time.perf_counter()
        empty = faiss.index_factory(data.shape[1], description)
        empty.train(data[: vectors.BLOCK])
        facts: dict[str, float] = {}
        for arrangement, index in arrangements(empty, data, context.threads):
            facts = facts or {
                "build_s": time.perf_counter() - start,
                "held_mb": (faiss.serialize_index(index).size + exact.codes.size()) / 1e6,
            }
            for setting, tuned in settings_of(family, index, exact):
                if scan.try_queries(partial(top_ten, tuned), cases)["recall"] >= scan.RECALL:
                    label = f"{description}, {arrangement}{setting}"
                    yield scan.searching(context, kind, label, partial(top_ten, tuned), facts)
                    break
            else:
                print(f"FAISS {description}, {arrangement}: no setting reaches the recall", file=sys.stderr)
            if family in ("IVF", "HNSW"):
                break
