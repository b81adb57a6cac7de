"""The page of `semscene classify -o FILE.html`."""

import shutil
from pathlib import Path

import harness
from playwright.sync_api import Page, expect


def test_groups_the_photos_with_names_as_text(
    page: Page, odd_photos: Path, odd_model: Path, odd_names: dict[str, str], tmp_path: Path
) -> None:
    (tmp_path / "<u>empty.jpg").touch()
    gallery = tmp_path / "gallery.html"
    harness.run(
        "classify", odd_photos, tmp_path / "<u>empty.jpg", "--model", odd_model, "-o", gallery
    )
    page.goto(gallery.as_uri())

    expect(page.locator("h1")).to_have_text("25 photos")
    expect(page.locator("h2")).to_have_text([*sorted(odd_names.values()), "1 photo failed"])
    meadows = page.locator("section", has_text="constructor")
    expect(meadows.locator("figure", has_text="meadow_")).to_have_count(8)
    expect(meadows.locator("img").first).to_have_js_property("naturalWidth", 128)
    expect(page.locator("u")).to_have_count(0)
    page.get_by_role("link", name="Failed").click()
    expect(page.get_by_text("<u>empty.jpg: the file is empty")).to_be_in_viewport()


def test_says_what_it_leaves_out_of_a_large_job(
    page: Page, photo: Path, odd_model: Path, tmp_path: Path
) -> None:
    for number in range(1510):
        shutil.copy(photo, tmp_path / f"{number}.jpg")
    harness.run("classify", tmp_path, "--model", odd_model, "-o", tmp_path / "gallery.html")
    page.goto((tmp_path / "gallery.html").as_uri())

    expect(page.locator("section")).to_contain_text("the 1,500 least certain, and leaves out 10 ")
    expect(page.locator("figure")).to_have_count(24)
    page.get_by_role("button", name="Show 1,476 more").click()
    expect(page.locator("figure")).to_have_count(1500)
