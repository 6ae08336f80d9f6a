"""The scores and the speed of --with words, through the program's own index and search.

words.py BUILD WORK shapes FOLDER          shape to shape, without and with words
words.py BUILD WORK words MIXED69          the class names as words
words.py BUILD WORK photos MODELNET10 PHOTOS
words.py BUILD WORK subset MIXED69         five shapes of each class: int8 against f32, and six views
words.py BUILD WORK speed MIXED69          indexing those, beside OpenVINO on six views of each

WORK keeps the indexes, and a copy of each shape that is turned at random and named by a number. BUILD needs
`make tests/siglip/describe`.
"""

import argparse
import json
import os
import re
import subprocess
import time
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np

import looking
from context import NO_TELEMETRY, made_once
from looking import Array

MODEL = "google/siglip-base-patch16-224"
FACET = np.dtype([("normal", "f4", 3), ("corners", "f4", (3, 3)), ("spare", "u2")])
# The other names of mixed69 are plain English once they are split at their capitals.
PLAIN = {
    "AircraftBuoyant": "airship or hot air balloon",
    "Apartment": "apartment building",
    "Bookset": "set of books",
    "BuildingNonResidential": "non-residential building",
    "Chess": "chess piece",
    "Jet": "jet aircraft",
    "MultiSeat": "sofa or bench",
    "NonWheelChair": "chair",
    "PianoBoard": "piano keyboard",
    "PlantIndoors": "indoor plant",
    "PlantWildNonTree": "wild plant",
    "Quadruped": "four-legged animal",
    "RectangleTable": "rectangular table",
    "TruckNonContainer": "truck without a container",
    "WheelChair": "chair on wheels",
}


def split_name(name: str) -> str:
    return " ".join(re.findall("[A-Z][a-z]*", name)).lower()


def plain_name(name: str) -> str:
    return PLAIN.get(name, split_name(name))


def classes_of(folder: Path, pattern: str = "*") -> dict[str, list[Path]]:
    return {kind.name: sorted(kind.glob(pattern)) for kind in sorted(folder.iterdir())}


