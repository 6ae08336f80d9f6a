"""SigLIP beside transformers.

siglip.py BUILD compare PHOTO...   the pretrained towers in each precision, and the tokens of 1,000 strings
siglip.py BUILD record             renews the tiny random model of tests/siglip, and its recorded outputs

BUILD needs `make tests/siglip/describe`.
"""

import argparse
import io
import json
import os
import random
import subprocess
import tempfile
from collections.abc import Sequence
from pathlib import Path
from typing import Any

import numpy as np
import sentencepiece
import torch
import transformers
from huggingface_hub import snapshot_download
from numpy.typing import NDArray
from PIL import Image

NAME = "google/siglip-base-patch16-224"
SOURCE = Path(__file__).resolve().parent.parent
TESTS = SOURCE / "tests/siglip"
PHRASES = [
    "a Spool_Holder, for M3x12 (left-hand)!",
    "Türscharnier GROẞE Straße",
    "pièce de rechange à l’unité",  # noqa: RUF001
    "İSTANBUL ışık DİŞLİ",  # noqa: RUF001
    "ΟΔΟΣ ΜΕΝΤΕΣΕΣ. Σ ΑΣ-Α ΑΣ'Α",  # noqa: RUF001
    "Дверная ПЕТЛЯ",
    "مفصلة الباب",
    "ציר דלת",
    "दरवाज़े का कब्ज़ा",
    "บานพับประตู",
    "门铰链，齿轮。",  # noqa: RUF001
    "ドアのﾋﾝｼﾞ　ＧＥＡＲ",  # noqa: RUF001
    "문 경첩",
    "cafe\u0301 ﬁtting ½″ Ø8 10µm ǅ",
    "🔩⚙️ 👨‍🔧",
    "tab\tline\nbreak\u00a0hard\u2003em\x1funit\x85next\u200bzero▁mark",
    "?!",
    "",
]
# Latin; Greek and on to Georgian; punctuation and symbols; kana; Han; Hangul; forms; Deseret; emoji.
BLOCKS = [(1, 0x7F), (0x80, 0x24F), (0x300, 0x10FF), (0x1E00, 0x2BFF), (0x3000, 0x30FF), (0x4E00, 0x9FFF)]
BLOCKS += [(0xAC00, 0xD7A3), (0xFB00, 0xFFEF), (0x10400, 0x1044F), (0x1F300, 0x1F64F)]

Floats = NDArray[np.float32]


def strings(count: int) -> list[str]:
    """The phrases, then mixtures of them with the manual's words and with random characters."""
    draw = random.Random(1)
    words = (SOURCE / "LICENSE").read_text().split()

    def piece() -> str:
        noise = "".join(chr(draw.randint(*block)) for block in [draw.choice(BLOCKS)] * draw.randint(1, 8))
        text = draw.choice([draw.choice(words), draw.choice(words), draw.choice(PHRASES), noise])
        return draw.choice([text, text, text.upper(), text.title()]) + draw.choice(
            [" ", " ", "  ", "", "_", " - "]
        )

    mixed = (
        "".join(piece() for _ in range(draw.choice([1, 2, 4, 8, 40]))) for _ in range(count - len(PHRASES))
    )
    return [*PHRASES, *mixed]


class Original:
    def __init__(self, folder: Path) -> None:
        self.model: Any = transformers.SiglipModel.from_pretrained(folder, dtype=torch.float32).eval()
        self.tokenizer: Any = transformers.SiglipTokenizer.from_pretrained(folder)
        self.processor: Any = transformers.SiglipImageProcessorPil.from_pretrained(folder)

    def tokens(self, texts: Sequence[str]) -> list[list[int]]:
        return list(self.tokenizer(list(texts), padding="max_length", truncation=True)["input_ids"])

    def texts(self, texts: Sequence[str]) -> Floats:
        return unit(self.model.text_model(input_ids=torch.tensor(self.tokens(texts))).pooler_output)

    def pictures(self, paths: Sequence[Path]) -> Floats:
        pixels = self.processor([Image.open(path).convert("RGB") for path in paths], return_tensors="pt")
        return unit(self.model.vision_model(**pixels).pooler_output)


def unit(vectors: torch.Tensor) -> Floats:
    return np.asarray(torch.nn.functional.normalize(vectors.detach(), dim=1))


def ours(build: Path, model: Path, job: str, precision: str, inputs: Sequence[str | Path]) -> list[Any]:
    lines = "".join(f"{json.dumps(line) if isinstance(line, str) else line}\n" for line in inputs)
    command = [str(build / "tests/siglip/describe"), job, precision, str(torch.get_num_threads())]
    environment = os.environ | {"SHAPESEEK_WORDS_MODEL": str(model)}
    output = subprocess.run(
        command, input=lines, env=environment, check=True, stdout=subprocess.PIPE, text=True
    )
    return [json.loads(line) for line in output.stdout.splitlines()]


def agreement(found: list[Any], expected: Floats) -> str:
    error = np.abs(np.array(found) - expected).max(axis=1) / np.abs(expected).max(axis=1)
    cosines = (np.array(found) * expected).sum(axis=1)
    return f"largest error {error.max():.1e} of the largest element, least cosine {cosines.min():.6f}"


