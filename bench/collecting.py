"""Indexing shapes in ZIP archives: real meshes, many small archives and one large one."""

import zipfile
from collections.abc import Iterator
from functools import partial
from pathlib import Path

import updating
from context import Context, made_once
from harness import Sample, Variant


def pack(files: list[Path], per_archive: int, folder: Path) -> None:
    folder.mkdir()
    for first in range(0, len(files), per_archive):
        with zipfile.ZipFile(folder / f"{first}.zip", "w", zipfile.ZIP_DEFLATED) as archive:
            archive.writestr("README.txt", "Print without supports.\n")
            for number, file in enumerate(files[first : first + per_archive]):
                archive.write(file, f"files/{number}{file.suffix}")


def runs(context: Context, subject: str, folder: Path) -> Iterator[Variant]:
    index = folder.with_suffix(".index")

    def first_run() -> Sample:
        index.unlink(missing_ok=True)
        return updating.update(context, folder, index)

    yield Variant((f"first run, {subject}",), "whole process", first_run)
    yield Variant(
        (f"unchanged, {subject}",), "whole process", partial(updating.update, context, folder, index)
    )


def archives(context: Context, _precision: str) -> Iterator[Variant]:
    meshes, count = context.meshes(context.shapes), max(context.entries // 10, 1)
    real = made_once(context.work / "zipped-meshes", partial(pack, meshes, len(meshes)))
    yield from runs(context, f"{len(meshes)} real meshes in one archive", real)
    loose = made_once(context.work / f"collection-{count}", partial(updating.write_collection, count))
    files = sorted(loose.rglob("*.off"))
    for per_archive in (10, count):
        folder = made_once(
            context.work / f"zipped-{count}-by-{per_archive}", partial(pack, files, per_archive)
        )
        yield from runs(context, f"{count:,} members, {per_archive:,} an archive", folder)
