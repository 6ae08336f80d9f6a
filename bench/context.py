"""What every part of a benchmark run shares: its settings, its files and its environment."""

import fcntl
import os
import shutil
import subprocess
import sys
import tempfile
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import TypeVar

Item = TypeVar("Item")
HERE = Path(__file__).resolve().parent
MESH_SUFFIXES = {".off", ".obj", ".stl", ".ply"}
PHOTO_SUFFIXES = {".jpg", ".jpeg", ".png"}
T3DRN = "paper-t3drn"  # timed for each photo, where the others are for each shape

NO_TELEMETRY = {"ORT_DISABLE_TELEMETRY": "1", "OPENVINO_TELEMETRY_OPTOUT": "1", "NNCF_CI": "1"}
AVX2_ONLY = {
    "SHAPESEEK_SIMD": "avx2",
    "DNNL_MAX_CPU_ISA": "AVX2",
    "ONEDNN_MAX_CPU_ISA": "AVX2",
    "OV_CPU_MAX_ISA": "AVX2",
    "ATEN_CPU_CAPABILITY": "avx2",
    "MKL_ENABLE_INSTRUCTIONS": "AVX2",
    "FAISS_OPT_LEVEL": "AVX2",
    "FAISS_SIMD_LEVEL": "AVX2",
    "OPENBLAS_CORETYPE": "Haswell",
}


@dataclass(frozen=True)
class Context:
    program: Path
    package: Path  # the folder that holds the Python package
    fill_index: Path
    data: Path
    photos: Path
    collections: tuple[Path, ...]
    cache: Path  # lasts from run to run, so it holds nothing that Shapeseek made
    work: Path  # lasts for this run
    isa: str
    threads: int
    rounds: int
    shapes: int
    entries: int
    steps: int
    peer_batches: tuple[int, ...]
    compile_less: bool
    trained: dict[str, Path]

    def enter(self) -> None:
        """Sets the environment that every process of the run inherits."""
        os.environ.update(NO_TELEMETRY | (AVX2_ONLY if self.isa == "avx2" else {}))
        sys.path.append(str(self.package))
        os.environ["TORCHINDUCTOR_CACHE_DIR"] = str(self.cache / f"inductor-{self.isa}")

    def float_precisions(self) -> list[str]:
        """Emulated bf16 is slower than f32 in every runtime, so it is not timed."""
        native = self.isa == "native" and "avx512_bf16" in Path("/proc/cpuinfo").read_text()
        return ["f32", "bf16"] if native else ["f32"]

    def meshes(self, count: int) -> list[Path]:
        return some_files(self.data, MESH_SUFFIXES, count)

    def inputs(self, preset: str, count: int) -> list[Path]:
        return some_files(self.photos, PHOTO_SUFFIXES, count) if preset == T3DRN else self.meshes(count)

    def helper(self, name: str, *flags: str) -> Path:
        """Compiles one of this folder's C programs."""
        command = [os.environ.get("CC", "cc"), "-O2", "-D_GNU_SOURCE", str(HERE / f"{name}.c"), *flags, "-o"]
        return made_once(self.work / name, lambda path: subprocess.run([*command, path], check=True))


def evenly(items: Sequence[Item], count: int) -> list[Item]:
    return [items[(2 * i + 1) * len(items) // (2 * count)] for i in range(count)]


def files_below(folder: Path, suffixes: set[str]) -> list[Path]:
    return sorted(path for path in folder.rglob("*") if path.suffix.lower() in suffixes)


def some_files(folder: Path, suffixes: set[str], count: int) -> list[Path]:
    found = files_below(folder, suffixes)
    if len(found) < count:
        raise ValueError(f"{folder} holds {len(found)} files of {sorted(suffixes)}, and {count} are needed")
    return evenly(found, count)


def made_once(path: Path, make: Callable[[Path], object]) -> Path:
    """Has `make` write `path` unless it exists. Safe across processes, and against interruption."""
    path.parent.mkdir(parents=True, exist_ok=True)
    with path.with_name(f"{path.name}.lock").open("w") as lock:
        fcntl.flock(lock, fcntl.LOCK_EX)
        if not path.exists():
            with tempfile.TemporaryDirectory(dir=path.parent) as folder:
                make(Path(folder) / path.name)
                shutil.move(Path(folder) / path.name, path)
    return path
