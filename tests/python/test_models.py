"""Samples, training and the other commands."""

import io
from pathlib import Path

import numpy as np
from conftest import CORNER, TETRAHEDRON, assert_has, command
from numpy.testing import assert_array_equal
from PIL import Image

import shapeseek

TINY = {"views.size": 24, "views.widths": [16, 16], "points.count": 32, "train.batch": 4, "train.group": 4}


def test_a_sample_is_what_the_model_sees(starter: shapeseek.Model, kit: Path) -> None:
    sample, info = shapeseek.sample((CORNER, TETRAHEDRON)), starter.info()
    assert sample.points.shape == (info.points, 3)
    assert np.isclose(np.linalg.norm(sample.points, axis=1).max(), 1)
    assert_array_equal(sample.points, starter.sample(kit / "corner.off").points)
    assert_array_equal(sample.fingerprint, starter.embed(kit / "corner.off")[-36:])
    grid = np.asarray(Image.open(io.BytesIO(shapeseek.render(kit / "corner.off", starter))))
    assert_array_equal(np.block([list(row) for row in sample.views.reshape(2, 3, 56, 56)]), grid)


def test_training(labelled: Path, tmp_path: Path) -> None:
    epochs: list[shapeseek.Epoch] = []
    settings = TINY | {"train.epoch_steps": 1}
    last = shapeseek.train(
        "starter", labelled, output=tmp_path / "model", epochs=2, seed=3, set=settings, on_epoch=epochs.append
    )
    assert [epoch.epoch for epoch in epochs] == [1, 2]
    words = [f"--set={key}={value}".replace("[16, 16]", "16 16") for key, value in settings.items()]
    printed = command(
        "train", "starter", labelled, "-o", tmp_path / "other", "--epochs=2", "--seed=3", *words
    )
    times = {key: getattr(last, key) for key in printed if key.endswith("seconds")}
    assert_has(last, printed | times | {"model": str(tmp_path / "model")})

    model = shapeseek.Model(tmp_path / "model")
    assert model.info().checksum == shapeseek.Model(tmp_path / "other").info().checksum
    turned = command("eval", tmp_path / "model", labelled, "--turn", "--seed=5")
    assert_has(shapeseek.eval(model, labelled, turn=True, seed=5), turned)
    assert model.quantize(labelled, tmp_path / "small", shapes=2) == 2
    assert shapeseek.Model(tmp_path / "small").info().quantized


def test_generate_and_data_files(tmp_path: Path) -> None:
    shapeseek.generate(tmp_path, 4, families=2)
    assert len(list(tmp_path.glob("*/*/*.off"))) == 4
    assert (
        shapeseek.data_file("starter.ini")
        == (Path(__file__).parent / "../../models/starter.ini").read_bytes()
    )
