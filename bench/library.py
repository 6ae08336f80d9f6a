"""Shapeseek through its library. The structures mirror shapeseek.h."""

import ctypes
import os
from collections.abc import Iterator
from ctypes import POINTER, Structure, byref, c_char_p, c_double, c_float, c_int, c_size_t, c_void_p
from pathlib import Path

import numpy as np

import command
from context import Context
from harness import LATENCY, THROUGHPUT, Variant, timed

PRECISIONS = ("auto", "f32", "bf16", "int8")
LONGEST_DESCRIPTOR = 1 << 16


class Options(Structure):
    _fields_ = [
        *((name, c_int) for name in ("threads", "precision", "up", "keep_views", "keep_points")),
        *((name, c_void_p) for name in ("progress", "skipped", "user")),
        *((name, c_int) for name in ("up_is_set", "views")),
        ("turn", ctypes.c_uint64),
        ("cluster", c_void_p),
        ("memory", c_size_t),
        ("reserved", ctypes.c_uint64 * 8),
    ]


class Match(Structure):
    _fields_ = [("path", c_char_p), ("score", c_float), ("rest", ctypes.c_uint64 * 73)]


class Results(Structure):
    _fields_ = [("matches", POINTER(Match)), ("count", c_size_t), ("rest", ctypes.c_uint64 * 12)]


class Scores(Structure):
    _fields_ = [("counts", c_size_t * 3), ("scores", c_double * 5), ("reserved", ctypes.c_uint64 * 4)]


def address(array: np.ndarray) -> c_void_p:
    return c_void_p(array.ctypes.data)


class Library:
    def __init__(self, context: Context, precision: str = "auto") -> None:
        self.functions = ctypes.CDLL(str(context.library))
        self.functions.ssk_last_error.restype = c_char_p
        self.options = byref(Options(context.threads, PRECISIONS.index(precision)))

    def call(self, function: str, *arguments: object) -> None:
        converted = (os.fsencode(value) if isinstance(value, Path) else value for value in arguments)
        if self.functions[function](*converted) != 0:
            raise RuntimeError(self.functions.ssk_last_error().decode())

    def open(self, function: str, path: Path) -> c_void_p:
        handle = c_void_p()
        self.call(function, path, self.options, byref(handle))
        return handle

    def search(self, index: c_void_p, query: np.ndarray, count: int) -> list[bytes]:
        results = Results()
        self.call("ssk_search_descriptor", index, address(query), c_size_t(count), byref(results))
        paths = [match.path for match in results.matches[: results.count]]
        self.functions.ssk_results_free(byref(results))
        return paths

    def score(self, descriptors: np.ndarray, labels: np.ndarray) -> None:
        count, width = descriptors.shape
        arguments = (address(descriptors), address(labels), c_size_t(count), width)
        self.call("ssk_score_descriptors", *arguments, self.options, byref(Scores()))


def describing(context: Context, precision: str, preset: str, trained: bool) -> Iterator[Variant]:
    library, path = Library(context, precision), command.model_file(context, precision, preset, trained)
    single, bulk = (library.open("ssk_model_open", path) for _ in range(2))
    few, many = context.inputs(preset, 8), context.inputs(preset, min(context.shapes, 12 * context.threads))
    descriptor = np.empty(LONGEST_DESCRIPTOR, np.float32)
    paths = (c_char_p * len(many))(*map(os.fsencode, many))

    def describe() -> None:
        for mesh in few:
            library.call("ssk_describe", single, mesh, address(descriptor))

    def embed() -> None:
        output = context.work / f"embedded-{os.getpid()}.npy"
        library.call("ssk_embed", bulk, paths, c_size_t(len(many)), output, byref(c_size_t()))

    yield timed((LATENCY,), f"ssk_describe, mean of {len(few)} files", describe, len(few))
    yield timed((THROUGHPUT,), f"ssk_embed, {len(many)} files", embed, len(many))