def five_of_each(folder: Path) -> dict[str, list[Path]]:
    return {name: files[:: len(files) // 5][:5] for name, files in classes_of(folder).items()}


def class_of(path: str | Path) -> int:
    return int(Path(path).parent.name)


def average_precision(hits: Array, relevant: int) -> float:
    return float((np.cumsum(hits) / np.arange(1, len(hits) + 1))[hits].sum() / relevant)


@dataclass
class Bench:
    build: Path
    work: Path
    threads: int
    step: int

    def run(self, *words: object, **environment: str) -> list[Any]:
        command = [self.build / "shapeseek", *words, "--json", "--quiet", "--threads", self.threads]
        output = subprocess.check_output(list(map(str, command)), env=os.environ | environment)
        return [json.loads(line) for line in output.splitlines()]

    def hidden(self, name: str, classes: dict[str, list[Path]]) -> Path:
        """A folder of CLASS/SHAPE.stl, both numbers."""

        def write(folder: Path) -> None:
            random = np.random.default_rng(0)
            for kind, files in enumerate(classes.values()):
                (folder / str(kind)).mkdir(parents=True)
                posed = [(looking.random_turn(random), file) for file in files]
                for number, mesh in enumerate(looking.records(self.build, "mesh", posed)):
                    facets = np.zeros(len(mesh), FACET)
                    facets["corners"] = mesh["axes"]
                    head = bytes(80) + len(mesh).to_bytes(4, "little")
                    (folder / f"{kind}/{number}.stl").write_bytes(head + facets.tobytes())

        return made_once(self.work / name, write)

    def index(self, folder: Path, suffix: str, *options: str, **environment: str) -> Path:
        index = folder.with_suffix(suffix)
        self.run("index", folder, "-o", index, *options, **environment)
        return index

    def rank(self, index: Path) -> str:
        return subprocess.check_output(
            [self.build / "bench/rank-index", index, str(self.step)], text=True
        ).strip()

    def score_words(
        self, index: Path, classes: dict[str, list[Path]], texts: Sequence[str], *options: str
    ) -> Array:
        sizes, scores = [len(files) for files in classes.values()], []
        for kind, text in enumerate(texts):
            (answer,) = self.run("search", index, "--text", text, "-k", sum(sizes), *options)
            hits = np.array([class_of(result["path"]) == kind for result in answer["results"]])
            scores.append(average_precision(hits, sizes[kind]))
        return np.array(scores)

    def six_views(self, folder: Path) -> Array:
        """[shape][6][224][224], in the order of the paths."""
        shapes = [(np.eye(3), file) for file in sorted(folder.glob("*/*"))]
        return np.array([views["grey"] for views in looking.records(self.build, "plain", shapes)])


def shapes(bench: Bench, source: Path) -> None:
    folder = bench.hidden(source.name, classes_of(source))
    print("without words:", bench.rank(bench.index(folder, ".plain")))
    print("with words:   ", bench.rank(bench.index(folder, ".words", "--with", "words")))


def words(bench: Bench, source: Path) -> None:
    classes = classes_of(source)
    index = bench.index(bench.hidden(source.name, classes), ".words", "--with", "words")
    for spell, *options in (plain_name,), (plain_name, "--no-rerank"), (split_name,):
        texts = list(map(spell, classes))
        scores = bench.score_words(index, classes, texts, *options)
        worst = ", ".join(f"{texts[kind]} {scores[kind]:.2f}" for kind in np.argsort(scores)[:10])
        print(spell.__name__, *options, f"mAP {scores.mean():.4f}; the worst are {worst}")


def photos(bench: Bench, meshes: Path, pictures: Path) -> None:
    classes, queries = classes_of(meshes, "test/*"), classes_of(pictures, "test/*")
    index = bench.index(bench.hidden(meshes.name, classes), ".words", "--with", "words")
    shared = [kind for kind, name in enumerate(classes) if name in queries]
    truth = [(kind, photo) for kind, name in enumerate(classes) for photo in queries.get(name, [])]
    others = sum(len(files) for name, files in classes.items() if name not in queries)
    answers = bench.run("search", index, *(photo for _, photo in truth), "-k", others + 1)
    lists = [[class_of(result["path"]) for result in answer["results"]] for answer in answers]
    for kinds in shared, range(len(classes)):
        firsts = [next(kind for kind in found if kind in kinds) for found in lists]
        right = np.mean(np.equal(firsts, [kind for kind, _ in truth]))
        print(f"{len(truth)} photos, among the meshes of {len(kinds)} classes: first is right in {right:.3f}")


def subset(bench: Bench, source: Path) -> None:
    classes = five_of_each(source)
    folder, texts = bench.hidden("subset", classes), list(map(plain_name, classes))
    exact = bench.work / "exact.safetensors"
    bench.run("import", MODEL, "-o", exact, "--set", "weights.bits=32")
    for precision, environment in ("auto", {}), ("f32", {"SHAPESEEK_WORDS_MODEL": str(exact)}):
        options = "--with", "words", "--precision", precision
        index = bench.index(folder, f".{precision}", *options, **environment)
        plain = bench.score_words(index, classes, texts, "--no-rerank").mean()
        print(f"{precision}: words without re-ranking {plain:.4f}; {bench.rank(index)}")

    pictures = bench.six_views(folder).reshape(-1, 224, 224)
    views = looking.describe_views(bench.build, pictures, "auto", bench.threads)
    vectors = looking.describe_texts(bench.build, texts, bench.threads)
    kinds = np.array([class_of(file) for file in sorted(folder.glob("*/*"))])
    for title, queries in ("as they are", vectors), ("less their mean", vectors - vectors.mean(0)):
        scores = (queries @ views.T).reshape(len(texts), -1, 6).max(2)
        each = [average_precision(kinds[np.argsort(-row)] == kind, 5) for kind, row in enumerate(scores)]
        print(f"the best of six views, with the words {title}: {np.mean(each):.4f}")


# ---- OpenVINO ----


def convert(views: Array, folder: Path) -> None:
    import nncf
    import openvino
    import torch
    import transformers

    tower: Any = transformers.SiglipVisionModel.from_pretrained(MODEL, return_dict=False).eval()
    batches = {"pixel_values": {0: torch.export.Dim("batch")}}
    model = openvino.convert_model(torch.export.export(tower, (torch.tensor(views),), dynamic_shapes=batches))
    folder.mkdir()
    openvino.save_model(model, folder / "floats.xml", compress_to_fp16=False)
    # Smoothing and bias correction change values only, and take most of the time.
    options = nncf.AdvancedQuantizationParameters(disable_bias_correction=True)
    options.smooth_quant_alphas.matmul = -1
    data, kind = nncf.Dataset([views]), nncf.ModelType.TRANSFORMER
    model = nncf.quantize(model, data, subset_size=1, model_type=kind, advanced_parameters=options)
    openvino.save_model(model, folder / "int8.xml", compress_to_fp16=False)


def openvino_rates(folder: Path, views: Array, threads: int) -> Iterator[tuple[float, str]]:
    """Shapes a second, and the setting. Each thread has a stream, whose input is set beforehand."""
    import openvino

    core = openvino.Core()
    floats = "bf16" if "BF16" in core.get_property("CPU", "OPTIMIZATION_CAPABILITIES") else "f32"
    for name, rest in dict.fromkeys([("floats", floats), ("int8", floats), ("int8", "f32")]):
        for batch in 1, 6:
            model = core.read_model(folder / f"{name}.xml")
            model.reshape([batch, 3, 224, 224])
            config = {"NUM_STREAMS": str(threads), "INFERENCE_NUM_THREADS": threads}
            config |= {"INFERENCE_PRECISION_HINT": rest, "ENABLE_HYPER_THREADING": True}
            queue = openvino.AsyncInferQueue(core.compile_model(model, "CPU", config), threads)
            for request in queue:
                request.get_input_tensor().data[:] = views[:batch]
            seconds = []
            for _ in range(4):
                start = time.perf_counter()
                for _ in range(threads * 6 // batch):
                    queue.start_async()
                queue.wait_all()
                seconds.append(time.perf_counter() - start)
            yield threads / min(seconds), f"{name}, {rest}, batch {batch}"


def speed(bench: Bench, source: Path) -> None:
    folder = bench.hidden("subset", five_of_each(source))
    first = next(looking.records(bench.build, "plain", [(np.eye(3), folder / "0/0.stl")]))
    views = (first["grey"][:, None].repeat(3, 1) / 127.5 - 1).astype("f4")
    models = made_once(bench.work / "openvino", lambda new: convert(views[:2], new))
    rates = sorted(openvino_rates(models, views, bench.threads))
    for rate, setting in rates:
        print(f"OpenVINO, {setting}: {rate:.2f} shapes a second")
    folder.with_suffix(".timed").unlink(missing_ok=True)
    start = time.perf_counter()
    bench.index(folder, ".timed", "--with", "words")
    ours = len(list(folder.glob("*/*"))) / (time.perf_counter() - start)
    print(f"index --with words: {ours:.2f} shapes a second, {ours / rates[-1][0]:.2f} times the fastest")


def main() -> None:
    jobs: dict[str, Any] = {job.__name__: job for job in (shapes, words, photos, subset, speed)}
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("build", type=Path)
    parser.add_argument("work", type=Path)
    parser.add_argument("job", choices=jobs)
    parser.add_argument("folders", type=Path, nargs="+")
    parser.add_argument("--threads", type=int, default=len(os.sched_getaffinity(0)))
    parser.add_argument("--step", type=int, default=1, help="shape to shape, one in so many is a query")
    arguments = parser.parse_args()
    os.environ.update(NO_TELEMETRY)
    arguments.work.mkdir(parents=True, exist_ok=True)
    bench = Bench(arguments.build.resolve(), arguments.work.resolve(), arguments.threads, arguments.step)
    jobs[arguments.job](bench, *arguments.folders)


if __name__ == "__main__":
    main()