def compare(build: Path, photos: list[Path], texts: int, scratch: Path) -> None:
    folder = Path(snapshot_download(NAME, allow_patterns=["*.json", "*.model", "*.safetensors"]))
    original, all_strings = Original(folder), strings(1000)
    # Lossless, so that both sides start from the same pixels.
    pictures = [scratch / f"{number}.png" for number in range(len(photos))]
    for photo, picture in zip(photos, pictures, strict=True):
        Image.open(photo).convert("RGB").resize((224, 224)).save(picture)
    expected_texts, expected_pictures = original.texts(all_strings[:texts]), original.pictures(pictures)
    for bits, precisions in (32, ["f32"]), (8, ["f32", "auto"]):
        model = scratch / "model.safetensors"
        command = [build / "shapeseek", "import", "-q", folder, "-o", model, "--set", f"weights.bits={bits}"]
        subprocess.run(list(map(str, command)), check=True)
        count = texts if bits == 32 else min(texts, 100)
        found = ours(build, model, "texts", "f32", all_strings[:count])
        print(f"  {count} texts: {agreement(found, expected_texts[:count])}")
        for precision in precisions:
            found = ours(build, model, "photos", precision, pictures)
            print(f"  {len(pictures)} pictures in {precision}: {agreement(found, expected_pictures)}")
    pairs = zip(
        all_strings,
        ours(build, model, "tokens", "f32", all_strings),
        original.tokens(all_strings),
        strict=True,
    )
    wrong = [text for text, found, expected in pairs if found != expected]
    print(f"tokens differ for {len(wrong)} of {len(all_strings)} strings", *map(ascii, wrong[:10]), sep="\n")


def write_tiny(folder: Path) -> None:
    """Sizes leave a panel part empty, and the towers differ in each. Halves keep the file small."""
    pieces = io.BytesIO()
    sentencepiece.SentencePieceTrainer.train(
        sentence_iterator=iter([*(SOURCE / "LICENSE").read_text().lower().splitlines(), *["<unk>"] * 9]),
        model_writer=pieces,
        vocab_size=400,
        byte_fallback=True,
        normalization_rule_name="identity",
        pad_id=0,
        eos_id=1,
        unk_id=2,
        bos_id=-1,
        minloglevel=2,
    )
    folder.mkdir(exist_ok=True)
    (folder / "spiece.model").write_bytes(pieces.getvalue())
    vision = {
        "hidden_size": 64,
        "intermediate_size": 80,
        "num_attention_heads": 4,
        "image_size": 32,
        "patch_size": 8,
    }
    text = {"hidden_size": 32, "intermediate_size": 400, "num_attention_heads": 2, "vocab_size": 400}
    config = {
        "model_type": "siglip",
        "vision_config": vision | {"num_hidden_layers": 1},
        "text_config": text | {"num_hidden_layers": 2, "projection_size": 64},
    }
    torch.manual_seed(1)
    model: Any = transformers.SiglipModel(transformers.SiglipConfig.from_dict(json.loads(json.dumps(config))))
    for name, tensor in model.named_parameters():
        centre = 1.0 if "norm" in name and name.endswith("weight") else 0.0
        tensor.data.normal_(centre, tensor[0].numel() ** -0.5 if tensor.dim() > 1 else 0.2)
    model.half().save_pretrained(folder)
    processor = {"image_processor_type": "SiglipImageProcessor", "size": {"height": 32, "width": 32}}
    for name, content in ("config.json", config), ("preprocessor_config.json", processor):
        (folder / name).write_text(json.dumps(content, indent=1) + "\n")


def record() -> None:
    write_tiny(TESTS / "tiny")
    original, texts = Original(TESTS / "tiny"), strings(40)
    noise = np.random.default_rng(1).integers(0, 256, (2, 32, 32, 3), dtype=np.uint8)
    Image.fromarray(noise[0]).save(TESTS / "photo.png")
    Image.fromarray(noise[1, :, :, 0]).save(TESTS / "view.png")
    vectors = [*original.texts(texts[:2]), *original.pictures([TESTS / "photo.png", TESTS / "view.png"])]
    rounded = [[round(float(value), 7) for value in vector] for vector in vectors]
    recorded = {"strings": texts, "tokens": original.tokens(texts), "texts": rounded[:2]}
    recorded |= {"photos": rounded[2:3], "views": rounded[3:]}
    lines = (
        f"{json.dumps(key)}:{json.dumps(value, separators=(',', ':'))}" for key, value in recorded.items()
    )
    (TESTS / "recorded.json").write_text("{" + ",\n".join(lines) + "}\n")


def main() -> None:
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    parser.add_argument("build", type=Path)
    parser.add_argument("job", choices=["compare", "record"])
    parser.add_argument("photos", type=Path, nargs="*")
    parser.add_argument(
        "--texts", type=int, default=1000, help="how many strings go through the texts' tower"
    )
    arguments = parser.parse_args()
    torch.set_grad_enabled(False)
    if arguments.job == "record":
        record()
        return
    with tempfile.TemporaryDirectory() as scratch:
        compare(arguments.build, arguments.photos, arguments.texts, Path(scratch))


if __name__ == "__main__":
    main()
