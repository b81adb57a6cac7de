"""The page that the server shows at /."""

import base64
from collections.abc import Iterator
from pathlib import Path

import harness
import pytest
from PIL import Image
from playwright.sync_api import Page, expect

SEND_FILE = """([type, name, base64]) => {
  const files = new DataTransfer();
  files.items.add(new File([Uint8Array.from(atob(base64), (c) => c.charCodeAt(0))], name));
  document.body.dispatchEvent(type === "paste"
    ? new ClipboardEvent(type, {clipboardData: files, bubbles: true})
    : new DragEvent(type, {dataTransfer: files, bubbles: true, cancelable: true}));
}"""


@pytest.fixture(scope="module")
def two_models(odd_model: Path) -> Iterator[harness.Server]:
    with harness.Server("--model", odd_model, "--model", harness.OUTDOOR_MODEL) as running:
        yield running


@pytest.fixture
def home(page: Page, two_models: harness.Server) -> Page:
    page.goto(f"http://{two_models.http_address}/")
    expect(page.locator("h1")).to_have_text("Drop or paste a photo")
    return page


def choose(page: Page, *photos: Path) -> None:
    page.locator("input[type=file]").set_input_files(photos)


@pytest.mark.parametrize("gesture", ["drop", "paste"])
def test_takes_a_photo_and_shows_names_as_text(
    home: Page, photo: Path, odd_names: dict[str, str], gesture: str
) -> None:
    home.evaluate(
        SEND_FILE, [gesture, "<u>mine.jpg", base64.b64encode(photo.read_bytes()).decode()]
    )
    expect(home.locator("h1")).to_have_text(odd_names["bay"])
    expect(home.locator(".seen h2")).to_have_text("<u>mine.jpg")
    expect(home.get_by_label("Relations")).to_contain_text("</script><u>up above __proto__")
    expect(home.locator(".evidence .stack").last.locator("canvas")).to_have_count(6)
    expect(home.locator("u")).to_have_count(0)


def test_works_by_keyboard_alone(home: Page, scenes: Path, odd_names: dict[str, str]) -> None:
    keys = home.keyboard
    with home.expect_file_chooser() as chooser:
        keys.press("Tab")
        expect(home.get_by_label("Model")).to_be_focused()
        keys.press("Tab")
        keys.press("Enter")
    chooser.value.set_files([scenes / f"photos/{name}/{name}_1.jpg" for name in ("bay", "meadow")])
    expect(home.locator("h1")).to_have_text(odd_names["bay"])
    keys.press("Tab")
    keys.press("Enter")
    expect(home.locator("h1")).to_have_text(odd_names["meadow"])
    expect(home.get_by_role("status")).to_have_text("meadow_1.jpg: constructor")
    keys.press("Tab")
    keys.press("ArrowLeft")
    expect(home.get_by_role("radio", name="Photo")).to_be_checked()
    expect(home.locator(".picture canvas")).to_have_count(0)


def test_choosing_a_model_asks_again_about_every_photo(home: Page, scenes: Path) -> None:
    choose(home, *sorted((scenes / "photos/meadow").iterdir()))
    labels = home.get_by_label("Photos").locator("b")
    expect(labels).to_have_text(["constructor"] * 8)
    home.get_by_label("Model").select_option("outdoor")
    expect(home.get_by_label("Probabilities")).to_contain_text("highway")
    expect(labels.filter(has_text="…")).to_have_count(0)
    assert "constructor" not in labels.all_inner_texts()


def test_a_bad_file_gets_its_cause_and_spoils_no_other(
    home: Page, photo: Path, odd_names: dict[str, str], tmp_path: Path
) -> None:
    (tmp_path / "empty.jpg").touch()
    with (tmp_path / "huge.jpg").open("wb") as huge:
        huge.truncate(65 << 20)
    choose(home, tmp_path / "empty.jpg", tmp_path / "huge.jpg", photo)
    expect(home.locator(".message")).to_contain_text("empty.jpg")
    expect(home.get_by_label("Photos").locator("b")).to_have_text(
        ["Failed", "Failed", odd_names["bay"]]
    )
    home.get_by_label("Photos").get_by_role("button", name="huge.jpg").click()
    expect(home.locator(".message")).to_contain_text("larger than the limit of 64 MB")


def test_a_format_that_the_browser_cannot_draw_appears_as_its_map(
    home: Page, photo: Path, odd_names: dict[str, str], tmp_path: Path
) -> None:
    Image.open(photo).save(tmp_path / "scan.tiff")
    choose(home, tmp_path / "scan.tiff")
    expect(home.locator("h1")).to_have_text(odd_names["bay"])
    expect(home.locator(".seen")).to_contain_text("this browser cannot draw its format")
    expect(home.locator(".picture canvas")).to_be_visible()


def test_can_try_again_after_losing_the_connection(home: Page, photo: Path) -> None:
    home.context.set_offline(True)
    choose(home, photo)
    expect(home.locator(".message")).to_contain_text("The server cannot be reached.")
    home.context.set_offline(False)
    home.get_by_role("button", name="Try again").click()
    expect(home.locator(".verdict")).to_be_visible()


def test_asks_for_the_token_until_it_is_right(page: Page, photo: Path, tmp_path: Path) -> None:
    (tmp_path / "tokens").write_text("open-sesame-0123456789\n")
    with harness.Server("--token-file", tmp_path / "tokens") as guarded:
        page.goto(f"http://{guarded.http_address}/")
        token = page.locator("#token")
        token.press("Escape")
        page.get_by_role("button", name="Try again").click()
        token.fill("wrong")
        token.press("Enter")
        expect(page.get_by_role("alert")).to_have_text("The server refused that token.")
        token.fill(" open-sesame-0123456789 ")
        token.press("Enter")
        expect(page.locator("h1")).to_have_text("Drop or paste a photo")
        choose(page, photo)
        expect(page.locator(".verdict")).to_be_visible()
