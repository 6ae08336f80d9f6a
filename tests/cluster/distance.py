"""distance.py START A B: how far model B is from model A, as a share of how far A has moved from START."""

import array
import json
import math
import sys
from pathlib import Path


def values(path, running):
    content = Path(path).read_bytes()
    start = 8 + int.from_bytes(content[:8], "little")
    header = json.loads(content[8:start])
    del header["__metadata__"]
    spans = (header[name]["data_offsets"] for name in sorted(header) if ("running" in name) == running)
    return array.array("f", b"".join(content[start + begin : start + end] for begin, end in spans))


def share(running):
    start, first, second = (values(path, running) for path in sys.argv[1:])
    return math.dist(first, second) / math.dist(start, first)


print(max(share(running=False), share(running=True)))
