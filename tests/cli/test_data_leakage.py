"""`evaluate` and `compare` must not test on images that they trained on."""

import json
import random
import shutil
from pathlib import Path

import harness
import pytest
from PIL import Image


def write_random_images(directory: Path, count: int, seed: int) -> list[Path]:
    """Writes smooth random images, which say nothing about their class."""
    directory.mkdir(parents=True, exist_ok=True)
    generator = random.Random(seed)
    paths = [directory / f"{seed}_{index}.png" for index in range(count)]
    for path in paths:
        Image.frombytes("RGB", (8, 8), generator.randbytes(192)).resize((128, 128)).save(path)
    return paths


def write_resized_copy(path: Path, directory: Path) -> None:
    Image.open(path).resize((100, 100)).save(directory / f"small_{path.stem}.jpg", quality=80)


@pytest.fixture(scope="module")
def workspace(tmp_path_factory: pytest.TempPathFactory) -> Path:
    """Has m.semscene, and in test/ 6 new images, 2 of its training files and 2 resized copies."""
    root = tmp_path_factory.mktemp("leakage")
    for seed, name in enumerate(("first", "second")):
        originals = write_random_images(root / "train" / name, 8, seed)
        write_random_images(root / "test" / name, 3, 100 + seed)
        shutil.copy(originals[0], root / "test" / name / "renamed.png")
        write_resized_copy(originals[1], root / "test" / name)
    assert harness.run("train", root / "train", "-o", root / "m.semscene").returncode == 0
    return root


@pytest.mark.parametrize("is_included", [False, True])
def test_evaluate_counts_training_images(
    is_included: bool, workspace: Path, tmp_path: Path
) -> None:
    flags = ["--model", workspace / "m.semscene", "-o", tmp_path / "report.json"]
    if is_included:
        flags.append("--include-training-images")
    result = harness.run("evaluate", workspace / "test", *flags)
    assert result.returncode == 0, result.stderr
    verb = "Included" if is_included else "Excluded"
    assert f"{verb} 4 photos that the model was trained on (near-duplicates: 2)" in result.stdout
    report = json.loads((tmp_path / "report.json").read_text())
    assert [row["photos"] for row in report["classes"]] == ([5, 5] if is_included else [3, 3])
    assert (report["training_images"], report["training_near_duplicates"]) == (4, 2)
    assert report["training_images_included"] == is_included


def test_evaluate_rejects_the_training_set(workspace: Path) -> None:
    result = harness.run("evaluate", workspace / "train", "--model", workspace / "m.semscene")
    assert (result.returncode, result.stdout) == (2, "")
    assert "trained on all 16" in result.stderr and "--include-training-images" in result.stderr


def test_evaluate_keeps_new_images_of_uniform_classes(tmp_path: Path) -> None:
    training = harness.write_scenes(tmp_path / "train", 4, 20) / "photos"
    held_out = harness.write_scenes(tmp_path / "test", 4, 10, first_seed=100) / "photos"
    assert harness.run("train", training, "-o", tmp_path / "m.semscene").returncode == 0
    result = harness.run("evaluate", held_out, "--model", tmp_path / "m.semscene")
    assert "on 40 photos" in result.stdout and "Excluded" not in result.stdout


def test_compare_scores_random_labels_at_chance(tmp_path: Path) -> None:
    for seed, name in enumerate(("first", "second")):
        for path in write_random_images(tmp_path / "photos" / name, 20, seed):
            write_resized_copy(path, path.parent)
            Image.open(path).save(path.with_suffix(".jpg"))
    flags = ("--per-class", 30, "--splits", 3, "-o", tmp_path / "report.json")
    result = harness.run("compare", tmp_path / "photos", *flags)
    assert "near-duplicates of other photos: 80" in result.stderr
    for method in json.loads((tmp_path / "report.json").read_text())["methods"]:
        assert method["mean"] < 0.7, method["name"]

    result = harness.run("compare", tmp_path / "photos", "--per-class", 58)
    assert result.returncode == 2 and "is a near-duplicate of a training photo" in result.stderr
