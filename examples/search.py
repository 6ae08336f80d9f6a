"""Searches an index with a shape that is held in NumPy arrays.

    python3 search.py parts.index cloud.npy
    python3 search.py parts.index vertices.npy triangles.npy

For a library outside the system's folders, set LD_LIBRARY_PATH. The structures mirror shapeseek.h.
"""

import os
import sys
from ctypes import (
    CDLL,
    POINTER,
    Structure,
    byref,
    c_char_p,
    c_float,
    c_int,
    c_size_t,
    c_uint64,
    c_void_p,
    pointer,
)

import numpy as np
from numpy.typing import NDArray

SSK_FLOAT64, SSK_INT64 = 1, 4


class Rows(Structure):
    _fields_ = [("data", c_void_p), ("count", c_size_t), ("type", c_int), ("stride", c_size_t)]


class Shape(Structure):
    _fields_ = [("vertices", Rows), ("triangles", Rows), ("reserved", c_uint64 * 4)]


class Query(Structure):
    _fields_ = [("before", c_uint64 * 17), ("shape", POINTER(Shape)), ("rest", c_uint64 * 24)]


class Match(Structure):
    _fields_ = [("path", c_char_p), ("score", c_float), ("rest", c_uint64 * 73)]


class Results(Structure):
    _fields_ = [("matches", POINTER(Match)), ("count", c_size_t), ("rest", c_uint64 * 12)]


library = CDLL("libshapeseek.so.1")
library.ssk_last_error.restype = c_char_p


def check(status: int) -> None:
    if status != 0:
        raise ValueError(os.fsdecode(library.ssk_last_error()))


def rows(array: NDArray[np.generic], kind: int) -> Rows:
    """Points into `array`, which must outlive the result."""
    if array.ndim != 2 or array.shape[1] != 3:
        raise ValueError(f"an array has the shape {array.shape} instead of (N, 3)")
    return Rows(array.ctypes.data, len(array), kind)


def search(
    index: c_void_p, vertices: NDArray[np.generic], triangles: NDArray[np.generic], count: int
) -> list[tuple[float, str]]:
    """Gives the results of a file that holds the same numbers."""
    vertices = np.ascontiguousarray(vertices, np.float64)
    triangles = np.ascontiguousarray(triangles, np.int64)
    query = Query(shape=pointer(Shape(rows(vertices, SSK_FLOAT64), rows(triangles, SSK_INT64))))
    results = Results()
    check(library.ssk_search_query(index, byref(query), c_size_t(count), byref(results)))
    found = [(match.score, os.fsdecode(match.path)) for match in results.matches[: results.count]]
    library.ssk_results_free(byref(results))
    return found


def main(index_file: str, vertex_file: str, triangle_file: str = "") -> None:
    vertices = np.load(vertex_file)
    triangles = np.load(triangle_file) if triangle_file else np.empty((0, 3))
    index = c_void_p()
    check(library.ssk_index_open(os.fsencode(index_file), None, byref(index)))
    try:
        for score, path in search(index, vertices, triangles, 10):
            print(f"{score:.3f} {path}")
    finally:
        library.ssk_index_close(index)


if __name__ == "__main__":
    if len(sys.argv) not in (3, 4):
        sys.exit("usage: search.py INDEX VERTICES.npy [TRIANGLES.npy]")
    try:
        main(*sys.argv[1:])
    except (OSError, ValueError) as error:
        sys.exit(f"search.py: {error}")
