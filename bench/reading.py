"""Reading each format, small and large, and indexing a huge STL."""

import ctypes
import ctypes.util
import io
import math
import struct
import sys
import tempfile
from collections.abc import Callable, Iterator, Sequence
from functools import partial
from pathlib import Path

import DracoPy
import laspy
import numpy as np
import pillow_heif
import pye57
from PIL import Image

import command
from context import Context, made_once
from harness import Sample, Variant
from shape_files import (
    CLOUD_WRITERS,
    MESH_WRITERS,
    Gltf,
    Mesh,
    Point,
    amf,
    as_bytes,
    las,
    packed_splats,
    vrml,
    zipped,
)

SMALL = 1000
# For each of --entries: the large files' triangles, the faces of the large CAD files, and the huge STL's.
LARGE, LARGE_CAD, HUGE = 1, 0.01, 20


def bumpy_ring(rows: np.ndarray, side: int) -> np.ndarray:
    """Points [row][column][3] of a surface that closes after `side` rows and columns."""
    u, v = np.meshgrid(
        rows % side * (2 * np.pi / side), np.arange(side + 1) % side * (2 * np.pi / side), indexing="ij"
    )
    tube = 0.35 + 0.15 * np.cos(u) + 0.08 * np.sin(2 * u + 1) + 0.02 * np.sin(9 * u) * np.cos(7 * v)
    reach = 1 + tube * np.cos(v)
    return np.stack(
        [1.5 * reach * np.cos(u), reach * np.sin(u), tube * np.sin(v) + 0.2 * np.cos(u - 1) ** 3], -1
    )


def split_squares(grid: np.ndarray) -> np.ndarray:
    a, b, c, d = grid[:-1, :-1], grid[1:, :-1], grid[1:, 1:], grid[:-1, 1:]
    return np.stack([a, b, c, a, c, d], 2).reshape(-1, 3, *grid.shape[2:])


def side_for(triangles: int) -> int:
    return math.ceil(math.sqrt(triangles / 2))


def draco_glb(mesh: Mesh) -> bytes:
    packed = DracoPy.encode(np.array(mesh.points, np.float32), np.array(mesh.faces, np.uint32))
    document = Gltf(Mesh(DracoPy.decode(packed).points, mesh.faces))
    document.buffer, document.json["bufferViews"] = b"", []
    for accessor in document.json["accessors"]:
        del accessor["bufferView"]
    name = "KHR_draco_mesh_compression"
    document.primitive["extensions"] = {
        name: {"bufferView": document.view(packed), "attributes": {"POSITION": 0}}
    }
    document.json |= {"extensionsUsed": [name], "extensionsRequired": [name]}
    return document.binary()


def meshopt_glb(mesh: Mesh) -> bytes:
    library = ctypes.CDLL(ctypes.util.find_library("meshoptimizer"))
    document, name = Gltf(mesh), "EXT_meshopt_compression"
    plain, document.buffer = document.buffer, b""
    for view, mode, stride in zip(
        document.json["bufferViews"], ("ATTRIBUTES", "TRIANGLES"), (12, 4), strict=True
    ):
        source, count = plain[view["byteOffset"] :], view["byteLength"] // stride
        room = ctypes.create_string_buffer(2 * view["byteLength"] + 1024)
        encode = (
            library.meshopt_encodeIndexBuffer if mode == "TRIANGLES" else library.meshopt_encodeVertexBuffer
        )
        size = encode(
            room, ctypes.c_size_t(len(room)), source, ctypes.c_size_t(count), ctypes.c_size_t(stride)
        )
        place = {"buffer": 0, "byteOffset": len(document.buffer), "byteLength": size}
        view |= {
            "buffer": 1,
            "extensions": {name: place | {"byteStride": stride, "count": count, "mode": mode}},
        }
        document.buffer += room.raw[:size] + bytes(-size % 4)
    document.json |= {"extensionsUsed": [name], "extensionsRequired": [name]}
    return document.binary({"byteLength": len(plain), "extensions": {name: {"fallback": True}}})


def laz(points: Sequence[Point]) -> bytes:
    file = io.BytesIO()
    laspy.read(las(points)).write(file, do_compress=True)
    return file.getvalue()


