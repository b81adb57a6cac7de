"""Files that a released version wrote still open, with the same scores."""

import csv
import json
import shutil
import subprocess
from pathlib import Path
from typing import Any

import harness
import pytest

FIXTURES = harness.ROOT / "tests/fixtures"


@pytest.fixture(autouse=True)
def job_directory(tmp_path: Path, monkeypatch: pytest.MonkeyPatch) -> None:
    shutil.copytree(FIXTURES / "released", tmp_path, dirs_exist_ok=True)
    shutil.copytree(FIXTURES / "photos", tmp_path / "photos")
    monkeypatch.chdir(tmp_path)


def parse_jsonl(text: str) -> list[dict[str, Any]]:
    return [json.loads(line) for line in text.splitlines()]


def assert_same_results(model_name: str, tolerance: float) -> None:
    model = f"{model_name}.semscene"
    process = harness.run("classify", "photos", "--model", model, "--format", "jsonl")
    expected_rows = parse_jsonl(Path(f"{model_name}.expected.jsonl").read_text())
    for row, expected in zip(parse_jsonl(process.stdout), expected_rows, strict=True):
        for key in ("path", "label", "model_version"):
            assert row[key] == expected[key]
        assert row["scores"] == pytest.approx(expected["scores"], abs=tolerance)


def test_classic_model_gives_same_scores() -> None:
    assert_same_results("classic", 1e-4)


def test_fast_model_gives_same_scores() -> None:
    weights_tool = harness.BUILD / "bin/semscene-weights"
    subprocess.run([weights_tool, "add", "fast.fitted", "fast.semscene"], check=True)
    # OpenVINO's int8 rounding depends on the instruction set.
    assert_same_results("fast", 0.05)


@pytest.mark.parametrize("extension", ["csv", "jsonl"])
def test_interrupted_job_resumes(extension: str) -> None:
    results = Path(f"results.{extension}")
    released_lines = [line for line in results.read_text().splitlines() if "field.jpg" in line]
    process = harness.run("classify", "photos", "--model", "classic.semscene", "-o", results)
    assert process.returncode == 0, process.stderr

    text = results.read_text()
    assert released_lines[0] in text.splitlines()
    rows = list(csv.DictReader(text.splitlines())) if extension == "csv" else parse_jsonl(text)
    expected_rows = parse_jsonl(Path("classic.expected.jsonl").read_text())
    for row, expected in zip(sorted(rows, key=lambda row: row["path"]), expected_rows, strict=True):
        assert (row["path"], row["label"]) == (expected["path"], expected["label"])
        assert float(row["confidence"]) == pytest.approx(expected["confidence"], abs=2e-4)
