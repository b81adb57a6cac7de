"""`semscene evaluate` on photos of which one is in the wrong folder."""

import json
import shutil
from pathlib import Path

import harness
import pytest
from playwright.sync_api import Page, expect


@pytest.fixture(scope="module")
def misfiled(
    odd_photos: Path, odd_names: dict[str, str], tmp_path_factory: pytest.TempPathFactory
) -> Path:
    """A bay is among the meadows, one file is empty, and the quarries are absent."""
    folder = tmp_path_factory.mktemp("misfiled")
    bays, meadows = (
        shutil.copytree(odd_photos / odd_names[scene], folder / odd_names[scene])
        for scene in ("bay", "meadow")
    )
    (bays / "bay_3.jpg").rename(meadows / "<u>caf\udce9.jpg")
    (bays / "<u>empty.jpg").touch()
    return folder


def test_the_json_counts_the_mistake_and_lists_the_failure(
    misfiled: Path, odd_model: Path, scenes: Path, odd_names: dict[str, str], tmp_path: Path
) -> None:
    output = tmp_path / "result.json"
    flags = ("--annotations", scenes / "masks", "--include-training-images")
    result = harness.run("evaluate", misfiled, "--model", odd_model, *flags, "-o", output)
    assert result.returncode == 1
    assert "<u>empty.jpg: the file is empty" in result.stderr
    assert "94.4%" in result.stdout

    evaluation = json.loads(output.read_text())
    classes = {row["name"]: row for row in evaluation["classes"]}
    assert (evaluation["photos"], evaluation["mistakes"]) == (16, 1)
    assert evaluation["mean_class_accuracy"] == pytest.approx((1 + 8 / 9) / 2)
    assert classes[odd_names["bay"]]["precision"] == 7 / 8
    assert "precision" not in classes[odd_names["quarry"]]
    assert int(evaluation["labelled_pixels"]) == 15 * 128 * 128
    assert evaluation["pixel_accuracy"] > 0.9


def test_the_page_shows_the_matrix_and_the_mistake(
    page: Page, misfiled: Path, odd_model: Path, odd_names: dict[str, str], tmp_path: Path
) -> None:
    flags = ("--model", odd_model, "--include-training-images")
    harness.run("evaluate", misfiled, *flags, "-o", tmp_path / "report.html")
    page.goto((tmp_path / "report.html").as_uri())

    expect(page.locator("main")).to_contain_text("Included 16 photos that the model was trained on")
    expect(page.locator(".figures")).to_contain_text("Mean class accuracy94.4%")
    expect(page.locator(".matrix td.right")).to_have_text(["7", "8"])
    wrong = page.locator(".matrix td:not(.right, :empty)")
    expect(wrong).to_have_attribute("title", f"constructor taken for {odd_names['bay']}: 11.1%")
    expect(page.get_by_label("Classes").locator("tbody td")).to_have_text(
        ["7", "0", "87.5%", "100.0%", "9", "0", "100.0%", "88.9%"]
    )
    dots = page.locator(".chart circle").all_text_contents()
    assert sum(int(dot.split()[0]) for dot in dots) == 16

    mistake = page.locator(".mistakes figure")
    expect(mistake).to_contain_text("<u>caf\\xe9.jpg")
    expect(mistake.locator("img")).to_have_js_property("naturalWidth", 128)
    expect(mistake.locator("canvas")).to_be_visible()
    expect(page.locator("#failed")).to_contain_text("<u>empty.jpg: the file is empty")
    expect(page.locator("u")).to_have_count(0)


def test_page_counts_excluded_training_images(
    page: Page, scenes: Path, odd_model: Path, odd_names: dict[str, str], tmp_path: Path
) -> None:
    photos = harness.write_scenes(tmp_path, 1, 3, first_seed=100) / "photos"
    shutil.copy(scenes / "photos/bay/bay_0.jpg", photos / "bay")
    (photos / "bay").rename(photos / odd_names["bay"])
    harness.run("evaluate", photos, "--model", odd_model, "-o", tmp_path / "report.html")
    page.goto((tmp_path / "report.html").as_uri())
    expect(page.locator("h1")).to_contain_text("on 3 photos")
    expect(page.locator("main")).to_contain_text("Excluded 1 photo that the model was trained on.")


def test_a_class_that_the_model_lacks_is_named(scenes: Path) -> None:
    result = harness.run("evaluate", scenes / "photos")
    assert result.returncode == 2
    assert 'the model has no class "bay"; its classes are coast' in result.stderr
