"""Writes what packs.sh reads: other archives than ZIP, wrapped shapes, odd names and bombs."""

import bz2
import gzip
import io
import lzma
import random
import struct
import subprocess
import tarfile
import tempfile
import zlib
from pathlib import Path
from zipfile import ZIP_STORED, ZipInfo

from archives import box, gltf, large, pack, patch, triangle

Members = dict[str, bytes]


def put(path: str, content: bytes) -> None:
    Path(path).parent.mkdir(parents=True, exist_ok=True)
    Path(path).write_bytes(content)


def tar(members: Members, links: dict[str, str] | None = None) -> bytes:
    made = io.BytesIO()
    with tarfile.open(fileobj=made, mode="w") as archive:
        for name, content in members.items():
            entry = tarfile.TarInfo(name)
            entry.size = len(content)
            archive.addfile(entry, io.BytesIO(content))
        for name, target in (links or {}).items():
            entry = tarfile.TarInfo(name)
            entry.linkname = target
            entry.type = tarfile.SYMTYPE if target.startswith("/") else tarfile.LNKTYPE
            archive.addfile(entry)
    return made.getvalue()


def repack(members: Members, *options: str) -> bytes:
    with tempfile.NamedTemporaryFile(dir=".") as made:
        command = ["bsdtar", "-cf", made.name, *options, "@-"]
        subprocess.run(command, input=tar(members), check=True, env={"LC_ALL": "C.UTF-8"})
        return made.read()


def seven_zip(members: Members, method: str = "lzma2") -> bytes:
    return repack(members, "--format=7zip", f"--options=compression={method},compression-level=1")


def rar5(members: Members) -> bytes:
    """Stored, since no free program packs RAR."""

    def number(value: int) -> bytes:
        return bytes([value]) if value < 128 else bytes([value & 127 | 128]) + number(value >> 7)

    def block(fields: bytes) -> bytes:
        sized = number(len(fields)) + fields
        return struct.pack("<I", zlib.crc32(sized)) + sized

    made = b"Rar!\x1a\x07\x01\0" + block(b"\1\0\0")
    for name, content in members.items():
        size, text = number(len(content)), name.encode()
        facts = b"\4" + size + number(0o100644) + struct.pack("<I", zlib.crc32(content)) + b"\0\1"
        made += block(b"\2\2" + size + facts + number(len(text)) + text) + content
    return made + block(b"\5\0\0")


def rar4(members: Members, solid: bool = False) -> bytes:
    def block(kind: int, flags: int, fields: bytes = b"") -> bytes:
        sized = struct.pack("<BHH", kind, flags, 7 + len(fields)) + fields
        return struct.pack("<H", zlib.crc32(sized) & 0xFFFF) + sized

    made = b"Rar!\x1a\x07\0" + block(0x73, 8 * solid, bytes(6))
    for number, (name, content) in enumerate(members.items()):
        size, text = len(content), name.encode()
        facts = struct.pack(
            "<IIBIIBBHI", size, size, 3, zlib.crc32(content), 0, 29, 0x30, len(text), 0o100644
        )
        made += block(0x74, 0x8000 | 16 * (solid and number > 0), facts + text) + content
    return made + block(0x7B, 0)


def deflate64(name: str) -> bytes:
    """A stored block, then a match that is both longer and farther back than deflate allows."""
    chance = random.Random(1)
    comments = b"".join(b"#%08d\n" % chance.randrange(10**8) for _ in range(5000))
    head = box()
    content = head + comments + comments
    stored = struct.pack("<BHH", 0, len(head + comments), len(head + comments) ^ 0xFFFF) + head + comments
    length, distance = f"{len(comments) - 3:016b}"[::-1], f"{len(comments) - 49153:014b}"[::-1]
    bits = "110" + "11000101" + length + "11111" + distance + "0000000"
    archive = pack((name, stored + int(bits[::-1], 2).to_bytes(7, "little")), method=ZIP_STORED)
    return patch(patch(patch(archive, 10, "H", 9), 16, "I", zlib.crc32(content)), 24, "I", len(content))


def two_boxes() -> Members:
    return {"z/船.off": box(), "README.txt": b"Print it slowly.", "a.off": box(), "__MACOSX/b.off": b""}


