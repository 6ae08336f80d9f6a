"""Shapeseek through its Python package, which is imported only once the context has said where it lies."""

from collections.abc import Iterator
from typing import Any

import command
from context import Context
from harness import LATENCY, THROUGHPUT, Variant, timed


def describing(context: Context, precision: str, preset: str, trained: bool) -> Iterator[Variant]:
    import shapeseek

    path = command.model_file(context, precision, preset, trained)
    options: Any = {"threads": context.threads, "precision": precision, "progress": False}
    single, bulk = (shapeseek.Model(path, **options) for _ in range(2))
    few, many = context.inputs(preset, 8), context.inputs(preset, min(context.shapes, 12 * context.threads))
    yield timed(
        (LATENCY,), f"embed, mean of {len(few)} files", lambda: list(map(single.embed, few)), len(few)
    )
    yield timed((THROUGHPUT,), f"embed, {len(many)} files", lambda: bulk.embed(many), len(many))
