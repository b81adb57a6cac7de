"""Each parser gives a sound result or a clear error for seeded changes to valid files."""

import subprocess
from pathlib import Path

import harness
import pytest
from fuzz.seeds import SEEDS, write_seeds


@pytest.mark.parametrize("target", SEEDS)
def test_changed_files_break_no_parser(target: str, tmp_path: Path) -> None:
    seeds = write_seeds(target, tmp_path)
    each = (1000 if target in ("heif", "jxl") else 6000) // len(seeds)
    command = [harness.BUILD / "bin/semscene-fuzz", target, str(each), *seeds]
    result = subprocess.run(command, capture_output=True, text=True, check=False)
    assert result.returncode == 0, result.stderr
    # The changes reach both what is accepted and what is refused.
    assert 0 < int(result.stdout) < each * len(seeds)
