"""What an AArch64 process executes under the emulator, and what llvm-mca's models of two cores make of it."""

import bisect
import functools
import os
import re
import subprocess
import tempfile
from collections import Counter
from collections.abc import Iterable, Sequence
from pathlib import Path
from typing import NamedTuple

HERE = Path(__file__).resolve().parent
MODELS = {"cortex-a72": "cortex-a57", "cortex-a76": "neoverse-n1"}  # LLVM's nearest
ITERATIONS = 40
MULTIPLY = re.compile(r"(fmla|sdot|smull2?|smlal2?)\s+v")
SCALAR_FLOAT = re.compile(r"f(add|sub|n?mul|n?madd|n?msub|div|sqrt|max\w*|min\w*|cmpe?)\s+[sd]\d")


class Block(NamedTuple):
    """Instructions that run straight through."""

    function: str
    words: tuple[str, ...]


Profile = Counter[Block]


def tool(*words: object, text: str = "") -> str:
    return subprocess.run([*map(str, words)], input=text, capture_output=True, text=True, check=True).stdout


@functools.cache
def functions_of(path: str) -> list[tuple[int, str]]:
    """Debian strips its libraries, and then the file's name has to do."""
    rows = (line.split() for line in tool("aarch64-linux-gnu-nm", "-n", path).splitlines())
    named = [(int(row[0], 16), row[2].partition(".")[0]) for row in rows if row[1] in "tT"]
    return [(0, Path(path).name.partition(".")[0]), *named]


def read_counts(path: Path, profile: Profile) -> None:
    mappings, _, blocks = path.read_text().partition("\n\n")
    rows = [line.split(maxsplit=5) for line in mappings.splitlines()]
    starts = [int(row[0].partition("-")[0], 16) for row in rows]
    for line in blocks.splitlines():
        count, address, *words = line.split()
        place = bisect.bisect(starts, int(address, 16)) - 1
        function = "generated code"
        if rows[place][-1].startswith("/"):
            offset = int(address, 16) - starts[place] + int(rows[place][2], 16)
            functions = functions_of(rows[place][-1])
            function = functions[bisect.bisect(functions, (offset, "~")) - 1][1]
        profile[Block(function, tuple(words))] += int(count, 16)


def record(cpu: str, *command: object) -> Profile:
    """Runs a program that scripts/cross has wrapped, on one thread. Its workers count too."""
    profile: Profile = Counter()
    with tempfile.TemporaryDirectory() as folder:
        plugin = Path(folder) / "plugin.so"
        tool("cc", "-O2", "-shared", "-fPIC", "-o", plugin, HERE / "count-blocks.c")
        settings = {"QEMU_CPU": cpu, "QEMU_PLUGIN": f"{plugin},out={folder}/counts", "XDG_CACHE_HOME": folder}
        words = [*map(str, command), "--threads", "1", "--quiet"]
        subprocess.run(words, env=os.environ | settings, stdout=subprocess.DEVNULL, check=True)
        for path in Path(folder).glob("counts.*"):
            read_counts(path, profile)
    return profile


def instructions(profile: Profile) -> int:
    return sum(count * len(block.words) for block, count in profile.items())


def hottest(profile: Profile, share: float = 0.995) -> list[Block]:
    """The fewest blocks that make up this share of the instructions."""
    blocks, left = [], share * instructions(profile)
    for block in sorted(profile, key=lambda block: -profile[block] * len(block.words)):
        if left > 0:
            blocks.append(block)
            left -= profile[block] * len(block.words)
    return blocks


def disassemble(blocks: Sequence[Block]) -> list[list[str]]:
    data = (byte for block in blocks for word in block.words for byte in bytes.fromhex(word)[::-1])
    flags = ("--disassemble", "-triple=aarch64", "-mcpu=neoverse-n1")
    lines = tool("llvm-mc-19", *flags, text=" ".join(map(hex, data))).splitlines()
    found = [line.strip() for line in lines if line.strip() != ".text"]
    if len(found) != sum(len(block.words) for block in blocks):
        raise RuntimeError("llvm-mc does not know every instruction that ran")
    rest = iter(found)
    return [[next(rest) for _ in block.words] for block in blocks]


