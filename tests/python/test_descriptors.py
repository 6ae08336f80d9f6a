"""Descriptors that the user holds, through the command and the package."""

from collections.abc import Callable
from pathlib import Path
from typing import Any

import numpy as np
import pytest
from conftest import assert_has, command, run

import shapeseek

Saver = Callable[[str, Any], Path]


@pytest.fixture(scope="module")
def embedded(starter: shapeseek.Model, labelled: Path) -> tuple[np.ndarray, list[str]]:
    """With noise, so that the scores are not perfect and depend on which row is which."""
    rows = starter.embed(labelled)
    return rows + np.random.default_rng(3).normal(0, 0.25, rows.shape).astype(np.float32), starter.files(
        labelled
    )


def strict_map(rows: np.ndarray, labels: np.ndarray) -> float:
    unit = rows / np.linalg.norm(rows, axis=1, keepdims=True)
    hits = labels[np.argsort(-unit @ unit.T)[:, 1:]] == labels[:, None]
    precisions = hits.cumsum(1) / np.arange(1, len(rows))
    return float(np.mean((precisions * hits).sum(1) / hits.sum(1)))


def test_search_by_a_vector(index: shapeseek.Index, kit: Path, saved: Saver) -> None:
    vector = index.descriptor(kit / "long/long_2.off")
    np.testing.assert_array_equal(vector, index.model.embed(kit / "long/long_2.off"))
    wanted = index.search(vector)
    assert (Path(wanted[0]).name, wanted[0].score) == ("long_2.off", pytest.approx(1))
    matrix = saved("matrix.npy", np.asfortranarray([-vector, vector]))
    forms = [vector.tolist(), 3 * vector[None], vector.astype(">f8")[:, None], vector.astype(np.float16)]
    for query in (*forms, *(saved(f"{at}.npy", form) for at, form in enumerate(forms)), f"{matrix}#1"):
        found = index.search(query)
        assert [each.path for each in found[:4]] == [each.path for each in wanted[:4]]
        assert found[1].score == pytest.approx(wanted[1].score, abs=1e-3)
    assert_has(index.search(f"{matrix}#1"), command("search", index.path, f"{matrix}#1"))


def test_no_vector_is_guessed(index: shapeseek.Index, saved: Saver) -> None:
    width = index.model.info().descriptor
    for array, cause in [
        (np.ones(300), f"has 300 numbers, but a descriptor of the index's model has {width}"),
        (np.ones((3, width)), "neither a cloud"),
        (np.zeros(width), "all zeros"),
        (np.full(width, np.nan), "not finite"),
        (np.full(width, "a"), "neither real nor whole"),
        (np.ones((50, 3), np.int32), "neither float32 nor float64"),
    ]:
        with pytest.raises(shapeseek.Error, match=f"query.npy: .*{cause}"):
            index.search(saved("query.npy", array))
    path = saved("query.npy", np.ones((2, width)))
    assert "has 2 rows" in run("search", index.path, f"{path}#2", status=1).stderr
    path.write_bytes(path.read_bytes()[:-8])
    assert "cut short" in run("search", index.path, f"{path}#0", status=1).stderr


def test_a_narrow_model_tells_descriptors_from_clouds(tmp_path: Path, labelled: Path, saved: Saver) -> None:
    settings = {"descriptor.width": 6, "descriptor.fingerprint": False}
    shapeseek.train("starter", labelled, output=tmp_path / "model", steps=0, set=settings)
    index = shapeseek.Index(tmp_path / "index")
    index.update(labelled / "flat", model=tmp_path / "model")
    rows, cloud = index.model.embed(labelled / "flat"), np.random.default_rng(4).normal(size=(99, 6))
    assert index.search(saved("one.npy", rows[:1])) == index.search(rows[0])
    assert index.search(saved("cloud.npy", cloud)) == index.search(cloud)
    with pytest.raises(shapeseek.UnsupportedError, match="name a row as rows.npy#0"):
        index.search(saved("rows.npy", rows))


def test_embedded_rows_score_as_their_model(labelled: Path, tmp_path: Path, starter: shapeseek.Model) -> None:
    run("embed", labelled, "-o", tmp_path / "rows.npy")
    np.testing.assert_array_equal(np.load(tmp_path / "rows.npy"), starter.embed(labelled))
    for protocol in ("modelnet", "psb", "shrec17", "mcb"):
        printed = command("eval", tmp_path / "rows.npy", labelled, "--protocol", protocol)
        scores = shapeseek.eval(starter, labelled, protocol=protocol)
        assert_has(scores, printed)
        assert vars(scores).keys() == printed.keys()
    run("eval", tmp_path / "rows.npy", labelled, "--html", tmp_path / "report.html")
    assert "t-SNE" in (tmp_path / "report.html").read_text()


