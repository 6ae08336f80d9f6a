"""Times Shapeseek beside its peers, and writes OUTPUT.json, OUTPUT.md and OUTPUT.svg.

A run replaces the contests that it times in OUTPUT.json and keeps the others. It exits 1 if a contestant
failed. `bench/report.py OUTPUT.json` writes the tables and the chart again.
"""

import argparse
import json
import os
import re
import shutil
import signal
import subprocess
import sys
import tempfile
import time
from importlib import metadata
from pathlib import Path
from typing import Any

import exports
import report
import sections
from context import HERE, Context
from harness import compete


def positive(text: str) -> int:
    if int(text) < 1:
        raise ValueError(text)
    return int(text)


def parse_arguments() -> argparse.Namespace:
    parser = argparse.ArgumentParser("bench/run", description=__doc__)
    add = parser.add_argument
    add("--data", type=Path, required=True, help="a folder of real meshes")
    add("--photos", type=Path, required=True, help="a folder of real photos")
    add("--collections", type=Path, nargs="+", help="folders as people keep them (default: that of --data)")
    add("--output", type=Path, required=True, help="the results' name, without a suffix")
    add("--program", type=Path, default=shutil.which("shapeseek"), help="an installed shapeseek")
    add("--package", type=Path, help="holds the Python package (default: found under the program's prefix)")
    add("--fill-index", type=Path, default=HERE / "fill-index", help="the build tree's bench/fill-index")
    add("--sections", nargs="+", choices=sections.SECTIONS, default=sections.SECTIONS)
    add("--presets", nargs="+", choices=sections.PRESETS, default=sections.PRESETS)
    add("--trained", nargs=2, action="append", default=[], metavar=("PRESET", "MODEL"), help="time it too")
    add("--only", type=re.compile, default="", help="a pattern for the 'NAME PRECISION' of those to time")
    add("--compile-less", action="store_true", help="torch.compile only one precision and setting a job")
    add("--isa", choices=("native", "avx2"), default="native")
    add("--threads", type=positive, default=len(os.sched_getaffinity(0)))
    add("--rounds", type=positive, default=3, help="a row is the best of its rounds (default: %(default)s)")
    add("--shapes", type=positive, default=200, help="meshes or photos to embed (default: %(default)s)")
    add("--steps", type=positive, default=2, help="our training steps a round (default: %(default)s)")
    add("--entries", type=positive, default=1_000_000, help="vectors to scan (default: %(default)s)")
    add("--peer-batches", type=positive, nargs="+", default=[4], help="PyTorch's training batches to try")
    arguments = parser.parse_args()
    if not arguments.program:
        parser.error("shapeseek is not on the PATH; name it with --program")
    if any(preset not in sections.PRESETS for preset, _ in arguments.trained):
        parser.error(f"--trained takes one of {', '.join(sections.PRESETS)}, then a model")
    return arguments


def make_context(arguments: argparse.Namespace, cache: Path, work: Path) -> Context:
    program = arguments.program.resolve()
    return Context(
        program=program,
        package=(
            arguments.package or next(program.parents[1].glob("lib*/python3*/*-packages"), HERE)
        ).resolve(),
        fill_index=arguments.fill_index.resolve(),
        collections=tuple(arguments.collections or [arguments.data]),
        cache=cache,
        work=work,
        peer_batches=tuple(arguments.peer_batches),
        trained={preset: Path(model) for preset, model in arguments.trained},
        **{
            name: getattr(arguments, name)
            for name in (
                "data",
                "photos",
                "isa",
                "threads",
                "rounds",
                "shapes",
                "entries",
                "steps",
                "compile_less",
            )
        },
    )


def describe_machine(context: Context) -> dict[str, Any]:
    peak = context.helper("peak", "-fopenmp", "-march=haswell" if context.isa == "avx2" else "-march=native")
    limits = subprocess.check_output([peak], env=os.environ | {"OMP_NUM_THREADS": str(context.threads)})
    names = [line for line in Path("/proc/cpuinfo").read_text().splitlines() if line.startswith("model name")]
    return {
        "cpu": names[0].partition(":")[2].strip() if names else os.uname().machine,
        "isa": context.isa,
        "threads": context.threads,
        "limits": json.loads(limits),
        "versions": {
            name: metadata.version(name)
            for name in ("torch", "onnxruntime", "openvino", "nncf", "faiss-cpu", "usearch")
        },
    }


def run_contests(context: Context, arguments: argparse.Namespace, path: Path) -> bool:
    machine = describe_machine(context)
    results = json.loads(path.read_text()) if path.exists() else {"machine": machine, "contests": {}}
    if any(results["machine"][key] != machine[key] for key in ("cpu", "isa", "threads")):
        sys.exit(f"{path} holds results for another CPU, instruction set or thread count")
    results["machine"] = machine
    succeeded = True
    for section in arguments.sections:
        for subject, contestants in sections.contests(context, section, arguments.presets).items():
            start, title = time.monotonic(), f"{section}: {subject}"
            rows = compete(context, [who for who in contestants if arguments.only.search(who.label)])
            work = (
                exports.multiply_adds(context, subject, section == "train")
                if section in ("describe", "train")
                else 0
            )
            results["contests"][title] = {"section": section, "multiply_adds": work, "rows": rows}
            path.write_text(json.dumps(results, indent=1) + "\n")
            succeeded &= not any("error" in row for row in rows)
            print(f"{title} took {time.monotonic() - start:.0f} s", file=sys.stderr)
    return succeeded


def main() -> int:
    arguments = parse_arguments()
    signal.signal(signal.SIGTERM, lambda *_: sys.exit(1))  # so that the stopped workers are ended too
    cache = Path(os.environ.get("XDG_CACHE_HOME") or Path.home() / ".cache") / "shapeseek-bench"
    path = arguments.output.with_name(f"{arguments.output.name}.json")
    for folder in (cache, path.parent):
        folder.mkdir(parents=True, exist_ok=True)
    with tempfile.TemporaryDirectory(prefix="run-", dir=cache) as work:
        context = make_context(arguments, cache, Path(work))
        context.enter()
        succeeded = run_contests(context, arguments, path)
    print(report.write(path))
    return 0 if succeeded else 1


if __name__ == "__main__":
    sys.exit(main())
