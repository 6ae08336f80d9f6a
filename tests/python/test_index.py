"""An index answers as the command does."""

import os
import shutil
from pathlib import Path

import numpy as np
import pytest
from conftest import CORNER, ODD_NAME, TETRAHEDRON, assert_has, command, write_off

import shapeseek


def names(results: list[shapeseek.Result]) -> list[str]:
    return [Path(result).name for result in results]


@pytest.mark.parametrize(
    ("keywords", "words"),
    [
        ({}, ""),
        ({"k": 3, "fold": True, "pose": True}, "-k 3 --fold --pose"),
        ({"min_size": 70, "max_size": 480, "rerank": False}, "--min-size 70 --max-size 480 --no-rerank"),
        ({"min_score": 0.9, "same_size": True}, "--min-score 0.9 --same-size"),
        ({"text": "plate"}, "--text plate"),
    ],
)
def test_search(index: shapeseek.Index, kit: Path, keywords: dict, words: str) -> None:
    results = index.search(kit / "corner.off", **keywords)
    assert results
    assert_has(results, command("search", index.path, kit / "corner.off", *words.split()))


def test_words_alone(index: shapeseek.Index) -> None:
    results = index.search(text="Mirrored")
    assert names(results) == ["mirrored.off"]
    assert_has(results, command("search", index.path, "--text", "Mirrored"))


def test_looks_and_photos(tmp_path: Path, kit: Path) -> None:
    assert shapeseek.import_(os.environ["SHAPESEEK_WORDS_MODEL"], tmp_path / "words.model") is None
    photo, index = (
        Path(__file__).parent / "../engine/released/cube-1.png",
        shapeseek.Index(tmp_path / "index"),
    )
    index.update([kit / "corner.off", kit / "plate.off"], with_="words")
    assert len(results := index.search(text="no such name")) == 2
    assert_has(results, command("search", index.path, "--text", "no such name"))
    assert index.search(photo).lacks == ["photos"]
    index.update(with_="photos")
    results = index.search(photo.resolve(), box=(0, 0, 0.5, 1))
    assert_has(results, command("search", index.path, photo.resolve(), "--box", "0,0,0.5,1"))


def test_folders(index: shapeseek.Index, kit: Path) -> None:
    assert sorted(names(index.search(kit / "corner.off", folder=kit / "long"))) == sorted(
        os.listdir(kit / "long")
    )
    with pytest.raises(shapeseek.FileError, match="no such folder"):
        index.search(kit / "corner.off", folder=kit / "lnog")


def test_a_pose_takes_the_file_to_the_query(index: shapeseek.Index) -> None:
    query = CORNER[:, [1, 2, 0]] * 2 + 5
    [result] = [each for each in index.search((query, TETRAHEDRON), pose=True) if "corner" in each.path]
    assert result.pose is not None
    np.testing.assert_allclose(CORNER @ result.pose[:3, :3].T + result.pose[:3, 3], query, atol=0.01)


def test_entries_and_more_like_them(
    index: shapeseek.Index, kit: Path, monkeypatch: pytest.MonkeyPatch
) -> None:
    monkeypatch.setattr("shapeseek._index.PAGE", 3)
    assert [entry.path for entry in index.entries()] == sorted(map(str, kit.rglob("*.off")))
    [corner] = index.entries(name="CORNER")
    assert (corner.extent, corner.part_count, len(index)) == ((50, 20, 35), 0, 8)
    alike = names(index.search(corner))
    assert "corner.off" not in alike and "moved.off" in alike[:2]


def test_duplicates(index: shapeseek.Index) -> None:
    found = index.duplicates()
    assert found.groups and found.mirrors and found.contained
    assert_has(found, command("duplicates", index.path))


def test_info(index: shapeseek.Index, kit: Path) -> None:
    released = Path(__file__).parent.resolve().parent / "engine/released"
    for path in (index.path, kit / "plate.off", released / "cube-1.png", released / "photos.model"):
        assert_has(shapeseek.info(path), command("info", path))
    assert index.info(check=True).checked


def test_compare(kit: Path) -> None:
    printed = command("compare", kit / "corner.off", kit / "mirrored.off")
    assert printed["relation"] == "mirror"
    assert_has(shapeseek.compare(kit / "corner.off", kit / "mirrored.off"), printed)
    assert_has(shapeseek.compare((CORNER, TETRAHEDRON), kit / "mirrored.off"), printed)
    longer = (CORNER * (1.02, 1, 1), TETRAHEDRON)
    assert shapeseek.compare(kit / "corner.off", longer).relation != "same"
    assert shapeseek.compare(kit / "corner.off", longer, tolerance=2).relation == "same"


def test_updates(tmp_path: Path, kit: Path, monkeypatch: pytest.MonkeyPatch) -> None:
    monkeypatch.chdir(tmp_path)
    index = shapeseek.Index("new.index")
    with pytest.raises(shapeseek.FileError, match="new.index"):
        index.search(text="corner")
    shutil.copy(kit / "corner.off", tmp_path)
    (tmp_path / "broken.off").write_text("OFF\n3")
    with pytest.warns(shapeseek.SkippedWarning, match="broken.off") as warned:
        changes = index.update(".")
    assert (changes.added, changes.skipped, warned[0].filename) == (1, 1, __file__)
    assert_has(index.info(), command("info", "new.index"))

    monkeypatch.chdir("/")
    assert index.update([tmp_path / "corner.off"], with_=["scans"]).skipped == 0
    assert index.info().with_ == ["scans"]
    index.update(without="scans")
    assert index.info().with_ == []
    with pytest.raises(shapeseek.InvalidError, match="one of scans, words, photos"):
        index.update(with_=["word"])
    assert (index.forget(tmp_path / "corner.off").removed, len(index)) == (1, 0)


def test_a_rebuild_brings_its_model(tmp_path: Path, kit: Path, photo_model: shapeseek.Model) -> None:
    with shapeseek.Index(tmp_path / "index") as index:
        index.update(kit / "corner.off")
        before = index.model
        index.update(kit / "moved.off", model=photo_model, rebuild=True)
        assert names(index.search(photo_model.embed(kit / "moved.off"))) == ["moved.off"]
    assert before.embed(kit / "moved.off").shape == (before.info().descriptor,)


def test_names_stay_text(tmp_path: Path) -> None:
    write_off(tmp_path / ODD_NAME, CORNER, TETRAHEDRON)
    write_off(tmp_path / "<gone>.off", CORNER * (3, 1, 1), TETRAHEDRON)
    index = shapeseek.Index(tmp_path / "index")
    index.update(tmp_path)
    (tmp_path / "<gone>.off").unlink()
    results = index.search(tmp_path / ODD_NAME)
    assert os.path.exists(results[0])
    assert str(results[0]) == f" 1.0000  {tmp_path}/<img src=x>'\"\\x1b\\udcff.off  (same)"
    page = results._repr_html_().encode().decode()
    assert (page.count("<img"), page.count("No picture")) == (2, 1)
    assert "&lt;img src=x&gt;&#x27;&quot;" in page and "<gone" not in page
