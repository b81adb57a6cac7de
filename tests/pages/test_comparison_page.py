"""The page of `semscene compare -o FILE.html`."""

import json
from pathlib import Path

import harness
import pytest
from playwright.sync_api import Page, expect

PAPERS_SCENES = ["coast", "field", "forest", "highway", "mountain", "street"]


def compare(page: Page, folder: Path, *args: object) -> dict:
    """Opens the page, and gives the JSON of the same run."""
    outputs = ("-o", folder / "result.html", "-o", folder / "result.json")
    result = harness.run("compare", *args, *outputs)
    assert result.returncode == 0, result.stderr
    page.goto((folder / "result.html").as_uri())
    return json.loads((folder / "result.json").read_text())


def test_shows_the_results_beside_the_papers(page: Page, scenes: Path, tmp_path: Path) -> None:
    # Two classes share each generated scene, so no method gets everything right.
    for index, photo in enumerate(sorted((scenes / "photos").glob("*/*.jpg"))):
        folder = tmp_path / "photos" / PAPERS_SCENES[index // 4]
        folder.mkdir(parents=True, exist_ok=True)
        (folder / photo.name).write_bytes(photo.read_bytes())
    masks = ("--annotations", scenes / "masks", "--vocabulary", scenes / "vocabulary.csv")
    results = compare(page, tmp_path, tmp_path / "photos", *masks, "--per-class", 3, "--splits", 2)

    rows = page.get_by_label("Accuracy by class").locator("tbody tr")
    expect(rows).to_have_count(len(results["methods"]))
    expect(rows.locator("td:last-child small")).to_have_text(["68.18", "90.99", "92.37", "92.52"])
    expect(page.locator(".dots .mark.paper")).to_have_count(4)
    for index, method in enumerate(results["methods"]):
        shown = [float(text) for text in rows.nth(index).locator("td span, b").all_inner_texts()]
        shares = [row["accuracy"] for row in method["classes"]] + [method["mean"]]
        assert shown == pytest.approx([100 * share for share in shares], abs=0.006)
        cells = page.locator(".matrix").nth(index).locator("td:not(.aside)").all_inner_texts()
        shares = [share for row in method["classes"] for share in row["confusion"]]
        assert [float(cell or 0) for cell in cells] == [100 * share for share in shares]


def test_a_users_own_classes_stay_text_and_get_no_paper_column(
    page: Page, odd_photos: Path, odd_names: dict[str, str], tmp_path: Path
) -> None:
    compare(page, tmp_path, odd_photos, "--per-class", 6, "--splits", 1)
    expect(page.locator(".matrix").first.locator("th[scope=col]")).to_have_text(
        sorted(odd_names.values())
    )
    expect(page.locator(".mark.paper")).to_have_count(0)
    expect(page.get_by_label("With fewer training photos").locator("thead th")).to_have_text(
        ["Photos a class", "5", "6"]
    )
    assert "NaN" not in page.locator("main").inner_html()