def cycles(cpu: str, listings: Iterable[Sequence[str]], iterations: int = ITERATIONS) -> list[float]:
    """For one pass of each listing in a loop, with every load a hit and every branch predicted."""
    text = "".join("\n".join(["# LLVM-MCA-BEGIN", *lines, "# LLVM-MCA-END\n"]) for lines in listings)
    flags = (f"-mcpu={MODELS[cpu]}", f"-iterations={iterations}", "-all-views=false", "-summary-view")
    lenient = ("-call-latency=1", "-skip-unsupported-instructions=lack-sched")  # the N1's model lacks atomics
    report = tool("llvm-mca-19", "-mtriple=aarch64", *flags, *lenient, text=text)
    return [int(total) / iterations for total in re.findall(r"Total Cycles:\s+(\d+)", report)]


class Cost(NamedTuple):
    instructions: int = 0
    cycles: float = 0
    multiplications: int = 0
    scalar_floats: int = 0


def costs(cpu: str, profile: Profile) -> dict[str, Cost]:
    """By function, dearest first. Blocks too rare to model count one cycle an instruction."""
    blocks = hottest(profile)
    listings = disassemble(blocks)
    modelled = dict(zip(blocks, zip(listings, cycles(cpu, listings), strict=True), strict=True))
    totals: dict[str, Cost] = {}
    for block, count in profile.items():
        lines, each = modelled.get(block, ([], len(block.words)))
        before = totals.get(block.function, Cost())
        totals[block.function] = Cost(
            before.instructions + count * len(block.words),
            before.cycles + count * each,
            before.multiplications + count * len(multiplications(lines)),
            before.scalar_floats + count * sum(bool(SCALAR_FLOAT.match(line)) for line in lines),
        )
    return dict(sorted(totals.items(), key=lambda item: -item[1].cycles))


def inner_loops(library: Path, function: str) -> list[list[str]]:
    """For each vector function of that name, the straight loop that multiplies most."""
    names = {row.split()[-1] for row in tool("aarch64-linux-gnu-nm", library).splitlines()}
    wanted = ",".join(name for name in names if name.partition(".")[0] == function)
    flags = (f"--disassemble-symbols={wanted}", "--no-show-raw-insn", "--mcpu=neoverse-n1")
    found = []
    for body in re.split(r"\n\w+ <.*>:\n", tool("llvm-objdump-19", *flags, library))[1:]:
        loops: list[list[str]] = [[]]
        run: dict[int, str] = {}
        for address, line in re.findall(r"^ *(\w+):\s+(.*)", body, re.MULTILINE):
            run[int(address, 16)] = re.sub(r"0x\w+ <.*", ".", line)
            if branch := re.match(r"(b|b\.\w+|[ct]bn?z)\s.*?0x(\w+) <", line):
                if (start := int(branch[2], 16)) in run:
                    loops.append([text for at, text in run.items() if at >= start])
                run = {}
        best = max(loops, key=lambda loop: (len(multiplications(loop)), -len(loop)))
        found += [best] if multiplications(best) else []
    return found


def multiplications(loop: Sequence[str]) -> list[str]:
    return [line for line in loop if MULTIPLY.match(line)]


def share_of_peak(cpu: str, loop: Sequence[str]) -> float:
    """The cycles of a loop's multiplications alone, with no chains among them, over those of the loop."""
    bare = [re.sub(r"\bv\d+", "v31", line) for line in multiplications(loop) * 3]
    free = [line.replace("v31", f"v{place % 24}", 1) for place, line in enumerate(bare)]
    whole, peak = cycles(cpu, [loop, free], 500)
    return peak / 3 / whole
