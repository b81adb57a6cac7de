"""An installed tree works after it is moved, for people and for other CMake projects."""

import re
import subprocess
from pathlib import Path

import harness
import pytest


def output(*command: object) -> str:
    done = subprocess.run(list(map(str, command)), capture_output=True, text=True)
    assert done.returncode == 0, done.stdout + done.stderr
    return done.stdout


@pytest.fixture(scope="module")
def prefix(tmp_path_factory: pytest.TempPathFactory) -> Path:
    folder = tmp_path_factory.mktemp("install")
    output("cmake", "--install", harness.BUILD, "--prefix", folder / "first")
    return (folder / "first").rename(folder / "moved here")


def test_the_program_uses_only_what_was_installed(prefix: Path, photo: Path) -> None:
    program = prefix / "bin/semscene"
    assert output(program, "classify", photo) == harness.run("classify", photo).stdout
    libraries = output("ldd", program)
    for name in ("libopenvino", "libtbb", "libstdc++", "libgcc_s"):
        assert re.search(rf"{re.escape(name)}\.so\S* => {re.escape(str(prefix))}/", libraries)
    for file in prefix.glob("lib/cmake/semscene/*"):
        assert not re.search(rf'[";: ]{re.escape(str(harness.ROOT))}[/";]', file.read_text())


def test_another_project_finds_both_libraries(
    prefix: Path, photo: Path, server: harness.Server, tmp_path: Path
) -> None:
    consumer = Path(__file__).parent / "consumer"
    output("cmake", "-S", consumer, "-B", tmp_path, "-GNinja", f"-DCMAKE_PREFIX_PATH={prefix}")
    output("cmake", "--build", tmp_path)
    row = harness.run("classify", photo, "--format", "csv").stdout.splitlines()[1]
    expected = ",".join(row.split(",")[1:3]) + "\n"
    model = prefix / "share/semscene/outdoor.semscene"
    assert output(tmp_path / "remote", server.address, photo) == expected
    assert output(tmp_path / "embedded", model, photo) == expected
