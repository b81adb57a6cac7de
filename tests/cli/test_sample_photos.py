"""The built-in model on the committed photos, which need no public data."""

import json

import harness
import pytest


@pytest.mark.parametrize(
    ("name", "label"),
    [("field", "field"), ("forest", "forest"), ("mountain", "mountain"), ("indoor", "(none)")],
)
def test_built_in_model_labels_photo(name: str, label: str) -> None:
    path = harness.ROOT / f"tests/fixtures/photos/{name}.jpg"
    row = json.loads(harness.run("classify", path, "--format", "jsonl").stdout)
    assert row["label"] == label
    assert label == "(none)" or row["confidence"] > 0.9
