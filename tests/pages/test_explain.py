"""`semscene explain`, in each of its forms."""

import json
import re
import shutil
from pathlib import Path

import harness
import pytest
from PIL import Image
from playwright.sync_api import Page, expect


def explain(*args: object) -> str:
    result = harness.run("explain", *args)
    assert result.returncode == 0, result.stderr
    return result.stdout


def test_the_text_gives_the_figures_of_the_json(photo: Path, tmp_path: Path) -> None:
    text = explain(photo, "-o", tmp_path / "why.json")
    response = json.loads((tmp_path / "why.json").read_text())
    why = response["explanation"]
    assert text.startswith(f"{photo}: {response['label']}, ")
    assert why["relations"][0] in text
    margin = re.search(f"{why['top_class']} over {why['runner_up']} (.*)", text)
    parts = [why["margin"][part] for part in ("total", "visual", "concepts", "relations", "bias")]
    assert [float(cell) for cell in margin[1].split()] == pytest.approx(parts, abs=6e-4)
    for image in why["pushed_for"] + why["pushed_against"] + why["most_similar"]:
        assert image["name"] in text


def test_a_server_gives_the_same_explanation(photo: Path, server: harness.Server) -> None:
    assert explain(photo, "--server", server.address) == explain(photo)


def test_the_picture_is_upright_and_keeps_the_photos_shape(photo: Path, tmp_path: Path) -> None:
    turned = tmp_path / "turned.jpg"
    exif = Image.Exif()
    exif[0x0112] = 6
    Image.open(photo).resize((400, 300)).rotate(90, expand=True).save(turned, exif=exif)
    explain(photo, "-o", tmp_path / "square.png")
    explain(turned, "-o", tmp_path / "turned.png")
    square, wide = Image.open(tmp_path / "square.png"), Image.open(tmp_path / "turned.png")
    for sky_or_water in ((656, 140), (656, 980)):
        assert wide.getpixel(sky_or_water) == pytest.approx(square.getpixel(sky_or_water), abs=25)
    assert square.getpixel((100, 500)) == (238, 240, 243), "a square photo leaves a border"
    assert wide.getpixel((100, 500)) != (238, 240, 243)


def test_the_page_shows_the_explanation_with_names_as_text(
    page: Page, photo: Path, odd_model: Path, odd_names: dict[str, str], tmp_path: Path
) -> None:
    named = shutil.copy(photo, tmp_path / "<u>caf\udce9.jpg")
    explain(named, "--model", odd_model, "-o", tmp_path / "why.html")
    page.goto((tmp_path / "why.html").as_uri())

    expect(page.locator("h1")).to_have_text(odd_names["bay"])
    expect(page.locator(".seen h2")).to_have_text("<u>caf\\xe9.jpg")
    expect(page.get_by_label("Relations")).to_contain_text("</script><u>up above __proto__")
    expect(page.get_by_label("Probabilities")).to_contain_text(odd_names["quarry"])
    expect(page.locator("u")).to_have_count(0)
    expect(page.locator(".evidence .stack").last.locator("figure").first).to_contain_text(
        "100%bay_0.jpg"
    )
    rows = page.get_by_label("Margin").locator(".number").all_inner_texts()
    *parts, margin = (float(row.replace("−", "-")) for row in rows)
    assert margin > 0
    assert sum(parts) == pytest.approx(margin, abs=0.025)


def test_the_map_on_the_page_has_the_legends_colours(
    page: Page, photo: Path, odd_model: Path, tmp_path: Path
) -> None:
    explain(photo, "--model", odd_model, "-o", tmp_path / "why.html")
    page.goto((tmp_path / "why.html").as_uri())
    page.get_by_role("radio", name="Concepts").check()
    for concept, height in (("<u>up", 0.05), ("__proto__", 0.95)):
        red, green, blue, _ = page.locator(".picture canvas").evaluate(
            "(map, y) => [...map.getContext('2d').getImageData(99, y * map.height, 1, 1).data]",
            height,
        )
        entry = page.get_by_label("Shares of the area").locator("li", has_text=concept)
        expect(entry.locator(".swatch")).to_have_css(
            "background-color", f"rgb({red}, {green}, {blue})"
        )


def test_a_model_without_concepts_is_explained_by_look_alone(
    page: Page, scenes: Path, photo: Path, tmp_path: Path
) -> None:
    model = tmp_path / "plain.semscene"
    harness.run("train", scenes / "photos", "--encoder", "classic", "-o", model)
    text = explain(photo, "--model", model, "-o", tmp_path / "why.png")
    assert re.search("Concepts +none", text)
    explain(photo, "--model", model, "-o", tmp_path / "why.html")
    page.goto((tmp_path / "why.html").as_uri())
    expect(page.locator(".seen")).to_contain_text("This model finds no concepts.")
    expect(page.locator(".picture img")).to_be_visible()
    expect(page.locator("canvas")).to_have_count(0)
    expect(page.get_by_label("Margin")).to_contain_text("Concepts (C)+0.00")


@pytest.mark.parametrize("name", ["own.png", "own.json", "own.html"])
def test_writes_over_its_own_files_and_no_others(photo: Path, tmp_path: Path, name: str) -> None:
    output = tmp_path / name
    for _ in range(2):
        explain(photo, "-o", output)
    Image.open(photo).save(tmp_path / "own.png")
    (tmp_path / "own.json").write_text('{"shapes": [], "imagePath": "own.png"}')
    (tmp_path / "own.html").write_text("<title>My semscene notes</title>")
    before = output.read_bytes()
    result = harness.run("explain", tmp_path / "own.png", "-o", output)
    assert (result.returncode, output.read_bytes()) == (2, before)
    assert "left alone" in result.stderr


def test_errors_name_the_file_and_the_cause(photo: Path, tmp_path: Path) -> None:
    (tmp_path / "empty.jpg").touch()
    for args, message in (
        ([tmp_path / "empty.jpg"], "empty.jpg: the file is empty"),
        ([tmp_path / "absent.jpg"], "absent.jpg: "),
        ([photo, "-o", "why.pdf"], "why.pdf: -o takes a file that ends in .png or .html or .json"),
    ):
        result = harness.run("explain", *args)
        assert (result.returncode, result.stdout) == (2, "")
        assert message in result.stderr
