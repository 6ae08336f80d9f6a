"""Cached products of the PyTorch reference. PyTorch is loaded only to make them, and in another process, so
that its threads never share one with another runtime."""

import multiprocessing
from concurrent.futures import ProcessPoolExecutor
from functools import partial
from hashlib import sha256
from importlib import import_module
from pathlib import Path
from typing import Any

from context import HERE, Context, made_once


def call_torch(function: str, *arguments: object) -> Any:
    return getattr(import_module("peer_torch"), function)(*arguments)


def call_torch_apart(function: str, *arguments: object) -> Any:
    with ProcessPoolExecutor(1, multiprocessing.get_context("spawn")) as pool:
        return pool.submit(call_torch, function, *arguments).result()


def folder(context: Context) -> Path:
    sources = b"".join((HERE / name).read_bytes() for name in ("scapvnet.py", "t3drn.py", "peer_torch.py"))
    return context.cache / f"exports-{sha256(sources).hexdigest()[:12]}"


def onnx_file(context: Context, preset: str, batch: int) -> Path:
    path = folder(context) / f"{preset}-{batch}.onnx"
    return made_once(path, partial(call_torch_apart, "export", preset, batch))


def multiply_adds(context: Context, preset: str, training: bool) -> int:
    """For one shape or image, as the reference does it."""
    path = folder(context) / f"{preset}-{'train' if training else 'describe'}.count"
    made_once(path, lambda new: new.write_text(str(call_torch_apart("multiply_adds", preset, training))))
    return int(path.read_text())
