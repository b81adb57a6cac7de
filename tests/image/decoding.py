"""Runs the decoder through semscene-decode."""

import subprocess
import tempfile
from typing import NamedTuple

import harness
import numpy as np
from PIL import Image


class RefusedError(Exception):
    pass


class Decoded(NamedTuple):
    size: tuple[int, int]
    image: Image.Image
    memory_bound: int
    memory_used: int
    content_box: tuple[int, ...]
    tile_count: int
    is_blank: bool


def decode(data: bytes, side: int = 192) -> Decoded:
    with tempfile.NamedTemporaryFile() as file:
        file.write(data)
        file.flush()
        command = [harness.BUILD / "bin/semscene-decode", file.name, str(side)]
        result = subprocess.run(command, capture_output=True, check=False)
    if result.returncode == 1:
        raise RefusedError(result.stderr.decode())
    result.check_returncode()
    line, pixels = result.stdout.split(b"\n", 1)
    n = [int(number) for number in line.split()]
    image = Image.frombytes("RGB", (n[2], n[3]), pixels)
    return Decoded((n[0], n[1]), image, n[4], n[5], tuple(n[6:10]), n[10], bool(n[11]))


def assert_looks_like(decoded: Decoded, expected: Image.Image, tolerance: float) -> None:
    assert decoded.size == expected.size
    expected = expected.resize(decoded.image.size, Image.Resampling.BOX, decoded.content_box)
    assert np.abs(np.asarray(decoded.image, int) - np.asarray(expected)).mean() <= tolerance
