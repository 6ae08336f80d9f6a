"""Meshes, arrays and images as the library takes them. It needs neither trimesh nor PIL."""

import sys
from collections.abc import Sequence
from typing import Any, TypeAlias, TypeGuard

import numpy as np
from numpy.typing import NDArray

from ._binding import ffi, lib
from ._calls import PATH_TYPES, CData, Held
from ._errors import InvalidError

Input: TypeAlias = Any
"""A path; a trimesh or Open3D object; (vertices, triangles); points; a PIL image; or uint8 pixels."""

CLOUD_COLUMNS = range(3, 16)  # as in a .npy file
ROW_TYPES = {
    np.dtype(np.float32): lib.SSK_FLOAT32,
    np.dtype(np.float64): lib.SSK_FLOAT64,
    np.dtype(np.int32): lib.SSK_INT32,
    np.dtype(np.int64): lib.SSK_INT64,
}


def array_of(value: object) -> NDArray[Any]:
    if hasattr(value, "detach"):  # PyTorch's
        value = value.detach().cpu()
    try:
        array = np.asarray(value)
    except ValueError as error:
        raise InvalidError(f"the {type(value).__name__} is no array: {error}") from None
    if array.dtype.kind not in "fiu":
        raise InvalidError(f"the {type(value).__name__} is no path, mesh, image or array of numbers")
    return array


def is_picture(value: object) -> bool:
    return "PIL.Image" in sys.modules and isinstance(value, sys.modules["PIL.Image"].Image)


def is_geometry(value: object) -> bool:
    return hasattr(value, "vertices") or hasattr(value, "points") or hasattr(value, "to_geometry")


def is_array(value: object) -> bool:
    return hasattr(value, "__array__") and not is_picture(value) and not is_geometry(value)


def is_pixels(array: NDArray[Any]) -> bool:
    return array.dtype == np.uint8 and (
        array.shape[2] <= 4 if array.ndim == 3 else array.ndim == 2 and array.shape[1] not in CLOUD_COLUMNS
    )


def is_pair(value: object) -> TypeGuard[Sequence[Any]]:
    """Whether it has the form of (vertices, triangles)."""
    if not isinstance(value, list | tuple) or len(value) != 2:
        return False
    return isinstance(value[0], list) or (is_array(value[0]) and not is_pixels(array_of(value[0])))


def is_batch(value: object) -> bool:
    if is_array(value):
        array = array_of(value)
        return array.ndim > 2 and not is_pixels(array)
    if not is_pair(value):
        return not (isinstance(value, PATH_TYPES) or is_picture(value) or is_geometry(value))
    if isinstance(value, tuple):
        return False
    kinds = [array_of(each).dtype.kind for each in value if is_array(each) and array_of(each).ndim == 2]
    if kinds in (["f", "i"], ["f", "u"]):
        raise InvalidError("a list is a batch, and this may be one mesh; give that as a tuple")
    return True


def vector_of(value: object) -> NDArray[np.float32] | None:
    """None unless it is one row or one column of numbers."""
    if not is_array(value) and not (isinstance(value, list | tuple) and value and np.isscalar(value[0])):
        return None
    array = array_of(value)
    return np.ascontiguousarray(array, np.float32).ravel() if array.size in array.shape else None


# ---- Shapes ----


def c_rows(held: Held, array: NDArray[Any], widest: type[np.generic]) -> dict[str, object]:
    kept = array.dtype in ROW_TYPES and array.dtype.kind == np.dtype(widest).kind
    rows = np.ascontiguousarray(array[:, :3], array.dtype if kept else widest)
    return {"data": held.keep(ffi.from_buffer(rows)), "count": len(rows), "type": ROW_TYPES[rows.dtype]}


