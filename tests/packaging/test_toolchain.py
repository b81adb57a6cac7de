"""What the build says about an old compiler, and where warnings are errors."""

import json
import subprocess
from pathlib import Path

import harness


def test_old_compiler_is_rejected(tmp_path: Path) -> None:
    # CMake reads the version from the compiler's macros.
    flags = "-DCMAKE_CXX_FLAGS=-w -U__GNUC__ -D__GNUC__=12"
    command = ["cmake", "-S", harness.ROOT, "-B", tmp_path, "-GNinja", flags]
    process = subprocess.run(command, capture_output=True, text=True, check=False)
    assert process.returncode != 0
    message = " ".join(process.stderr.split())
    assert "requires GCC 16 or later" in message
    assert "GNU 12." in message


def test_only_ci_preset_makes_warnings_errors() -> None:
    presets = json.loads((harness.ROOT / "CMakePresets.json").read_text())["configurePresets"]
    strict_names = [
        preset["name"]
        for preset in presets
        if "CMAKE_COMPILE_WARNING_AS_ERROR" in preset["cacheVariables"]
        or preset.get("inherits") == "ci"
    ]
    assert strict_names == ["ci"]
