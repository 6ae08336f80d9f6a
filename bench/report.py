"""Writes a benchmark's JSON results as Markdown tables and an SVG chart, beside the JSON file."""

import json
import sys
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from harness import LATENCY, Row
from sections import NOT_EXHAUSTIVE, US

NOTES = """A time is the best round's, in milliseconds for a shape, an image or a query. Shapeseek's
describing includes reading, sampling and rendering; the peers get their inputs ready in memory. A
network's share of the limit counts the reference's multiply-adds, so a contestant that avoids some can
pass 100%."""


def is_ours(row: Row) -> bool:
    return row["name"].startswith(US)


def label(row: Row) -> str:
    return f"{row['name']} {row['precision']}{'' if row['held'] else ' (not held to AVX2)'}"


def milliseconds(row: Row) -> str:
    return f"{row['ms']:,.{1 if row['ms'] >= 10 else 2}f}"


@dataclass(frozen=True)
class Comparison:
    """Our row that users get, against the fastest peer's."""

    title: str
    ours: Row
    peer: Row

    @property
    def ratio(self) -> float:
        return self.peer["ms"] / self.ours["ms"]


def by_job(rows: list[Row]) -> dict[str, list[Row]]:
    jobs: dict[str, list[Row]] = {}
    for row in rows:
        if "error" not in row:
            jobs.setdefault(row["job"], []).append(row)
    return jobs


def fastest(rows: Iterable[Row]) -> Row | None:
    return min(rows, key=lambda row: row["ms"], default=None)


def pairings(section: str, job: str, rows: list[Row]) -> Iterator[tuple[str, list[Row], list[Row]]]:
    ours, peers = [row for row in rows if is_ours(row)], [row for row in rows if not is_ours(row)]
    if section == "scan":
        yield "exhaustive", ours, [row for row in peers if row["precision"] not in NOT_EXHAUSTIVE]
        return
    if section == "collections":
        yield job, ours, peers
        return
    for name in dict.fromkeys(row["name"] for row in ours if "command" in row["name"] or job == LATENCY):
        for kind, precisions in (("floats", ("f32", "bf16")), ("int8", ("int8",))):
            yield (
                f"{job}, {kind}{', trained' if 'trained' in name else ''}",
                [row for row in ours if row["name"] == name and row["precision"] in precisions],
                [row for row in peers if row["precision"] in precisions],
            )


def comparisons(contests: dict[str, Any]) -> Iterator[Comparison]:
    for title, contest in contests.items():
        for job, rows in by_job(contest["rows"]).items():
            for kind, our_rows, peer_rows in pairings(contest["section"], job, rows):
                ours, peer = fastest(our_rows), fastest(peer_rows)
                held = fastest(row for row in peer_rows if row["held"])
                if ours and peer:
                    yield Comparison(f"{title}, {kind}", ours, peer)
                if ours and held and held is not peer:
                    yield Comparison(f"{title}, {kind}, held peers only", ours, held)


def table(records: list[dict[str, str]]) -> str:
    """Leaves out the columns that are empty throughout."""
    columns = [column for column in records[0] if any(record[column] for record in records)]
    lines = [columns, ["---"] * len(columns), *([record[column] for column in columns] for record in records)]
    return "\n".join(f"| {' | '.join(line)} |" for line in lines)


def share(row: Row, multiply_adds: int, limits: dict[str, float]) -> str:
    limit = limits.get(row["precision"])
    return f"{multiply_adds / (row['ms'] / 1e3) / limit:.0%}" if multiply_adds and limit else ""


def contest_table(contest: dict[str, Any], limits: dict[str, float]) -> Iterator[str]:
    jobs = by_job(contest["rows"])
    if contest["section"] == "threads":
        jobs = dict(sorted(jobs.items(), key=lambda item: item[0].partition(",")[0]))
    records = [
        {
            "Job": job,
            "Contestant": label(row),
            "Setting": row["setting"],
            "ms": milliseconds(row),
            "Over the fastest": f"{row['ms'] / min(other['ms'] for other in rows):.2f}"
            if len(rows) > 1
            else "",
            "Share of the limit": share(row, contest["multiply_adds"], limits),
            "Recall": f"{row['recall']:.4f}" if "recall" in row else "",
            "Found": f"{row['found']:,}" if "found" in row else "",
            "Building, s": f"{row['build_s']:,.0f}" if "build_s" in row else "",
            "Held MB": f"{row['held_mb']:,.0f}" if "held_mb" in row else "",
            "Peak MB": f"{row['peak_mb']:,.0f}" if "peak_mb" in row else "",
        }
        for job, rows in jobs.items()
        for row in sorted(rows, key=lambda row: row["ms"])
    ]
    if records:
        yield table(records)
    yield from (f"{label(row)} failed: {row['error']}" for row in contest["rows"] if "error" in row)


def paragraphs(results: dict[str, Any], compared: list[Comparison]) -> Iterator[str]:
    machine = results["machine"]
    versions = ", ".join(f"{name} {version}" for name, version in machine["versions"].items())
    yield f"{machine['cpu']}, {machine['threads']} threads, {machine['isa']} instructions. {versions}."
    units = {name: "GB/s" if name == "memory" else "G multiply-adds/s" for name in machine["limits"]}
    yield table(
        [
            {"Limit": name, "Rate": f"{rate / 1e9:,.0f} {units[name]}"}
            for name, rate in machine["limits"].items()
        ]
    )
    yield NOTES
    if compared:
        yield table(
            [
                {
                    "Job": pair.title,
                    US: f"{milliseconds(pair.ours)} ms ({pair.ours['precision']})",
                    "Fastest peer": f"{milliseconds(pair.peer)} ms ({label(pair.peer)})",
                    "Ratio": f"{pair.ratio:.2f}x",
                }
                for pair in compared
            ]
        )
    for title, contest in results["contests"].items():
        yield f"### {title}"
        yield from contest_table(contest, machine["limits"])


def draw_chart(compared: list[Comparison], path: Path) -> None:
    from matplotlib import rc_context
    from matplotlib.figure import Figure

    figure = Figure(figsize=(10, 1 + 0.32 * len(compared)), layout="constrained")
    axes = figure.subplots()
    bars = axes.barh([pair.title for pair in compared], [pair.ratio for pair in compared], color="#2b6cb0")
    axes.bar_label(
        bars, [f"{pair.ratio:.1f}x {label(pair.peer)}" for pair in compared], padding=4, fontsize=8
    )
    axes.axvline(1, color="#555555", linewidth=1, linestyle="--")
    axes.set_xlim(0, 1.45 * max(1, *(pair.ratio for pair in compared)))
    axes.set_xlabel(f"The peer's time over {US}'s")
    axes.invert_yaxis()
    axes.spines[["top", "right"]].set_visible(False)
    with rc_context({"svg.fonttype": "none", "svg.hashsalt": US}):
        figure.savefig(path, metadata={"Date": None, "Creator": None})


def write(path: Path) -> str:
    results = json.loads(path.read_text())
    compared = list(comparisons(results["contests"]))
    text = "\n\n".join(paragraphs(results, compared))
    path.with_suffix(".md").write_text(text + "\n")
    if compared:
        draw_chart(compared, path.with_suffix(".svg"))
    return text


if __name__ == "__main__":
    if len(sys.argv) != 2:
        sys.exit("usage: report.py RESULTS.json")
    print(write(Path(sys.argv[1])))
