"""How often a photo of a toy brick finds that very brick.

usage: bricks.py index PROGRAM BRICKS WORK [--later] [OPTION]...
       bricks.py score PROGRAM BRICKS WORK [--test] [--desk]
       bricks.py align PROGRAM BRICKS WORK

BRICKS has models/NUMBER.stl and photos/NUMBER/*.jpg.

index  Copies the models to WORK, each turned at random and under a name that says nothing, and indexes them
       `--with photos` and any OPTIONs. --later adds the first 18 numbers only after the model has adapted.
score  Searches with the front and back photos of the first 18 numbers, on which settings are chosen, or with
       --test those of the other 36. --desk first puts each photo, small and off centre, on a drawn desk.
align  Whether unlabelled photos help, by the two moves of src/train/align.h. The photos of the first 18
       numbers are the user's. PROGRAM lies in its build folder.
"""

import json
import os
import sqlite3
import subprocess
import sys
import tempfile
import time
from pathlib import Path

import numpy as np
import trimesh
from numpy.typing import NDArray
from PIL import Image, ImageDraw, ImageFilter
from scipy.spatial.transform import Rotation

SETTING_NUMBERS = 18
DESK = (1600, 1200)
PHOTOS_SPACE, WIDTH = 4, 128
Rows = NDArray[np.float32]


def hidden_names(bricks: Path) -> dict[str, str]:
    numbers = sorted(path.stem for path in bricks.glob("models/*.stl"))
    places = np.random.default_rng(0).permutation(len(numbers))
    return {number: f"{place:04}.stl" for number, place in zip(numbers, places, strict=True)}


def run(*words: object) -> tuple[str, float, float]:
    """Returns the output, the seconds, and the seconds of CPU."""
    wall, cpu = time.perf_counter(), sum(os.times()[:4])
    output = subprocess.check_output(list(map(str, words)), text=True)
    return output, time.perf_counter() - wall, sum(os.times()[:4]) - cpu


def list_numbers(bricks: Path, test: bool) -> list[Path]:
    folders = sorted((bricks / "photos").iterdir())
    return folders[SETTING_NUMBERS:] if test else folders[:SETTING_NUMBERS]


def index(program: str, bricks: Path, work: Path, options: list[str]) -> None:
    models = work / "models"
    models.mkdir(parents=True)
    later = {folder.name for folder in list_numbers(bricks, test=False) if "--later" in options}
    command = [program, "index", models, "-o", work / "index", "--with", "photos"]
    command += [option for option in options if option != "--later"]
    for is_late in sorted({False, bool(later)}):
        for seed, (number, name) in enumerate(hidden_names(bricks).items()):
            if (number in later) == is_late:
                mesh = trimesh.load_mesh(bricks / "models" / f"{number}.stl", process=False)
                mesh.vertices = Rotation.random(random_state=seed).apply(np.array(mesh.vertices))
                mesh.export(models / name)
        _, wall, cpu = run(*command)
        size = (work / "index").stat().st_size
        print(f"indexed in {wall:.0f} s, {cpu:.0f} s of CPU; {size / 1e6:.1f} MB")


def on_desk(path: Path, random: np.random.Generator) -> Image.Image:
    """The photo takes 15% to 40% of the height. The desk has its border's colour, grain, and two things that
    reach in from the edges."""
    side = int(DESK[1] * random.uniform(0.15, 0.4))
    part = np.asarray(Image.open(path).convert("RGB").resize((side, side), Image.Resampling.LANCZOS))
    colour = np.median(np.concatenate([part[0], part[-1], part[:, 0], part[:, -1]]), axis=0)
    grain = Image.fromarray(random.normal(1, 0.03, (150, 6)).astype("f4")).resize(
        DESK, Image.Resampling.BICUBIC
    )
    light = np.asarray(grain) * np.linspace(0.9, 1.1, DESK[0]) + random.normal(0, 0.01, DESK[::-1])
    desk = Image.fromarray((light[..., None] * colour).clip(0, 255).astype("u1"))
    for x, y in ((random.uniform(0, DESK[0]), 0), (DESK[0], random.uniform(0, DESK[1]))):
        width, height = random.uniform(30, 220, 2)
        fill = tuple(int(level) for level in random.integers(0, 256, 3))
        ImageDraw.Draw(desk).rounded_rectangle((x - width, y - height, x + width, y + height), 25, fill)
    left, top = (int(random.uniform(0.15 * length, 0.85 * length - side)) for length in DESK)
    fade = side // 12
    mask = Image.new("L", DESK)
    mask.paste(255, (left, top, left + side, top + side))
    layer = desk.copy()
    layer.paste(Image.fromarray(part), (left, top))
    surround = layer.filter(ImageFilter.GaussianBlur(fade))
    desk.paste(
        surround, mask=mask.filter(ImageFilter.GaussianBlur(fade)).point(lambda level: min(2 * level, 255))
    )
    desk.paste(layer, mask=mask)
    return desk


