"""Searches an index with a shape that is held in NumPy arrays.

python3 search.py parts.index cloud.npy
python3 search.py parts.index vertices.npy triangles.npy
"""

import sys

import numpy as np

import shapeseek


def main(index_file: str, vertex_file: str, triangle_file: str = "") -> None:
    vertices = np.load(vertex_file)
    query = (vertices, np.load(triangle_file)) if triangle_file else vertices
    for result in shapeseek.Index(index_file).search(query):
        print(f"{result.score:.3f} {result.path}")


if __name__ == "__main__":
    if len(sys.argv) not in (3, 4):
        sys.exit("usage: search.py INDEX VERTICES.npy [TRIANGLES.npy]")
    try:
        main(*sys.argv[1:])
    except (OSError, shapeseek.Error) as error:
        sys.exit(f"search.py: {error}")
