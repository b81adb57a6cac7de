"""Fixtures for the tests that drive the built program."""

from collections.abc import Iterator
from pathlib import Path

import harness
import pytest
from harness import write_scenes

pytest.register_assert_rewrite("image.decoding")


@pytest.fixture(scope="session")
def scenes(tmp_path_factory: pytest.TempPathFactory) -> Path:
    """Eight generated photos each of bay, meadow and quarry."""
    return write_scenes(tmp_path_factory.mktemp("scenes"), 3, 8)


@pytest.fixture(scope="session")
def photo(scenes: Path) -> Path:
    return scenes / "photos/bay/bay_0.jpg"


@pytest.fixture(scope="session")
def server() -> Iterator[harness.Server]:
    """Serves the built-in model with the default flags."""
    with harness.Server() as running:
        yield running


@pytest.fixture(scope="session")
def data() -> Path:
    if not harness.DATA.exists():
        pytest.skip(f"the public data is not at {harness.DATA}")
    return harness.DATA
