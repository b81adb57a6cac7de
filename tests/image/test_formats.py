"""Each format's pixels against Pillow's, and what becomes of bad files."""

import io
import struct
import zlib
from pathlib import Path
from random import Random

import numpy as np
import pytest
from image.decoding import RefusedError, assert_looks_like, decode
from image.samples import KINDS, as_pillow_sees, bmp, picture, png_chunk, saved
from PIL import Image


@pytest.mark.parametrize("kind", KINDS)
def test_pixels_are_right_at_full_size_and_reduced(kind: str) -> None:
    data = saved(kind)
    expected = as_pillow_sees(data)
    assert_looks_like(decode(data), expected, 1.5)
    reduced = decode(data, 25)
    assert all(25 <= length < 50 for length in reduced.image.size)
    assert_looks_like(reduced, expected, 9)


@pytest.mark.parametrize("kind", ["jpeg", "png", "webp", "tiff", "heic", "avif"])
@pytest.mark.parametrize("orientation", range(1, 9))
def test_orientation_is_applied(kind: str, orientation: int) -> None:
    exif = Image.Exif()
    exif[0x112] = orientation
    lossless = saved("png", (96, 64), exif=exif)
    data = saved(kind, (96, 64), exif=exif.tobytes())
    assert_looks_like(decode(data), as_pillow_sees(lossless), 5)


@pytest.mark.parametrize("kind", KINDS)
def test_a_file_cut_short_is_an_error(kind: str) -> None:
    data = saved(kind)
    # Only an animation's first frame is read, and only it can be missed.
    for share in (0.3,) if "animated" in kind else (0.3, 0.6, 0.9):
        with pytest.raises(RefusedError, match="cut short"):
            decode(data[: int(share * len(data))])


LARGE = ["jpeg", "jpeg-progressive", "png-1-bit", "webp", "webp-alpha", "webp-lossless", "tiff"]
LARGE += ["tiff-one-strip", "tiff-jpeg", "heic", "heic-tiled", "avif", "gif", "bmp", "ppm"]


@pytest.mark.parametrize("kind", LARGE)
def test_memory_stays_within_the_bound_from_the_header(
    kind: str, monkeypatch: pytest.MonkeyPatch
) -> None:
    monkeypatch.setenv("ASAN_OPTIONS", "quarantine_size_mb=0")  # Or freed memory would count.
    data = saved(kind, (2400, 1600))
    libraries_code = 3 << 20
    for side in (192, 512):
        decoded = decode(data, side)
        assert_looks_like(decoded, as_pillow_sees(data), 8 if "1-bit" in kind else 3)
        assert decoded.memory_used <= decoded.memory_bound + libraries_code


def png(header: tuple[int, ...], rows: bytes, *chunks: bytes) -> bytes:
    """The data is spread over chunks of one byte, then none, then the rest."""
    data = zlib.compress(rows)
    pieces = [png_chunk(b"IDAT", piece) for piece in (data[:1], b"", data[1:])]
    start = b"\x89PNG\r\n\x1a\n" + png_chunk(b"IHDR", struct.pack(">IIBB2xB", *header))
    return b"".join([start, *chunks, *pieces, png_chunk(b"IEND", b"")])


# Where each pass starts, across and down, and then its strides.
PASSES = [["0011"], ["0088", "4088", "0448", "2044", "0224", "1022", "0112"]]


