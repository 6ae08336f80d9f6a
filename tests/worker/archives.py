"""Writes the archives that archives.sh reads. Every shape in them is a box of its own size."""

import itertools
import json
import os
import random
import struct
import warnings
import zipfile
import zlib
from pathlib import Path
from typing import Any
from zipfile import ZIP_BZIP2, ZIP_DEFLATED, ZIP_LZMA, ZIP_STORED, ZipInfo

SIDES = itertools.count(4)
ENTRY = b"PK\1\2"


def box(side: int = 0) -> bytes:
    corners = itertools.product((0, 1), (0, 2), (0, side or next(SIDES)))
    faces = ("0 1 3 2", "4 6 7 5", "0 4 5 1", "2 3 7 6", "0 2 6 4", "1 5 7 3")
    lines = ["OFF", "8 6 0", *(f"{x} {y} {z}" for x, y, z in corners), *(f"4 {face}" for face in faces)]
    return "\n".join(lines).encode() + b"\n"


class Tape:
    """Without seeking, a writer must put each member's sizes after its bytes."""

    def __init__(self) -> None:
        self.bytes = bytearray()

    def write(self, data: bytes) -> int:
        self.bytes += data
        return len(data)

    def flush(self) -> None:
        pass


def pack(
    *members: tuple[Any, ...], method: int = ZIP_DEFLATED, comment: bytes = b"", tape: bool = False
) -> bytes:
    """A member is a name, its content, and perhaps its method."""
    stream: Any = Tape() if tape else "packing"
    with zipfile.ZipFile(stream, "w") as archive:
        archive.comment = comment
        for name, content, *own in members:
            archive.writestr(name if isinstance(name, ZipInfo) else ZipInfo(name), content, *own or [method])
    return bytes(stream.bytes) if tape else Path(stream).read_bytes()


def patch(archive: bytes, offset: int, form: str, value: int) -> bytes:
    """Changes a field of the directory's last entry."""
    changed = bytearray(archive)
    struct.pack_into(f"<{form}", changed, archive.rindex(ENTRY) + offset, value)
    return bytes(changed)


def save(folder: str, **archives: bytes) -> None:
    Path(folder).mkdir(exist_ok=True)
    for name, content in archives.items():
        Path(folder, f"{name}.zip").write_bytes(content)


def gltf(uri: str) -> str:
    return json.dumps(
        {
            "asset": {"version": "2.0"},
            "scenes": [{"nodes": [0]}],
            "nodes": [{"mesh": 0}],
            "meshes": [{"primitives": [{"attributes": {"POSITION": 0}}]}],
            "accessors": [{"bufferView": 0, "componentType": 5126, "count": 3, "type": "VEC3"}],
            "bufferViews": [{"buffer": 0, "byteLength": 36}],
            "buffers": [{"uri": uri, "byteLength": 36}],
        }
    )


def triangle(side: int) -> bytes:
    return struct.pack("<9f", 0, 0, 0, side, 0, 0, 0, 1, 0)


def large(side: int = 0) -> bytes:
    """Enough to be streamed."""
    return box(side) + b"".join(b"# %d\n" % n for n in range(200_000))


def with_large_numbers(*members: tuple[str, bytes]) -> bytes:
    module: Any = zipfile
    usual, module.ZIP64_LIMIT = module.ZIP64_LIMIT, 1
    archive = pack(*members)
    module.ZIP64_LIMIT = usual
    return archive


