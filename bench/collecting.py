"""Indexing shapes in archives: real meshes in each kind, many small ZIP archives and one large one."""

import gzip
import shutil
import subprocess
import tempfile
import zipfile
from collections.abc import Iterator
from functools import partial
from pathlib import Path

import command
import updating
from context import Context, made_once
from harness import Sample, Variant

KINDS = ("7z", "tar", "tar.gz", "tar.bz2", "tar.xz", "tar.zst", "gz")


def pack_as(kind: str, files: list[Path], folder: Path) -> None:
    """One solid archive, in another order than that of its names; or for "gz", each file compressed."""
    folder.mkdir()
    if kind == "gz":
        for number, file in enumerate(files):
            (folder / f"{number}{file.suffix}.gz").write_bytes(gzip.compress(file.read_bytes(), 6))
        return
    names = "\0".join(str(file.resolve()).lstrip("/") for file in reversed(files))
    command = ["bsdtar", "-acf", str(folder / f"all.{kind}"), "-C", "/", "--null", "-T", "-"]
    subprocess.run(command, input=names, text=True, check=True)


def pack(files: list[Path], per_archive: int, folder: Path) -> None:
    folder.mkdir()
    for first in range(0, len(files), per_archive):
        with zipfile.ZipFile(folder / f"{first}.zip", "w", zipfile.ZIP_DEFLATED) as archive:
            archive.writestr("README.txt", "Print without supports.\n")
            for number, file in enumerate(files[first : first + per_archive]):
                archive.write(file, f"files/{number}{file.suffix}")


def runs(context: Context, subject: str, folder: Path) -> Iterator[Variant]:
    """The second run finds the listings that the first has cached."""
    home = Path(tempfile.mkdtemp(dir=context.work))

    def update() -> Sample:
        return command.run(context, "index", folder, "-o", home / "shapes.index", cache=home / "cache")[0]

    def first_run() -> Sample:
        shutil.rmtree(home)
        home.mkdir()
        return update()

    yield Variant((f"first run, {subject}",), "whole process", first_run)
    yield Variant((f"unchanged, {subject}",), "whole process", update)


def archives(context: Context, _precision: str) -> Iterator[Variant]:
    meshes, count = context.meshes(context.shapes), max(context.entries // 10, 1)
    real = made_once(context.work / "zipped-meshes", partial(pack, meshes, len(meshes)))
    yield from runs(context, f"{len(meshes)} real meshes in one archive", real)
    for kind in KINDS:
        for some in (meshes[: max(len(meshes) // 4, 1)], meshes):
            name = f"packed-{len(some)}-as-{kind.replace('.', '-')}"
            folder = made_once(context.work / name, partial(pack_as, kind, some))
            yield from runs(context, f"{len(some)} real meshes as .{kind}", folder)
    loose = made_once(context.work / f"collection-{count}", partial(updating.write_collection, count))
    files = sorted(loose.rglob("*.off"))
    for per_archive in (10, count):
        folder = made_once(
            context.work / f"zipped-{count}-by-{per_archive}", partial(pack, files, per_archive)
        )
        yield from runs(context, f"{count:,} members, {per_archive:,} an archive", folder)
