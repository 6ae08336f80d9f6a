"""Measures the AArch64 build without an Arm machine, and prints the tables of docs/arm.md.

It counts instructions under the emulator, and takes cycles from llvm-mca's models. It exits 1 if the results
differ from the native program's. PROGRAM and --onednn are installed by scripts/cross.
"""

import argparse
import array
import json
import math
import shutil
import sys
import tempfile
from collections import Counter
from collections.abc import Iterable, Sequence
from pathlib import Path

import arm_profile
from arm_profile import HERE, MODELS, Profile, tool

STARTER = HERE.parent / "models" / "starter.safetensors"
A72, A76 = MODELS
BOARDS = {"Raspberry Pi 4": (A72, 1.5e9), "Raspberry Pi 5": (A76, 2.4e9)}
LOOPS = {
    "multiply_floats": "packed f32",
    "multiply_bytes": "packed int8",
    "outer": "weight gradients",
    "product": "attention",
    "knn": "kNN distances",
}
QUERIES, LEAST_COSINE, TIE = 10, 0.9999, 1e-5
SECTIONS = ("loops", "describe", "search", "agreement")


def parse_arguments() -> argparse.Namespace:
    parser = argparse.ArgumentParser(description=__doc__)
    add = parser.add_argument
    add("program", type=Path, help="the AArch64 shapeseek")
    add("--onednn", type=Path, help="the same, built --with-onednn, to compare with")
    add("--native", type=Path, default=shutil.which("shapeseek"), help="this machine's shapeseek")
    add("--data", type=Path, help="a folder of OFF meshes")
    add("--shapes", type=int, default=1000, help="of them to index (default: %(default)s)")
    add("--index", type=Path, help="a ready index to search instead")
    add("--queries", nargs="+", help="files or words: only compare their results in --index, with no --data")
    add("--query", nargs=argparse.REMAINDER, help="last: what to search for instead of a mesh, with options")
    add("--models", type=Path, nargs="+", default=[STARTER], help="to describe with (default: the starter)")
    add("--sections", nargs="+", choices=SECTIONS, default=SECTIONS)
    arguments = parser.parse_args()
    if not arguments.native:
        parser.error("shapeseek is not on the PATH; name it with --native")
    if not (arguments.index if arguments.queries else arguments.data):
        parser.error("give --data, or --index and --queries")
    return arguments


def table(heads: Sequence[str], rows: Iterable[Sequence[object]]) -> None:
    print(f"\n| {' | '.join(heads)} |\n{'|---' * len(heads)}|")
    for row in rows:
        print(f"| {' | '.join(map(str, row))} |", flush=True)


def millions(count: float) -> str:
    return f"{count / 1e6:,.1f}"