def c_shape(held: Held, vertices: object, triangles: object = (), metres: float = 0) -> CData:
    points, corners = array_of(vertices), array_of(triangles)
    if points.ndim == 3 and len(points) == 1:
        points = points[0]
    if points.ndim != 2 or points.shape[1] not in CLOUD_COLUMNS:
        raise InvalidError(
            f"an array of {points.dtype} and the shape {points.shape} is neither points (N, 3), "
            "a photo of uint8 (H, W, 3), one descriptor, nor a depth image with its camera"
        )
    if not corners.size:
        return held.new("ssk_shape", vertices=c_rows(held, points, np.float64), metres=metres)
    if corners.shape[1:] != (3,) or (corners.dtype.kind == "f" and not np.all(corners == corners.round())):
        raise InvalidError(
            f"triangles are whole numbers of the shape (M, 3), not {corners.dtype} of the shape "
            f"{corners.shape}; several shapes go in a list"
        )
    return held.new(
        "ssk_shape",
        vertices=c_rows(held, points, np.float64),
        triangles=c_rows(held, corners, np.int64),
        metres=metres,
    )


def c_geometry(held: Held, geometry: Any) -> CData:
    metres = 0.0
    if "trimesh" in sys.modules and getattr(geometry, "units", None):
        metres = sys.modules["trimesh"].units.unit_conversion(geometry.units, "meters")
    if hasattr(geometry, "to_geometry"):  # a scene
        geometry = geometry.to_geometry()
    vertices = geometry.vertices if hasattr(geometry, "vertices") else geometry.points
    faces = geometry.faces if hasattr(geometry, "faces") else getattr(geometry, "triangles", ())
    return c_shape(held, vertices, faces, metres)


# ---- Images ----


def pixels_of(picture: Any) -> NDArray[np.uint8]:
    """As its file would be read: upright, and with its transparency."""
    from PIL import ImageOps

    picture = ImageOps.exif_transpose(picture)
    if picture.mode == "F":
        raise InvalidError("an image of floats has no known range; convert it to 8 bits")
    if picture.mode.startswith("I"):
        return (np.asarray(picture).clip(0, 65535) / 257).round().astype(np.uint8)
    is_clear = "transparency" in picture.info or picture.mode in ("LA", "La", "PA", "RGBA", "RGBa")
    return np.asarray(picture.convert("RGBA" if is_clear else "RGB"))


def c_image(held: Held, pixels: NDArray[np.uint8]) -> CData:
    height, width, channels = np.atleast_3d(pixels).shape
    data = held.keep(ffi.from_buffer("uint8_t[]", np.ascontiguousarray(pixels)))
    return held.new("ssk_image", pixels=data, width=width, height=height, channels=channels)


def c_depth(held: Held, value: object) -> CData:
    depths = array_of(value)
    is_whole = depths.dtype.kind != "f" and depths.dtype.itemsize > 1
    if depths.ndim != 2 or not is_whole or not np.all((depths >= 0) & (depths <= 65535)):
        raise InvalidError(
            f"with a camera, the query is (H, W) whole millimetres from 0 to 65535, not {depths.dtype} "
            f"of the shape {depths.shape}"
        )
    data = held.keep(ffi.from_buffer("uint16_t[]", np.ascontiguousarray(depths, np.uint16)))
    return held.new("ssk_depth", millimetres=data, width=depths.shape[1], height=depths.shape[0])


def input_fields(held: Held, value: Input) -> dict[str, CData]:
    """The one field that an ssk_input or an ssk_query needs for it."""
    if isinstance(value, PATH_TYPES):
        return {"path": held.path(value)}
    if is_picture(value):
        return {"image": c_image(held, pixels_of(value))}
    if is_geometry(value):
        return {"shape": c_geometry(held, value)}
    if is_pair(value):
        return {"shape": c_shape(held, *value)}
    array = array_of(value)
    return {"image": c_image(held, array)} if is_pixels(array) else {"shape": c_shape(held, array)}


def c_input(held: Held, value: Input) -> CData:
    return held.new("ssk_input", **input_fields(held, value))