def e57(points: Sequence[Point]) -> bytes:
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder) / "scan.e57"
        with pye57.E57(str(path), "w") as file:
            file.write_scan_raw(
                {f"cartesian{axis}": values for axis, values in zip("XYZ", np.array(points).T, strict=True)}
            )
        return path.read_bytes()


# The tests use the writers that need no library.
MESHES: dict[str, Callable[[Mesh], str | bytes]] = MESH_WRITERS | {
    "text.amf": amf,
    "zipped.amf": lambda mesh: zipped({"zipped.amf": amf(mesh)}),
    "text.wrl": vrml,
    "draco.glb": draco_glb,
    "meshopt.glb": meshopt_glb,
}
CLOUDS = CLOUD_WRITERS | {"splats.ply": packed_splats, "cloud.laz": laz, "cloud.e57": e57}
PHOTOS = ("photo.jpg", "photo.heic", "photo.avif")
PHOTO_SIZES = ((640, 480), (4032, 3024))


def write_format(name: str, count: int, path: Path) -> None:
    side = side_for(count if name in MESHES else 2 * count)
    points = bumpy_ring(np.arange(side + 1), side).reshape(-1, 3).tolist()
    if name in CLOUDS:
        path.write_bytes(as_bytes(CLOUDS[name](points)))
        return
    faces = split_squares(np.arange(len(points)).reshape(side + 1, side + 1)).tolist()
    path.write_bytes(as_bytes(MESHES[name](Mesh(points, faces))))


def write_photo(size: tuple[int, int], path: Path) -> None:
    pillow_heif.register_heif_opener()
    blotches = np.random.default_rng(0).integers(0, 256, (size[1] // 16, size[0] // 16, 3), np.uint8)
    Image.fromarray(blotches).resize(size, Image.Resampling.BICUBIC).save(path)


def write_huge_stl(triangles: int, path: Path) -> None:
    side = side_for(triangles)
    with path.open("wb") as file:
        file.write(struct.pack("<80xI", 2 * side * side))
        for row in range(0, side, 64):
            corners = split_squares(bumpy_ring(np.arange(row, min(row + 64, side) + 1), side))
            records = np.zeros(
                len(corners), [("normal", "<f4", 3), ("corners", "<f4", (3, 3)), ("spare", "<u2")]
            )
            records["corners"] = corners
            records.tofile(file)


def read(context: Context, path: Path) -> Sample:
    return command.run(context, "info", path)[0]


def decode(context: Context, path: Path) -> Sample:
    return command.run(context, "render", path, "--thumbnail", "-o", context.work / "thumbnail.png")[0]


def index(context: Context, path: Path) -> Sample:
    output = context.work / "huge.index"
    output.unlink(missing_ok=True)
    return command.run(context, "index", path, "-o", output)[0]


def is_read(context: Context, path: Path) -> bool:
    """False for a format that the program was built without."""
    try:
        decode(context, path)
    except RuntimeError as error:
        if "are not read" not in str(error) and "this installation lacks" not in str(error):
            raise
        print(f"left out: {error}", end="", file=sys.stderr)
        return False
    return True


def row_for(context: Context, job: str, path: Path) -> Iterator[Variant]:
    name, work = ("thumbnail", decode) if path.name.endswith(PHOTOS) else ("info", read)
    if is_read(context, path):
        yield Variant((job,), f"{name}, {path.stat().st_size / 1e6:.2f} MB", partial(work, context, path))


def formats(context: Context, _precision: str) -> Iterator[Variant]:
    folder = context.cache / "formats"
    for name in (*MESHES, *CLOUDS):
        large = int(context.entries * (LARGE_CAD if name.endswith(("step", "iges")) else LARGE))
        for count in (SMALL // 10 if large < context.entries else SMALL, max(large, SMALL)):
            path = made_once(folder / f"{count}-{name}", partial(write_format, name, count))
            yield from row_for(context, f"{name}, {count:,} {'faces' if name in MESHES else 'points'}", path)
    for name in PHOTOS:
        for width, height in PHOTO_SIZES:
            path = made_once(folder / f"{width}-{name}", partial(write_photo, (width, height)))
            yield from row_for(context, f"{name}, {width} x {height}", path)
    count = HUGE * context.entries
    path = made_once(context.work / "huge.stl", partial(write_huge_stl, count))
    setting = f"index, {path.stat().st_size / 1e6:.0f} MB"
    yield Variant((f"binary.stl, {count:,} faces",), setting, partial(index, context, path))
