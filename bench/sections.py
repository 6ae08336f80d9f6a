"""Who competes in each section of the benchmark."""

from collections.abc import Iterator
from pathlib import Path

import interfaces
import real_work
import scaling
import vectors
from context import T3DRN, Context
from harness import Contestant

US = "Shapeseek"
PRESETS = ("paper-alexnet", "paper-resnet34", T3DRN)
NOT_EXHAUSTIVE = ("IVF", "HNSW")
SECTIONS = (
    "describe",
    "train",
    "ranks",
    "collections",
    "scan",
    "search",
    "threads",
    "growth",
    "eval",
    "memory",
    "reading",
    "update",
    "duplicates",
    "serve",
    "interfaces",
)


def pytorch(context: Context, setup: str, preset: str) -> Iterator[Contestant]:
    for name, compiled in (("PyTorch compiled", True), ("PyTorch eager", False)):
        precisions = context.float_precisions()
        for precision in precisions[-1:] if compiled and context.compile_less else precisions:
            yield Contestant(name, precision, setup, (preset, compiled))


def describers(context: Context, preset: str) -> Iterator[Contestant]:
    yield from pytorch(context, "peer_torch.describing", preset)
    for precision in (*context.float_precisions(), "int8"):
        yield Contestant("OpenVINO", precision, "peer_openvino.describing", (preset,))
        if precision != "bf16":
            yield Contestant(
                "ONNX Runtime", precision, "peer_onnxruntime.describing", (preset,), obeys_isa=False
            )
        for trained in (False, True) if preset in context.trained else (False,):
            for way in ("command", "library"):
                name = f"{US} {way}{', trained' if trained else ''}"
                yield Contestant(name, precision, f"{way}.describing", (preset, trained))


def trainers(context: Context, preset: str) -> Iterator[Contestant]:
    yield from pytorch(context, "peer_torch.training", preset)
    for precision in context.float_precisions():
        yield Contestant(f"{US} command", precision, "command.training", (preset,))


def rank_trainers(context: Context, preset: str) -> Iterator[Contestant]:
    precision = context.float_precisions()[-1]
    for name, compiled in (("PyTorch DDP compiled", True), ("PyTorch DDP eager", False)):
        yield Contestant(name, precision, "peer_ddp.training", (preset, compiled))
    yield Contestant(f"{US}, one rank", precision, "command.training_on_ranks", (preset, 1))
    yield Contestant(f"{US} command", precision, "command.training_on_ranks", (preset, context.threads))


def scanners(kind: str) -> Iterator[Contestant]:
    yield Contestant(f"{US} Python", "int8", "scan.with_shapeseek", (kind,))
    for family in ("flat", "8-bit", "fast-scan PQ", "RaBitQ", *NOT_EXHAUSTIVE):
        yield Contestant("FAISS", family, "peer_faiss.searching", (kind, family))
    yield Contestant("USearch", "flat", "scan.with_usearch", (kind,), obeys_isa=False)


def collectors(folder: Path) -> Iterator[Contestant]:
    yield Contestant(f"{US} command", "auto", "real_work.working", (folder,))
    yield Contestant("Python", "index", "peer_pipeline.indexing", (folder,))
    yield Contestant("Python", "duplicates", "peer_pipeline.finding_duplicates", (folder,))
    if pairs := real_work.namesakes(folder):
        yield Contestant(f"{US} command", "compare", "real_work.comparing", (pairs,))
        yield Contestant("Open3D", "compare", "peer_pipeline.comparing", (pairs,))


def contests(context: Context, section: str, presets: list[str]) -> dict[str, list[Contestant]]:
    """The section's contests by subject. Those in one contest are timed in turns."""
    if section in ("describe", "train"):
        contestants = describers if section == "describe" else trainers
        return {preset: list(contestants(context, preset)) for preset in presets}
    if section == "collections":
        return {folder.name: list(collectors(folder)) for folder in context.collections}
    if section == "interfaces":
        return {
            f"{count:,} files": [
                Contestant(f"{US} {way}", "auto", "interfaces.timing", (way, count))
                for way in interfaces.WAYS
            ]
            for count in interfaces.sizes(context)
        }
    if section == "ranks":
        return {preset: list(rank_trainers(context, preset)) for preset in presets if preset != T3DRN}
    return {
        "scan": {f"top 10 of {context.entries:,} in {kind}": list(scanners(kind)) for kind in vectors.KINDS},
        "search": {
            "starter": [Contestant(US, "auto", "scaling.search")],
            "a 12-megapixel photo": [Contestant(US, "auto", "scaling.photo_search")],
        },
        "threads": {presets[0]: [Contestant(US, "auto", "scaling.threads", (presets[0],))]},
        "growth": {"compact": [Contestant(US, "auto", "scaling.growth")]},
        "eval": {"512 values": [Contestant(US, "f32", "scaling.scoring", (n,)) for n in scaling.SCORED]},
        "memory": {"starter": [Contestant(US, "auto", "footprint.starter")]},
        "reading": {"each format": [Contestant(US, "auto", "reading.formats")]},
        "update": {
            "folders": [Contestant(US, "auto", "updating.updating")],
            "ZIP archives": [Contestant(US, "auto", "collecting.archives")],
        },
        "duplicates": {"planted copies": [Contestant(US, "auto", "duplicates.finding")]},
        "serve": {"loopback": [Contestant(US, "auto", "serving.serving")]},
    }[section]
