"""The built-in model: its accuracy on the public data, and on other instruction sets."""

import json
import shutil
from pathlib import Path
from typing import Any

import harness
import pytest


def evaluate(tmp_path: Path, *args: object) -> dict[str, Any]:
    assert harness.run("evaluate", *args, "-o", tmp_path / "report.json").returncode == 0
    return json.loads((tmp_path / "report.json").read_text())


def classify(folder: Path, *flags: object) -> list[dict[str, Any]]:
    done = harness.run("classify", folder, "--format", "jsonl", *flags)
    return [json.loads(line) for line in done.stdout.splitlines()]


def test_outdoor(data: Path, tmp_path: Path) -> None:
    report = evaluate(tmp_path, data / "outdoor/test", "--annotations", data / "outdoor/masks")
    assert report["mean_class_accuracy"] >= 0.96
    assert report["pixel_accuracy"] >= 0.85
    assert report["none_share"] <= 0.01
    assert report["calibration_error"] <= 0.035


def test_photos_from_elsewhere(data: Path, tmp_path: Path) -> None:
    report = evaluate(tmp_path, data / "elsewhere")
    assert report["training_near_duplicates"] == 24  # Other collections reuse some photos.
    assert report["mean_class_accuracy"] >= 0.665
    assert report["none_share"] <= 0.1


def test_indoor_photos_are_none_of_these(data: Path) -> None:
    labels = [row["label"] for row in classify(data / "not-a-scene")]
    assert labels.count("(none)") >= 0.85 * len(labels) > 0


def test_a_small_odd_class_does_not_let_strangers_in(data: Path, tmp_path: Path) -> None:
    (tmp_path / "more/resident").mkdir(parents=True)
    for photo in sorted(data.glob("aerial/train/resident/*"))[:5]:
        shutil.copy(photo, tmp_path / "more/resident")
    model = tmp_path / "m.semscene"
    assert harness.run("train", tmp_path / "more", "--from", "outdoor", "-o", model).returncode == 0
    labels = [row["label"] for row in classify(data / "not-a-scene", "--model", model)]
    assert labels.count("(none)") >= 0.7 * len(labels) > 0


def test_avx2_agrees_with_newer_cpus(scenes: Path, monkeypatch: pytest.MonkeyPatch) -> None:
    native = classify(scenes / "photos")
    monkeypatch.setenv("ONEDNN_MAX_CPU_ISA", "AVX2")
    assert len(native) == 24
    for ours, older in zip(native, classify(scenes / "photos"), strict=True):
        assert older["scores"] == pytest.approx(ours["scores"], abs=0.1)