@pytest.mark.parametrize(
    "spell",
    [
        str,
        lambda path: f"./{path.parent.name}/{path.name}",
        lambda path: f"D:\\old place\\{path.parent.name}\\{path.name}",
        lambda path: path.stem,
    ],
)
def test_paths_as_people_list_them(embedded: Any, labelled: Path, saved: Saver, spell: Any) -> None:
    rows, paths = embedded
    wanted, order = strict_map(rows, np.arange(12) // 4), np.random.default_rng(5).permutation(12)
    assert 0.3 < wanted < 0.95
    listed = [spell(Path(paths[row])) for row in order]
    array = saved("rows.npy", rows[order] * np.arange(1, 13)[:, None])
    array.with_suffix(".txt").write_text("\r\n".join([*listed, "", ""]), "utf-8-sig")
    assert shapeseek.eval(array, labelled).map == pytest.approx(wanted)
    assert shapeseek.eval(rows[order], labelled, paths=listed).map == pytest.approx(wanted)


def test_labels(embedded: Any, saved: Saver) -> None:
    rows, labels = embedded[0], np.array([7, -2, 40] * 4)
    printed = command("eval", saved("rows.npy", rows), saved("labels.npy", labels[:, None].astype(np.int8)))
    assert printed["map"] == pytest.approx(strict_map(rows, labels))
    assert_has(shapeseek.eval(rows, labels), printed)
    assert_has(shapeseek.eval(rows, list(map(str, labels))), printed)


def test_photos_share_the_matrix(embedded: Any, labelled: Path, tmp_path: Path) -> None:
    rows, paths = embedded
    for name in ("flat", "long"):
        (tmp_path / name).mkdir()
        (tmp_path / name / "a.png").write_bytes(shapeseek.render(paths[0]))
    paths = [*paths, "flat/a.png", "long/a.png"]
    scores = shapeseek.eval(rows[[*range(12), 0, 1]], labelled, paths=paths, photos=tmp_path)
    assert (scores.protocol, scores.queries, scores.shapes, scores.nn) == ("photos", 2, 8, 0.5)


def test_rows_and_files_must_fit(embedded: Any, labelled: Path, saved: Saver) -> None:
    rows, paths = embedded
    with pytest.warns(shapeseek.SkippedWarning, match="flat_0.off: has no row"):
        assert shapeseek.eval(rows[1:], labelled, paths=paths[1:]).shapes == 11
    array = saved("rows.npy", rows)
    assert "rows.txt: is missing" in run("eval", array, labelled, status=1).stderr
    for listed, cause in [
        (paths[1:], "lists 11 paths, but rows.npy has 12 rows"),
        ([paths[0], *paths[:-1]], "rows 0 and 1, counted from 0, could both be"),
        ([f"other/{Path(path).name}" for path in paths], "no row's path"),
    ]:
        array.with_suffix(".txt").write_text("\n".join(listed))
        with pytest.raises(shapeseek.DamagedError, match=cause):
            shapeseek.eval(array, labelled)
    for labels, cause in [(np.arange(11), "each of the 12 rows"), (np.arange(12) / 2, "not a whole number")]:
        with pytest.raises(shapeseek.DamagedError, match=cause):
            shapeseek.eval(array, saved("labels.npy", labels))
    with pytest.raises(shapeseek.DamagedError, match="row 5, counted from 0, is all zeros"):
        shapeseek.eval(rows * (np.arange(12) != 5)[:, None], np.arange(12) // 4)
    with pytest.raises(shapeseek.InvalidError, match="only a model"):
        shapeseek.eval(rows, np.arange(12) // 4, turn=True)


def test_a_name_that_fits_two_files(tmp_path: Path, kit: Path) -> None:
    for name in ("a/1.off", "a/2.off", "b/1.off"):
        (tmp_path / name).parent.mkdir(exist_ok=True)
        (tmp_path / name).write_bytes((kit / "corner.off").read_bytes())
    with pytest.raises(shapeseek.DamagedError, match="could be both .*a/1.off and .*b/1.off"):
        shapeseek.eval(np.eye(2), tmp_path, paths=["1", "2"])