def write_sound() -> None:
    put("sound/a.7z", seven_zip(two_boxes()))
    put("sound/a.rar", rar5(two_boxes()))
    put("sound/a.tar", tar(two_boxes(), {"hard.off": "a.off", "soft.off": "/etc/passwd"}))
    put("sound/a.tgz", gzip.compress(tar(two_boxes())))
    put("sound/a.tar.bz2", bz2.compress(tar(two_boxes())))
    put("sound/a.tar.xz", lzma.compress(tar(two_boxes()), preset=0))
    put("sound/a.tar.zst", repack(two_boxes(), "--zstd"))
    put("solid4.rar", rar4({"a.blend": b"Blend", "b.off": box(), "a.off": box()}, solid=True))
    put("sound/rar.zip", rar4({"a.off": box()}))
    put("sound/zip.rar", pack(("a.off", box())))
    put("sound/outer.zip", pack(("in.7z", seven_zip({"a.off": box()})), ("a.off.gz", gzip.compress(box()))))
    scene = {
        "a.gltf": gltf("a.bin").encode(),
        "a.bin": triangle(3),
        "scan.txt": b"0 0 0\n1 0 0\n0 1 0\n0 0 1\n",
    }
    inner = {"in.zip": pack(("a.off", box())), "in.tar.gz": gzip.compress(tar({"a.off": box()}))}
    put("sound/outer.7z", seven_zip(scene | inner))

    whole = large()
    put("sound/a.off.gz", gzip.compress(whole[:50]) + gzip.compress(whole[50:], 1) + bytes(20))
    put("sound/a.off.bz2", bz2.compress(box()))
    put("sound/a.OFF.xz", lzma.compress(box(), preset=0))
    put("sound/zipped.off", pack(("README", "Hello"), ("b.off", box())))
    put("sound/log.txt.gz", gzip.compress(b"words"))
    flagged = pack(("é.off", box()), ("b.off", box()))
    put("sound/flagged.zip", flagged.replace("é".encode(), "上".encode("big5")))
    put("sound/64.zip", deflate64("a.off"))

    stale = ZipInfo("new.off")
    stale.extra = struct.pack("<HHBI", 0x7075, 12, 1, zlib.crc32(b"old.bak")) + b"old.bak"
    names = pack(*((name, box()) for name in ("B5.off", "SJS.off", "twin.off", "../twin.off", stale)))
    put(
        "sound/names.zip", names.replace(b"B5.", "蓋.".encode("big5")).replace(b"SJS.", "ｱ表.".encode("sjis"))
    )


def flip(content: bytes, at: int) -> bytes:
    changed = bytearray(content)
    changed[at] ^= 1
    return bytes(changed)


def write_troubled() -> None:
    zeros = bytes((8 << 20) - 1)
    bombs = {f"{n}.stl": zeros for n in range(10)}
    put("troubled/nested.zip", pack(("in.zip", pack(*bombs.items()))))
    one = pack(("a.stl", zeros))
    put("troubled/spread.zip", pack(*((f"{n}.zip", one) for n in range(10))))
    put("troubled/bomb.tar.zst", repack(bombs, "--zstd"))
    put("troubled/bomb.7z", seven_zip(bombs, "bzip2"))
    put("troubled/bomb.stl.bz2", bz2.compress(zeros) * 10)
    put("troubled/deep.7z", seven_zip({"2.tar": tar({"3.rar": rar5({"a.off": box()})})}))
    put("troubled/cut.7z", seven_zip(two_boxes())[:-20])
    put("troubled/cut.tar.gz", gzip.compress(tar(two_boxes()))[:-30])
    put("troubled/flipped.tar.gz", gzip.compress(tar({"a.off": box(3)}), 0).replace(b"1 2 3\n", b"1 2 9\n"))
    put("troubled/flipped.off.gz", gzip.compress(box(3), 0).replace(b"1 2 3\n", b"1 2 9\n"))
    put("troubled/flipped.rar", rar4({"good.off": box(), "a.off": box(3)}).replace(b"1 2 3\n", b"1 2 9\n"))
    put(
        "troubled/flipped.7z",
        seven_zip({"good.off": box(), "a.off": box(3)}, "store").replace(b"1 2 3\n", b"1 2 9\n"),
    )
    put("troubled/64.zip", flip(deflate64("a.off"), 100))
    put("troubled/a.part1.rar", rar5({"a.off": box()}))
    put("troubled/a.7z.001", b"7z")
    put("troubled/a.SLDPRT", b"")
    put("troubled/a.prt.12", b"")
    put("troubled/kinds.zip", pack(("a.blend", "")))
    put("troubled/kinds.7z", seven_zip({"a.skp": b"."}))
    put("troubled/two.off", pack(("a.off", box()), ("b.off", box())))


write_sound()
write_troubled()
put("loose.off", box(4))
put("crowd/all.7z", seven_zip({f"{n * 7919 % 600}.off": box(3 + n % 2) for n in range(600)}))
put("versions/first.7z", seven_zip({"kept.off": box(5), "changed.off": box(7)}, "store"))
put("versions/second.7z", seven_zip({"kept.off": box(5), "changed.off": box(8)}, "store"))
