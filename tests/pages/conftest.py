"""Fixtures for the tests that open pages in Chromium."""

import shutil
from collections.abc import Iterator
from pathlib import Path

import harness
import pytest
from playwright.sync_api import Browser, Page, sync_playwright

# Each would show if it were taken for markup, a property of an object or a format field.
ODD_NAMES = {
    "bay": "<img src=x onerror=alert(1)>",
    "meadow": "constructor",
    "quarry": "<!--<script>{data}\"'&amp; 山 " + "long" * 20,
}


@pytest.fixture(scope="session")
def browser() -> Iterator[Browser]:
    program = shutil.which("chromium")
    assert program, "install Debian's chromium, as scripts/test does"
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=program)


@pytest.fixture
def page(browser: Browser) -> Iterator[Page]:
    """A phone-sized tab. Fails the test on a script error, an alert, anything loaded from
    elsewhere, or a page wider than the screen."""
    tab = browser.new_page(viewport={"width": 360, "height": 740})
    faults = []
    tab.on("pageerror", lambda error: faults.append(str(error)))
    tab.on("dialog", lambda dialog: (faults.append(dialog.message), dialog.dismiss()))
    # The pages' own policy stops any load from elsewhere, and says so here.
    tab.on("console", lambda line: "Security Policy" in line.text and faults.append(line.text))
    yield tab
    width = tab.evaluate("document.documentElement.scrollWidth")
    tab.close()
    assert faults == []
    assert width <= 360


@pytest.fixture(scope="session")
def odd_names() -> dict[str, str]:
    return ODD_NAMES


@pytest.fixture(scope="session")
def odd_photos(scenes: Path, tmp_path_factory: pytest.TempPathFactory) -> Path:
    """The generated scenes, in class folders with the odd names."""
    folder = tmp_path_factory.mktemp("odd")
    for scene, name in ODD_NAMES.items():
        shutil.copytree(scenes / "photos" / scene, folder / name)
    return folder


@pytest.fixture(scope="session")
def odd_model(scenes: Path, odd_photos: Path, tmp_path_factory: pytest.TempPathFactory) -> Path:
    """Trained on those. Its own name is odd too, as are its concepts for sky and water."""
    folder = tmp_path_factory.mktemp("model")
    vocabulary = folder / "vocabulary.csv"
    vocabulary.write_text(
        "id,label,concept\n1,sky,</script><u>up\n2,water,__proto__\n3,grass,grass\n4,rock,rock\n"
    )
    model = folder / "a&b=<u>c d.semscene"
    masks = ("--annotations", scenes / "masks", "--vocabulary", vocabulary)
    result = harness.run("train", odd_photos, *masks, "-o", model)
    assert result.returncode == 0, result.stderr
    return model
