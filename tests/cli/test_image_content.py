"""Borders, panoramas, blank frames and large files, through each command."""

import base64
import json
import shutil
from pathlib import Path
from typing import Any

import harness
import numpy as np
import pytest
from image.samples import encode_tiff, load_photo
from PIL import Image, ImageOps

PHOTO = load_photo("field")


def classify(path: Path, *flags: object) -> dict[str, Any]:
    process = harness.run("classify", path, "--format", "jsonl", *flags)
    assert process.returncode == 0, process.stderr
    return json.loads(process.stdout)


def save(image: Image.Image, path: Path) -> Path:
    path.parent.mkdir(parents=True, exist_ok=True)
    image.save(path)
    return path


def test_screenshot_has_the_scores_of_its_photo(tmp_path: Path) -> None:
    screenshot = save(ImageOps.expand(PHOTO, (0, 192), "black"), tmp_path / "screenshot.png")
    assert classify(screenshot)["scores"] == classify(save(PHOTO, tmp_path / "photo.png"))["scores"]

    assert harness.run("explain", screenshot, "-o", tmp_path / "why.json").returncode == 0
    concept_map = json.loads((tmp_path / "why.json").read_text())["concept_map"]
    cells = np.frombuffer(base64.b64decode(concept_map["cells"]), np.uint8)
    top, middle, bottom = cells.reshape(3, -1)
    assert set(top) == set(bottom) == {255}
    assert 255 not in middle


def test_panorama_has_the_scores_of_its_tiles(tmp_path: Path) -> None:
    tile = load_photo("mountain", (192, 192))
    panorama = save(Image.fromarray(np.tile(tile, (1, 6, 1))), tmp_path / "panorama.png")
    expected = classify(save(tile, tmp_path / "tile.png"))
    assert classify(panorama)["probabilities"] == pytest.approx(expected["probabilities"], abs=0.03)


def make_noise(seed: int) -> Image.Image:
    return Image.fromarray(np.random.default_rng(seed).integers(0, 256, (240, 320), np.uint8))


def test_blank_frame_is_none(tmp_path: Path) -> None:
    for image in (Image.new("RGB", (320, 240)), make_noise(0), Image.linear_gradient("L")):
        assert classify(save(image, tmp_path / "blank.png"))["label"] == "(none)"


def test_class_of_blank_frames_can_be_trained(scenes: Path, tmp_path: Path) -> None:
    shutil.copytree(scenes / "photos/bay", tmp_path / "classes/bay")
    for seed in range(8):
        save(make_noise(seed), tmp_path / f"classes/static/{seed}.png")
    (tmp_path / "classes/bay/clip.mov").touch()
    model = tmp_path / "model.semscene"
    process = harness.run("train", tmp_path / "classes", "-o", model)
    assert "skipped 1 file without an image extension (.mov 1)" in process.stderr
    assert (
        classify(save(make_noise(8), tmp_path / "new.png"), "--model", model)["label"] == "static"
    )


def test_file_above_the_request_limit(tmp_path: Path, server: harness.Server) -> None:
    path = tmp_path / "field/large.tif"
    path.parent.mkdir()
    path.write_bytes(encode_tiff(np.asarray(load_photo("field", (6000, 4000)))))
    assert path.stat().st_size > 64 << 20
    assert classify(path)["label"] == "field"
    assert classify(path, "--server", server.address)["label"] == "field"
    assert "field" in harness.run("explain", path).stdout.replace(str(path), "")
    assert harness.run("evaluate", tmp_path, "-o", tmp_path / "report.json").returncode == 0
    assert json.loads((tmp_path / "report.json").read_text())["mean_class_accuracy"] == 1
