"""What a Python user would assemble for a collection: a process a core, with trimesh, Open3D and OpenCASCADE.

The processes have started, and have loaded their libraries, before anything is timed. A file that a reader
refuses is passed over.
"""

import io
import multiprocessing
import os
import time
import zipfile
from collections import defaultdict
from collections.abc import Callable, Iterator
from functools import partial
from pathlib import Path
from typing import Any

import cascadio
import numpy as np
import trimesh

import exports
import peers
from context import MESH_SUFFIXES, Context, files_below
from harness import Sample, Variant

STEP_SUFFIXES = {".step", ".stp"}
SUFFIXES = MESH_SUFFIXES | STEP_SUFFIXES | {".3mf"}
BATCH, POINTS = 32, 4096


def with_trimesh(content: bytes, suffix: str) -> Any:
    """OpenCASCADE's tolerances are its defaults or coarser, and coarser than Shapeseek's."""
    if suffix in STEP_SUFFIXES:
        content, suffix = cascadio.load(content, tol_linear=0.1, tol_angular=0.5, use_parallel=False), ".glb"
    return trimesh.load_mesh(io.BytesIO(content), suffix[1:], process=False, skip_materials=True)


def meshes_in(path: Path) -> Iterator[Any]:
    if path.suffix.lower() != ".zip":
        yield with_trimesh(path.read_bytes(), path.suffix.lower())
        return
    with zipfile.ZipFile(path) as archive:
        for member in map(Path, archive.namelist()):
            if member.suffix.lower() in SUFFIXES and "__MACOSX" not in member.parts:
                yield with_trimesh(archive.read(str(member)), member.suffix.lower())


def count_shapes(obj_reader: str, path: Path) -> int:
    if obj_reader == "Open3D" and path.suffix.lower() == ".obj":
        import open3d

        return int(not open3d.t.io.read_triangle_mesh(str(path)).is_empty())
    return sum(1 for _ in meshes_in(path))


def identifiers(path: Path) -> list[str]:
    return [mesh.process().identifier_hash for mesh in meshes_in(path) if len(mesh.faces)]


def guarded(work: Callable[[Path], Any], nothing: Any, path: Path) -> Any:
    try:
        return work(path)
    except Exception:
        return nothing


def start_pool(context: Context, folder: Path) -> tuple[Any, list[Path]]:
    """The largest files come first, so that no process is left alone with one."""
    os.environ["OMP_NUM_THREADS"] = os.environ["OPENBLAS_NUM_THREADS"] = "1"
    files = sorted(files_below(folder, SUFFIXES | {".zip"}), key=lambda path: -len(path.read_bytes()))
    return multiprocessing.get_context("spawn").Pool(context.threads), files


def once(job: str, setting: str, work: Callable[[], int]) -> Variant:
    def run() -> Sample:
        start = time.perf_counter()
        found = work()
        return {"ms": 1e3 * (time.perf_counter() - start), "found": found}

    return Variant((job,), setting, run)


def indexing(context: Context, _precision: str, folder: Path) -> Iterator[Variant]:
    """It reads every file, and runs the starter once for each on inputs that are ready. It finds no parts."""
    import faiss
    import openvino

    pool, files = start_pool(context, folder)
    config = {"NUM_STREAMS": str(context.threads), "INFERENCE_NUM_THREADS": context.threads}
    network = openvino.Core().compile_model(exports.onnx_file(context, "starter", BATCH), "CPU", config)
    queue = openvino.AsyncInferQueue(network)
    for request in queue:
        for name, array in peers.inputs("starter", BATCH).items():
            request.get_tensor(name).data[:] = array

    def index(read: Callable[[Path], int], paths: list[Path]) -> int:
        shapes = sum(pool.imap_unordered(partial(guarded, read, 0), paths, 1 + len(paths) // 500))
        batches = -(-shapes // BATCH)
        for _ in range(batches):
            queue.start_async()
        queue.wait_all()
        rows = np.tile(queue[0].get_output_tensor().data, (batches, 1))[:shapes]
        flat = faiss.IndexFlatIP(rows.shape[1])
        flat.add(rows)
        faiss.write_index(flat, str(context.work / "peer.faiss"))
        return shapes

    has_obj = any(path.suffix.lower() == ".obj" for path in files)
    for reader in ("Open3D", "trimesh") if has_obj else ("trimesh",):
        index(partial(count_shapes, reader), files[-8 * context.threads :])
        yield once(
            "index", f"{reader}, OpenVINO, FAISS", partial(index, partial(count_shapes, reader), files)
        )


def finding_duplicates(context: Context, _precision: str, folder: Path) -> Iterator[Variant]:
    """Equal identifiers stand for a copy, unchecked. A STEP file does not get that of its STL."""
    pool, files = start_pool(context, folder)
    work = partial(guarded, identifiers, [])
    pool.map(work, files[-8 * context.threads :], 1)

    def find() -> int:
        groups: dict[str, int] = defaultdict(int)
        for found in pool.imap_unordered(work, files):
            for identifier in found:
                groups[identifier] += 1
        return sum(size - 1 for size in groups.values())

    yield once("duplicates", "trimesh's identifiers", find)


def compare_pair(first: Path, second: Path) -> float:
    """Aligns by features and then by planes, and measures every vertex of each against the other."""
    import open3d

    import peer_open3d

    meshes = [with_trimesh(path.read_bytes(), path.suffix.lower()) for path in (first, second)]
    clouds = [np.asarray(trimesh.sample.sample_surface(mesh, POINTS, seed=0)[0]) for mesh in meshes]
    meshes[1].apply_transform(peer_open3d.register(*map(peer_open3d.describe, clouds))[0])
    farthest = 0.0
    for own, other in (meshes, meshes[::-1]):
        scene = open3d.t.geometry.RaycastingScene()
        scene.add_triangles(other.vertices.astype(np.float32), other.faces.astype(np.uint32))
        farthest = max(farthest, scene.compute_distance(own.vertices.astype(np.float32)).numpy().max())
    return farthest


def comparing(context: Context, _precision: str, pairs: list[tuple[Path, Path]]) -> Iterator[Variant]:
    compare_pair(*pairs[0])
    yield once(
        f"compare {len(pairs)} pairs", "in one process", lambda: len([compare_pair(*pair) for pair in pairs])
    )