def list_photos(bricks: Path, test: bool) -> list[Path]:
    chosen = list_numbers(bricks, test)
    return [path for folder in chosen for path in sorted(folder.glob("*.jpg")) if "bottom" not in path.name]


def score(program: str, bricks: Path, work: Path, options: list[str]) -> None:
    names, photos = hidden_names(bricks), list_photos(bricks, "--test" in options)
    with tempfile.TemporaryDirectory() as folder:
        queries = photos
        if "--desk" in options:
            queries = [Path(folder, f"{i}.jpg") for i in range(len(photos))]
            for seed, (photo, query) in enumerate(zip(photos, queries, strict=True)):
                on_desk(photo, np.random.default_rng(seed)).save(query, quality=90)
        output, _, cpu = run(program, "search", work / "index", *queries, "-k", 10, "--json", "--quiet")
    found = [
        [Path(match["path"]).name for match in json.loads(line)["results"]] for line in output.splitlines()
    ]
    first, listed = (
        np.mean([names[photo.parent.name] in row[:k] for photo, row in zip(photos, found, strict=True)])
        for k in (1, 10)
    )
    print(f"first in {first:.1%} of {len(photos)}, among the first ten in {listed:.1%}")
    print(f"{1000 * cpu / len(photos):.0f} ms of CPU a photo")


def read_vectors(program: str, work: Path, files: list[Path]) -> list[Rows]:
    model = work / "adapted.safetensors"
    with sqlite3.connect(f"file:{work / 'index'}?mode=ro", uri=True) as database:
        chunks = database.execute("SELECT bytes FROM chunks WHERE id >> 32 = ? ORDER BY id", [PHOTOS_SPACE])
        model.write_bytes(b"".join(chunk for (chunk,) in chunks))
    output = subprocess.check_output([Path(program).parent / "bench/photo-vectors", model, *files])
    words, each = np.frombuffer(output, "f4"), []
    for _ in files:
        end = 1 + int(words[:1].view("i4")[0]) * WIDTH
        each.append(words[1:end].reshape(-1, WIDTH))
        words = words[end:]
    return each


def unit(rows: Rows) -> Rows:
    return np.asarray(rows / np.linalg.norm(rows, axis=-1, keepdims=True))


def centred(groups: list[Rows], mean: Rows) -> list[Rows]:
    return [unit(rows - mean) for rows in groups]


def match(photos: list[Rows], shapes: list[Rows]) -> Rows:
    return np.array([[(photo @ shape.T).max() for shape in shapes] for photo in photos])


def drawn_toward(shapes: list[Rows], photos: list[Rows]) -> list[Rows]:
    """Each shape moves toward the photos that are taken for it, by at most half of its length."""
    moved, likeliest = shapes, np.array([photo[0] for photo in photos])
    for _ in range(5):
        odds = np.exp(20 * match(photos, moved))
        chances = odds / odds.sum(1, keepdims=True)
        pulls = chances.T @ likeliest / np.maximum(chances.sum(0), 1)[:, None]
        moved = [unit(rows + 0.5 * pull) for rows, pull in zip(shapes, pulls, strict=True)]
    return moved


def align(program: str, bricks: Path, work: Path, _: list[str]) -> None:
    """No query is aligned with a photo of its own shot: the shots of each number alternate between halves."""
    names, files = hidden_names(bricks), list_photos(bricks, test=False)
    shapes = read_vectors(program, work, [work / "models" / name for name in names.values()])
    photos = read_vectors(program, work, files)
    truth = np.array([list(names).index(file.parent.name) for file in files])
    _shots, shot = np.unique([str(file).rsplit("_", 1)[0] for file in files], return_inverse=True)
    splits = {"of the same parts": shot % 2, "of other parts": np.unique(truth, return_inverse=True)[1] % 2}
    targets = centred(shapes, np.concatenate(shapes).mean(0))
    for title, halves in splits.items():
        ranks: dict[str, list[int]] = {"none": [], "centred": [], "centred and drawn": []}
        for half in 0, 1:
            given, asked = ([photos[i] for i in np.flatnonzero(halves == side)] for side in (1 - half, half))
            mean = np.mean([photo[0] for photo in given], axis=0)
            shifted = centred(asked, mean)
            trials = (
                match(asked, shapes),
                match(shifted, targets),
                match(shifted, drawn_toward(targets, centred(given, mean))),
            )
            for found, scores in zip(ranks.values(), trials, strict=True):
                own = scores[np.arange(len(asked)), truth[halves == half]]
                found += list((scores > own[:, None]).sum(1))
        for method, found in ranks.items():
            first, listed = (np.mean(np.less(found, k)) for k in (1, 10))
            print(f"photos {title}, {method}: first in {first:.1%}, among the first ten in {listed:.1%}")


if __name__ == "__main__":
    tasks = {"index": index, "score": score, "align": align}
    if len(sys.argv) < 5 or sys.argv[1] not in tasks:
        sys.exit(__doc__)
    tasks[sys.argv[1]](sys.argv[2], Path(sys.argv[3]), Path(sys.argv[4]), sys.argv[5:])