def spread(files: Sequence[Path], count: int) -> list[Path]:
    return [files[place * len(files) // count] for place in range(count)] if len(files) > count else [*files]


def loop_rows(program: Path) -> Iterable[Sequence[object]]:
    [library] = {path.resolve() for path in program.resolve().parents[1].glob("**/libshapeseek.so")}
    for function, job in LOOPS.items():
        loops = arm_profile.inner_loops(library, function)
        by_name = {arm_profile.multiplications(loop)[0].split()[0].rstrip("2"): loop for loop in loops}
        for name, loop in by_name.items():
            products = arm_profile.multiplications(loop)
            cpus = {"sdot": [A76], "smull": [A72]}.get(name, [A72, A76])
            shares = (f"{arm_profile.share_of_peak(cpu, loop):.0%}" if cpu in cpus else "" for cpu in MODELS)
            yield (job, f"`{name}`", f"{len(products)} of {len(loop)}", *shares)


def one_shape(program: Path, cpu: str, model: Path, mesh: Path, work: Path) -> Profile:
    """What a second copy of the mesh adds: reading, sampling, rendering and the network, but no loading."""
    copies = [shutil.copyfile(mesh, work / f"{name}.off") for name in "ab"]
    one, two = (
        arm_profile.record(cpu, program, "embed", *files, "-m", model, "-o", work / "counted.npy")
        for files in (copies[:1], copies)
    )
    two.subtract(one)
    return two


def describe_rows(arguments: argparse.Namespace, mesh: Path, work: Path) -> Iterable[Sequence[object]]:
    for model in arguments.models:
        quantized = json.loads(tool(arguments.native, "info", model, "--json"))["quantized"]
        theirs = 0
        if arguments.onednn:  # it runs the same code on both cores
            theirs = arm_profile.instructions(one_shape(arguments.onednn, A72, model, mesh, work))
        for cpu in MODELS if quantized else [A72]:
            profile = one_shape(arguments.program, cpu, model, mesh, work)
            ours, costs = arm_profile.instructions(profile), arm_profile.costs(cpu, profile).values()
            yield (
                model.stem,
                f"int8, {cpu}" if quantized else "f32",
                millions(ours),
                f"{sum(cost.multiplications for cost in costs) / ours:.0%}",
                f"{sum(cost.scalar_floats for cost in costs) / ours:.1%}",
                millions(theirs) if theirs else "",
                f"{theirs / ours:.1f}" if theirs else "",
            )


def estimate_search(program: Path, index: Path, *query: object) -> None:
    rows, dearest = [], Counter[str]()
    for board, (cpu, hertz) in BOARDS.items():
        profile = arm_profile.record(cpu, program, "search", index, *query)
        costs = arm_profile.costs(cpu, profile)
        cycles = sum(cost.cycles for cost in costs.values())
        count = arm_profile.instructions(profile)
        rows.append((board, millions(count), millions(cycles), f"{1e3 * cycles / hertz:.0f}"))
        dearest = dearest or Counter(
            {name: round(100 * cost.cycles / cycles) for name, cost in costs.items()}
        )
    table(("A whole search", "M instructions", "M modelled cycles", "Estimated ms on one core"), rows)
    print("\nOf the first row's cycles:", ", ".join(f"{n} {share}%" for n, share in dearest.most_common(8)))


def descriptors(program: Path, queries: Sequence[Path], work: Path) -> list[Sequence[float]]:
    tool(program, "embed", *queries, "-o", work / "rows.npy", "--precision", "f32")
    values = array.array("f", (work / "rows.npy").read_bytes().partition(b"\n")[2])
    width = len(values) // len(queries)
    return [values[start : start + width] for start in range(0, len(values), width)]


def cosine(a: Sequence[float], b: Sequence[float]) -> float:
    return sum(x * y for x, y in zip(a, b, strict=True)) / math.hypot(*a) / math.hypot(*b)


def rankings(program: Path, index: Path, *queries: str | Path) -> list[dict[str, float]]:
    lines = tool(program, "search", index, *queries, "-k", 10, "--json", "--precision", "f32").splitlines()
    return [{hit["path"]: hit["score"] for hit in json.loads(line)["results"]} for line in lines]


def same_but_for_ties(a: dict[str, float], b: dict[str, float]) -> bool:
    return all(p == q or abs(a[p] - b[q]) <= TIE for p, q in zip(a, b, strict=True))


def queries_agree(arguments: argparse.Namespace) -> bool:
    rows = []
    for query in arguments.queries:
        words = [query] if Path(query).exists() else ["--text", query]
        [a], [b] = (rankings(each, arguments.index, *words) for each in (arguments.native, arguments.program))
        apart = max(abs(a[path] - b[path]) for path in a.keys() & b.keys())
        rows.append((Path(query).name, [*a] == [*b], same_but_for_ties(a, b), f"{apart:.1e}"))
    table(("Query", "Same top ten", "Ties aside", "Scores differ by"), rows)
    return all(row[2] for row in rows)


def agrees(arguments: argparse.Namespace, index: Path, queries: Sequence[Path], work: Path) -> bool:
    programs = (arguments.native, arguments.program)
    least = min(map(cosine, *(descriptors(program, queries, work) for program in programs)))
    native, foreign = (rankings(program, index, *queries) for program in programs)
    same = sum(map(same_but_for_ties, native, foreign))
    exact = sum([*a] == [*b] for a, b in zip(native, foreign, strict=True))
    heads = ("Queries", "Same top ten", "Ties aside", "Least cosine")
    table(heads, [(len(queries), exact, same, f"{least:.9f}")])
    return same == len(queries) and least >= LEAST_COSINE


def main() -> int:
    arguments = parse_arguments()
    if arguments.queries:
        return 0 if queries_agree(arguments) else 1
    files = sorted(arguments.data.resolve().rglob("*.off"), key=lambda path: (path.stat().st_size, path))
    if not files:
        sys.exit(f"{arguments.data} holds no OFF meshes")
    median = files[len(files) // 2]
    print(f"The mesh of median size is {median.name}, of {median.stat().st_size:,} bytes.")
    with tempfile.TemporaryDirectory() as folder:
        work, index = Path(folder), arguments.index or Path(folder) / "index"
        if "loops" in arguments.sections:
            table(
                ("Inner loop", "Multiplies by", "Instructions", *MODELS.values()),
                loop_rows(arguments.program),
            )
        if "describe" in arguments.sections:
            heads = ("Model", "Precision", "M instructions", "Multiplications", "Scalar floating point")
            table((*heads, "M on oneDNN", "Times fewer"), describe_rows(arguments, median, work))
        if not arguments.index and {"search", "agreement"} & {*arguments.sections}:
            tool(arguments.native, "index", *spread(files, arguments.shapes), "-o", index)
        if "search" in arguments.sections:
            estimate_search(arguments.program, index, *arguments.query or [median])
        if "agreement" in arguments.sections:
            return 0 if agrees(arguments, index, spread(files[1:], QUERIES), work) else 1
    return 0


if __name__ == "__main__":
    sys.exit(main())