@pytest.mark.parametrize("interlaced", [0, 1])
@pytest.mark.parametrize("size", [(37, 41), (3, 1)])
@pytest.mark.parametrize(
    ("colour_type", "bits"),
    [(0, 1), (0, 4), (0, 8), (0, 16), (2, 8), (2, 16), (3, 2), (3, 8), (4, 8), (6, 8), (6, 16)],
)
def test_every_png_filter_and_layout(
    colour_type: int, bits: int, size: tuple[int, int], interlaced: int
) -> None:
    random = Random(1)
    pixel_bits = bits * {0: 1, 2: 3, 3: 1, 4: 2, 6: 4}[colour_type]
    rows = b""
    for left, top, across, down in (map(int, digits) for digits in PASSES[interlaced]):
        if count := len(range(left, size[0], across)):
            for _ in range(top, size[1], down):
                rows += bytes([random.randrange(5)]) + random.randbytes(-(-count * pixel_bits // 8))
    palette = [png_chunk(b"PLTE", random.randbytes(3 << bits))] if colour_type == 3 else []
    data = png((*size, bits, colour_type, interlaced), rows, *palette)
    assert_looks_like(decode(data), as_pillow_sees(data), 0.6 if bits == 16 else 0)


def test_a_pngs_transparent_colour_is_matched_in_all_its_bits() -> None:
    data = png((2, 1, 16, 0, 0), b"\0\x80\x81\x80\x82", png_chunk(b"tRNS", b"\x80\x82"))
    assert np.array_equal(decode(data).image, [[(128, 128, 128), W]])


def test_a_changed_byte_in_a_png_is_an_error() -> None:
    data = bytearray(saved("png"))
    data[-100] ^= 1
    with pytest.raises(RefusedError, match="checksum"):
        decode(bytes(data))


def test_text_in_a_png_is_not_inflated() -> None:
    data = saved("png")
    text = png_chunk(b"zTXt", b"note\0\0" + zlib.compress(bytes(80 << 20), 1))
    assert decode(data[:33] + text + data[33:]).memory_used < 4 << 20


def claiming(kind: str, width: int, height: int) -> bytes:
    """A small file whose header gives another size."""
    data = saved(kind)
    if kind == "png":
        return data[:8] + png_chunk(b"IHDR", struct.pack(">II", width, height) + data[24:29])
    layout = {"jpeg": ">HH", "gif": "<HH", "bmp": "<II", "heic": ">II", "avif": ">II"}[kind]
    if kind == "jpeg":
        return data.replace(struct.pack(layout, 203, 301), struct.pack(layout, height, width))
    old = (302, 204) if kind == "heic" else (301, 203)
    return data.replace(struct.pack(layout, *old), struct.pack(layout, width, height))


@pytest.mark.parametrize("kind", ["jpeg", "png", "gif", "bmp", "heic", "avif"])
def test_too_many_pixels_are_refused_from_the_header(kind: str) -> None:
    with pytest.raises(RefusedError, match=r"20000 x 15000 pixels.*250 megapixels"):
        decode(claiming(kind, 20000, 15000))


@pytest.mark.parametrize("kind", ["heic", "avif"])
def test_a_coded_picture_cannot_hide_behind_a_small_header(kind: str) -> None:
    with pytest.raises(RefusedError, match="do not match its size"):
        decode(claiming(kind, 16, 16))


def test_an_image_that_must_be_held_whole_is_refused_past_the_budget() -> None:
    data = bytearray(saved("webp-lossless"))
    data[21:25] = struct.pack("<I", 11999 | 11999 << 14)
    with pytest.raises(RefusedError, match=r"12000 x 12000 .* the limit is 320 MB"):
        decode(bytes(data))


def test_a_raw_files_preview_is_not_taken_for_the_photo() -> None:
    with pytest.raises(RefusedError, match="preview"):
        decode(saved("tiff", tiffinfo={254: 1}))


def test_a_first_frame_smaller_than_its_canvas_lies_on_white() -> None:
    first = Image.new("RGBA", (120, 80))
    first.paste(picture(40, 30).convert("RGB"), (60, 20))
    file = io.BytesIO()
    first.save(file, "WEBP", save_all=True, append_images=[picture(120, 80)], lossless=True)
    assert_looks_like(decode(file.getvalue()), as_pillow_sees(file.getvalue()), 0)


K, R, G, B, W = (0, 0, 0), (255, 0, 0), (0, 255, 0), (0, 0, 255), (255, 255, 255)
PALETTE = b"".join(bytes([*reversed(colour), 0]) for colour in (K, R, G, B))
ARGB = struct.pack("<4I", 0xFF0000, 0xFF00, 0xFF, 0xFF000000)


@pytest.mark.parametrize(
    ("data", "rows"),
    [
        (bmp((3, 2), 8, 1, PALETTE, b"\3\1\0\0\0\3\1\2\3\0\0\1"), [[R, G, B], [R, R, R]]),
        (bmp((3, 2), 4, 2, PALETTE, b"\3\x12\0\0\0\3\x32\x10\0\1"), [[B, G, R], [R, G, R]]),
        (bmp((2, 3), 8, 1, PALETTE, b"\1\1\0\2\0\2\1\2\0\1"), [[K, G], [K, K], [R, K]]),
        (bmp((1, -2), 16, 0, b"", b"\0\x7c\0\0\x1f\0\0\0"), [[R], [B]]),
        (bmp((2, 1), 16, 3, struct.pack("<3I", 0xF800, 0x7E0, 0x1F), b"\xe0\7\0\xf8"), [[G, R]]),
        (bmp((2, 1), 32, 6, ARGB, b"\xff\0\0\xff\xff\0\0\0"), [[B, W]]),
        (bmp((1, 1), 32, 6, ARGB, b"\xff\0\0\0"), [[B]]),
        (b"P3 # a comment\n2 1\n15\n15 0 0  0 0 15", [[R, B]]),
    ],
    ids=["rle8", "rle4", "jump", "top-down", "565", "alpha", "unused-alpha", "text-ppm"],
)
def test_kinds_that_pillow_cannot_write(data: bytes, rows: list[object]) -> None:
    assert np.array_equal(decode(data).image, rows)


def test_every_public_image_decodes(data: Path) -> None:
    files = [file for file in (data / "formats").glob("*/*") if file.name != "LICENSE"]
    assert len(files) > 90
    for file in files:
        # Without the gAMA chunk, which Pillow ignores.
        contents = file.read_bytes().replace(b"\0\0\0\4gAMA", b"\0\0\0\4gaMA")
        decoded = decode(contents)
        # Pillow ignores a transparent colour that is given in 16 bits, or in 4.
        if not file.match("tb??[02][cg]*.png") or file.name == "tbrn2c08.png":
            assert_looks_like(decoded, as_pillow_sees(file.read_bytes()), 6)
