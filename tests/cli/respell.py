"""respell.py MESH.off NAME: writes a turned, moved and scaled copy as NAME.stl, and its cloud as NAME.xyz."""

import math
import random
import sys
from pathlib import Path

random.seed(1)
words = Path(sys.argv[1]).read_text().split()
count = int(words[1])


def moved(x, y, z):
    for angle in (0.7, 2.1, -1.3):
        x, y, z = z, x * math.cos(angle) - y * math.sin(angle), x * math.sin(angle) + y * math.cos(angle)
    return (25.4 * x + 300, 25.4 * y, 25.4 * z - 40)


def between(a, b, share):
    return tuple(p + share * (q - p) for p, q in zip(a, b, strict=True))


def area(triangle):
    a, b, c = (math.dist(triangle[i - 1], triangle[i]) for i in range(3))
    return math.sqrt(max((a + b + c) * (a + b - c) * (a - b + c) * (b + c - a), 0))


vertices = [moved(*map(float, words[4 + 3 * i : 7 + 3 * i])) for i in range(count)]
faces = [[vertices[int(word)] for word in words[i + 1 : i + 4]] for i in range(4 + 3 * count, len(words), 4)]
halves = [half for a, b, c in faces for cut in [between(a, b, 0.3)] for half in ((a, cut, c), (cut, b, c))]
facets = ("".join("vertex {} {} {}\n".format(*corner) for corner in triangle) for triangle in halves)
text = "".join(f"facet normal 0 0 0\nouter loop\n{corners}endloop\nendfacet\n" for corners in facets)
Path(sys.argv[2] + ".stl").write_text(f"solid\n{text}endsolid\n")
chosen = random.choices(faces, [*map(area, faces)], k=8000)
points = (between(a, between(b, c, random.random()), math.sqrt(random.random())) for a, b, c in chosen)
Path(sys.argv[2] + ".xyz").write_text("".join("{} {} {}\n".format(*point) for point in points))
