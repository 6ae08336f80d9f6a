"""Checks each row of a folder's EXPECTED.tsv through `info`, and through `index` on the folder."""

import json
import math
import subprocess
import sys
from pathlib import Path

PROGRAM, FOLDER = sys.argv[1], Path(sys.argv[2])
# What a refusal must say. No other file may be refused.
CAUSES = {
    "splat.compressed.ply": "compressed",
    "lost-part.3mf": "does not hold",
    "sliced.gcode.3mf": "sliced",
    "version-6.fbx": "FBX 6",
    "tessellated.step": "tessellated",
    "brep-and-tessellated.step": "tessellated",
    "phone.usdz": "USDZ files are not read",
    "scan.laz": "LAZ",
    "scan.e57": "E57 files are not read",
    "degrees.csv": "longitude",
    "id-column.csv": "column",
}


def run(*arguments):
    return subprocess.run([PROGRAM, *map(str, arguments)], capture_output=True, text=True, check=False)


def close(found, expected):
    return all(
        math.isclose(a, float(b), rel_tol=0.01, abs_tol=1e-6)
        for a, b in zip(found, expected.split(), strict=True)
    )


def check_refusal(path, answer):
    cause = answer.stderr.partition(f"{path}: ")[2].strip()
    assert path.name in CAUSES and CAUSES[path.name].lower() in cause.lower(), answer.stderr
    assert str(path) not in entries and cause in indexing.stderr, "index did not skip it"
    refused.append(path)


def check_image(path, size):
    info = json.loads(run("info", path, "--json").stdout)
    assert (info["kind"], info["extent"]) == ("image", [*map(int, size.split())]), info
    assert str(path) not in entries


def check(path, kind, amount="", extent="", also=""):
    if kind == "archive":
        members = [entry for entry in entries if entry.startswith(f"{path}/")]
        assert len(members) == int(amount), members
        assert all(run("info", member).returncode == 0 for member in members)
        return
    if kind == "image":
        check_image(path, extent)
        return
    answer = run("info", path, "--json")
    if answer.returncode:
        assert kind == "refused" or also == "or refused", answer.stderr
        check_refusal(path, answer)
        return
    info = json.loads(answer.stdout)
    assert info["kind"] == kind, info
    assert close(info["extent"], extent), info
    assert not amount or close([info["area" if kind == "mesh" else "points"]], amount), info
    assert str(path) in entries, "index lacks it"


indexing = run("index", FOLDER, "-o", "index", "--json")
found = run("search", "index", FOLDER / "ends-in-nul.obj", "-k", 1000, "--json")
entries = {result["path"] for result in json.loads(found.stdout)["results"]}
refused, wrong = [], []
rows = [line.split("\t") for line in (FOLDER / "EXPECTED.tsv").read_text().splitlines()[1:]]
for name, *expected in rows:
    try:
        check(FOLDER / name, *expected)
    except AssertionError as error:
        wrong.append(f"{name}: {str(error).strip()}")
assert rows and not wrong, "\n" + "\n".join(wrong)
assert indexing.returncode == 3 and json.loads(indexing.stdout)["skipped"] == len(refused), indexing.stderr