def write_sound() -> None:
    link, renamed = ZipInfo("link.off"), ZipInfo("B.off")
    link.external_attr = 0o120777 << 16
    field = struct.pack("<BI", 1, zlib.crc32(b"B.off")) + "船.off".encode()
    renamed.extra = struct.pack("<HH", 0x7075, len(field)) + field
    methods = {"stored": ZIP_STORED, "deflate": ZIP_DEFLATED, "bzip2": ZIP_BZIP2, "lzma": ZIP_LZMA}
    names = (
        "win\\path.off",
        "../up.off",
        "/root.off",
        "./a//../b.off",
        "pièce.OFF",
        "cafX.off",
        "two\nlines.off",
    )
    litter = ("__MACOSX/a.off", "._a.off", ".git/a.off", "skin.png", "folder.off/")
    save(
        "sound",
        methods=pack(*((f"{name}.off", box(), method) for name, method in methods.items())),
        streamed=pack(*((f"{name}.off", box(), method) for name, method in methods.items()), tape=True),
        names=pack(
            *((name, box()) for name in (*names, renamed)),
            *((name, "litter") for name in (*litter, link)),
            ("twice.off", "replaced"),
            ("twice.off", box()),
            ("README.txt", "Print it slowly."),
            ("scan.txt", "0 0 0\n1 0 0\n0 1 0\n0 0 1\n"),
        ).replace(b"cafX", b"caf\x82"),
        framed=b"#!/bin/sh\n" + pack(("a.off", box()), comment=b"PK\5\6 is in this comment, of some length"),
        zip64=with_large_numbers(("a.off", box()), ("b.off", box())),
        large=pack(("a.off", large())),
        outer=pack(
            ("packed.zip", pack(("d/a.off", box()))), ("stored.ZIP", pack(("a.off", box())), ZIP_STORED)
        ),
        scenes=pack(
            *((f"{n}/a.gltf", gltf("bin/a%20b.bin")) for n in (1, 2)),
            *((f"{n}/bin/a b.bin", triangle(n * n)) for n in (1, 2)),
            ("3/a.gltf", gltf("../buffers/a.bin")),
            ("buffers/a.bin", triangle(9)),
        ),
        photos=pack(("a.png", Path("photo.png").read_bytes())),
        empty=pack(),
    )


def write_troubled() -> None:
    bomb, zeros = pack(("a.stl", bytes(9 << 20))), bytes(9 << 20)
    shared = pack(("a.off", os.urandom(1000)), ("b.off", ""))
    Path("outside.bin").write_bytes(triangle(1))
    save(
        "troubled",
        good=pack(("a.off", box()), ("empty.off", "")),
        cut=pack(("a.off", box()), ("b.off", box()))[:-30],
        nothing=b"",
        locked=patch(pack(("a.off", box())), 8, "H", 1),
        method=patch(pack(("a.off", box())), 10, "H", 77),
        flipped=pack(("a.off", box(3)), method=ZIP_STORED).replace(b"1 2 3", b"1 2 9"),
        late=pack(("a.off", large(3)), method=ZIP_STORED).replace(b"# 199999", b"# 199990"),
        bomb=bomb,
        liar=patch(bomb, 24, "I", 1000),
        overlap=patch(patch(shared, 20, "I", 1000), 42, "I", 0),
        twofold=pack(("in.zip", pack(("a.stl", zeros, ZIP_STORED)))),
        deep=pack(("2.zip", pack(("3.zip", pack(("a.off", box()))))), ("broken.zip", "PK")),
        escape=pack(("a.gltf", gltf("../../outside.bin"))),
    )


def write_versions() -> None:
    kept, scene = ("kept.off", box()), ("a.gltf", gltf("a.bin"))
    save(
        "versions",
        first=pack(kept, ("changed.off", box(7)), ("gone.off", box()), scene, ("a.bin", triangle(2))),
        second=pack(("new.off", box()), kept, ("changed.off", box(8)), scene, ("a.bin", triangle(3))),
    )


def write_mutants() -> None:
    chance = random.Random(1)
    seeds = [Path("sound", f"{name}.zip").read_bytes() for name in ("zip64", "outer", "framed", "streamed")]
    for number in range(int(os.environ.get("ARCHIVE_MUTANTS", "400"))):
        mutant = bytearray(chance.choice(seeds))
        start = chance.choice((0, mutant.index(ENTRY)))
        for _ in range(chance.randint(1, 3)):
            size = chance.choice((1, 1, 2, 4, 8))
            at = chance.randrange(start, len(mutant) - size)
            mutant[at : at + size] = chance.choice((chance.randbytes(size), b"\xff" * size, bytes(size)))
        save("mutants", **{str(number): bytes(mutant)})


if __name__ == "__main__":
    warnings.simplefilter("ignore")  # of the repeated name
    write_sound()
    write_troubled()
    write_versions()
    write_mutants()
    Path("loose.off").write_bytes(box(4))
    save("crowd", all=pack(*((f"{n % 100}/{n}.off", box(3)) for n in range(3000))))
