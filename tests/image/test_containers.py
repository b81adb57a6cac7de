"""JPEG XL, raw previews, metadata outside EXIF, later frames, and files that cannot be read."""

import io
import zlib

import numpy as np
import pytest
import tifffile
from image.decoding import RefusedError, assert_looks_like, decode
from image.samples import (
    as_pillow_sees,
    encode,
    encode_dng,
    encode_jxl,
    encode_tiff,
    load_photo,
    png_chunk,
    saved,
)
from PIL import Image, ImageOps

PHOTO = load_photo()
ROTATED = PHOTO.transpose(Image.Transpose.ROTATE_90)  # Upright with orientation 6.


@pytest.mark.parametrize(
    ("kind", "flags"),
    [
        ("png", []),
        ("png", ["--container=1", "--progressive"]),
        ("png-alpha", ["--distance=0"]),
        ("png-grey-alpha", []),
        ("png-16-bit", ["--distance=0"]),
        ("jpeg", ["--lossless_jpeg=1"]),
    ],
)
def test_jpeg_xl(kind: str, flags: list[str]) -> None:
    source = saved(kind)
    data = encode_jxl(source, *flags)
    assert_looks_like(decode(data), as_pillow_sees(source), 2.5)
    with pytest.raises(RefusedError, match="cut short"):
        decode(data[: len(data) // 2])


def test_jpeg_xl_orientation() -> None:
    exif = Image.Exif()
    exif[0x112] = 6
    data = encode_jxl(encode(ROTATED, "JPEG", exif=exif, quality=98), "--lossless_jpeg=1")
    assert_looks_like(decode(data), PHOTO, 3)


@pytest.mark.parametrize("distance", ["0", "1"])
def test_jpeg_xl_memory_stays_within_bound(distance: str, monkeypatch: pytest.MonkeyPatch) -> None:
    monkeypatch.setenv("ASAN_OPTIONS", "quarantine_size_mb=0")
    decoded = decode(encode_jxl(saved("ppm", (2400, 1600)), f"--distance={distance}"))
    assert decoded.memory_used <= decoded.memory_bound


@pytest.mark.parametrize("is_jpeg", [False, True])
def test_raw_file_gives_its_upright_preview(is_jpeg: bool) -> None:
    assert_looks_like(decode(encode_dng(ROTATED, 6, is_jpeg)), PHOTO, 3)


def test_tiff_exported_from_a_camera_is_not_raw() -> None:
    data = encode(PHOTO, "TIFF", tiffinfo={271: "NIKON CORPORATION", 272: "NIKON D800"})
    assert_looks_like(decode(data), PHOTO, 0)


XMP = """<x:xmpmeta xmlns:x="adobe:ns:meta/"><rdf:RDF><rdf:Description {}</rdf:RDF></x:xmpmeta>"""
XMP_ATTRIBUTE = XMP.format("tiff:Orientation='6'/>").encode()
XMP_ELEMENT = XMP.format("><tiff:Orientation> 6 </tiff:Orientation></rdf:Description>").encode()


@pytest.mark.parametrize("xmp", [XMP_ATTRIBUTE, XMP_ELEMENT], ids=["attribute", "element"])
def test_xmp_orientation(xmp: bytes) -> None:
    assert_looks_like(decode(encode(ROTATED, "JPEG", xmp=xmp, quality=98)), PHOTO, 3)
    assert_looks_like(decode(encode(ROTATED, "WEBP", xmp=xmp, lossless=True)), PHOTO, 0)
    assert_looks_like(decode(encode(ROTATED, "TIFF", tiffinfo={700: xmp})), PHOTO, 0)


def test_exif_orientation_overrides_xmp() -> None:
    exif = Image.Exif()
    exif[0x112] = 1
    assert decode(encode(PHOTO, "JPEG", exif=exif, xmp=XMP_ATTRIBUTE)).size == PHOTO.size


EXIF_HEX = b"\nexif\n      32\n45786966000049492a0008000000\n010012010300010000000600000000000000\n"


@pytest.mark.parametrize(
    "chunk",
    [
        png_chunk(b"tEXt", b"Raw profile type exif\0" + EXIF_HEX),
        png_chunk(b"zTXt", b"Raw profile type APP1\0\0" + zlib.compress(EXIF_HEX)),
        png_chunk(b"iTXt", b"XML:com.adobe.xmp\0\0\0\0\0" + XMP_ATTRIBUTE),
        png_chunk(b"iTXt", b"XML:com.adobe.xmp\0\1\0en\0\0" + zlib.compress(XMP_ELEMENT)),
    ],
    ids=["exif", "compressed-exif", "xmp", "compressed-xmp"],
)
def test_png_text_orientation(chunk: bytes) -> None:
    data = encode(ROTATED, "PNG")
    assert_looks_like(decode(data[:-12] + chunk + data[-12:]), PHOTO, 0)


def encode_frames(frames: list[Image.Image], image_format: str) -> bytes:
    if image_format == "JXL":
        return encode_jxl(encode_frames(frames, "PNG"), "--distance=0")
    if image_format == "TIFF":
        return encode_tiff(np.stack(frames), photometric="rgb")
    options = {"save_all": True, "append_images": frames[1:], "duration": 20, "lossless": True}
    return encode(frames[0], image_format, **options)


@pytest.mark.parametrize("image_format", ["GIF", "WEBP", "PNG", "TIFF", "JXL"])
@pytest.mark.parametrize("color", ["black", "white"])
def test_fade_from_blank_frame_is_skipped(image_format: str, color: str) -> None:
    blank = Image.new("RGB", PHOTO.size, color)
    frames = [blank, Image.blend(blank, PHOTO, 0.3), PHOTO, load_photo("forest")]
    assert_looks_like(decode(encode_frames(frames, image_format)), PHOTO, 4)


@pytest.mark.parametrize("image_format", ["GIF", "WEBP", "PNG"])
def test_partial_frames_are_composited(image_format: str) -> None:
    frames = [Image.new("RGB", PHOTO.size, "black") for _ in range(2)]
    frames[1].paste(PHOTO.crop((0, 0, 256, 100)))
    assert_looks_like(decode(encode_frames([*frames, PHOTO], image_format)), PHOTO, 4)


def zero_fill(data: bytes, start_fraction: float, end_fraction: float = 1) -> bytes:
    start, end = int(start_fraction * len(data)), int(end_fraction * len(data))
    return data[:start] + bytes(end - start) + data[end:]


@pytest.mark.parametrize(
    ("image_format", "options"),
    [
        ("JPEG", {}),
        ("JPEG", {"optimize": True}),
        ("JPEG", {"progressive": True}),
        ("JPEG", {"restart_marker_rows": 1}),
        ("WEBP", {}),
        ("WEBP", {"lossless": True}),
        ("HEIF", {}),
        ("AVIF", {"speed": 10}),
        ("BMP", {}),
        ("PPM", {}),
        ("TIFF", {}),
    ],
)
@pytest.mark.parametrize("side", [16, 192])
def test_zero_filled_tail_is_an_error(
    image_format: str, options: dict[str, object], side: int
) -> None:
    data = encode(PHOTO, image_format, **options)
    for fraction in (0.3, 0.6, 0.95):
        with pytest.raises(RefusedError, match=r"cut short|truncated"):
            decode(zero_fill(data, fraction), side)


@pytest.mark.parametrize("image_format", ["PNG", "GIF", "JXL"])
def test_zero_filled_tail_fails_integrity_check(image_format: str) -> None:
    is_jxl = image_format == "JXL"
    data = encode_jxl(encode(PHOTO, "PNG")) if is_jxl else encode(PHOTO, image_format)
    with pytest.raises(RefusedError):
        decode(zero_fill(data, 0.5))


def test_zero_filled_hole_in_jpeg_is_an_error() -> None:
    with pytest.raises(RefusedError, match="truncated"):
        decode(zero_fill(encode(PHOTO, "JPEG"), 0.3, 0.9))


def test_zero_padding_is_not_an_error() -> None:
    data = encode(PHOTO, "JPEG")
    for padded in (
        data + bytes(5000),
        data[:-2] + bytes(5000),
        data[:-2] + bytes(5000) + data[-2:],
    ):
        assert decode(padded).image == decode(data).image


@pytest.mark.parametrize("image_format", ["JPEG", "WEBP", "AVIF", "BMP", "PPM", "TIFF"])
def test_flat_last_rows_are_not_zero_fill(image_format: str) -> None:
    image = ImageOps.expand(load_photo(size=(1600, 400)), (0, 700), "black")
    assert_looks_like(decode(encode(image, image_format, optimize=True, speed=10)), image, 5)


@pytest.mark.parametrize("options", [{}, {"lossless": True, "method": 0}])
def test_webp_screenshot_is_not_zero_fill(options: dict[str, object]) -> None:
    screen = Image.new("RGB", (1280, 1600), "white")
    screen.paste(load_photo(size=(1000, 400)), (280, 0))
    screen.paste((30, 30, 36), (0, 0, 256, 1600))
    assert_looks_like(decode(encode(screen, "WEBP", **options)), screen, 5)


def test_zero_filled_tiled_tiff_is_an_error() -> None:
    data = encode_tiff(np.asarray(PHOTO), tile=(64, 64))
    zero_count = 300 * 64 * 3 + 100  # The zeros start in the middle of a tile's row.
    with pytest.raises(RefusedError, match="truncated"):
        decode(data[:-zero_count] + bytes(zero_count))


def test_apng_frame_after_blank_default_image_is_cropped() -> None:
    framed = ImageOps.expand(PHOTO, 40, "white")
    options = {"save_all": True, "default_image": True, "append_images": [framed]}
    assert_looks_like(decode(encode(Image.new("RGB", framed.size), "PNG", **options)), framed, 0)


def test_gray_tiff_with_make_and_pyramid_is_not_raw() -> None:
    samples = np.asarray(PHOTO.convert("L"), np.uint16) * 257
    file = io.BytesIO()
    with tifffile.TiffWriter(file) as writer:
        writer.write(samples, subifds=1, extratags=[(271, "s", 0, "Canon")])
        writer.write(samples[::4, ::4], subfiletype=1)
    assert_looks_like(decode(file.getvalue()), PHOTO.convert("L").convert("RGB"), 0)


SENSOR_ONLY_DNG = encode_tiff(
    np.zeros((96, 96), np.uint16), photometric="cfa", extratags=[(50706, "B", 4, (1, 4, 0, 0))]
)


@pytest.mark.parametrize(
    ("data", "description"),
    [
        (SENSOR_ONLY_DNG, "camera raw file"),
        (b"\0\0\0\x18ftypcrx \0\0\0\1crx isom" + bytes(100), "camera raw file"),
        (b"version https://git-lfs.github.com/spec/v1\noid sha256:00\n", "Git LFS pointer"),
        (b"\xef\xbb\xbf\n<!DOCTYPE html><title>404</title>", "HTML page"),
        (b'<?xml version="1.0"?><svg/>', "SVG drawing"),
        (b"\0\0\0\x14ftypqt  \0\0\0\0qt  ", "QuickTime video"),
        (encode(PHOTO, "JPEG2000"), "JPEG 2000"),
        (encode(PHOTO, "PDF"), "PDF document"),
        (bytes(4096), "zero bytes"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_error_says_what_the_file_is(data: bytes, description: str) -> None:
    with pytest.raises(RefusedError, match=description):
        decode(data)
