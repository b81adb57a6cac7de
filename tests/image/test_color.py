"""Color profiles, HDR, and the range and layout of samples."""

import io
import struct

import numpy as np
import pillow_heif
import pytest
from image.decoding import assert_looks_like, decode
from image.samples import (
    convert_to_srgb,
    encode,
    encode_16_bit_png,
    encode_jxl,
    encode_tiff,
    load_photo,
    png_chunk,
)
from PIL import Image, ImageCms

PHOTO = load_photo()
RGB = np.asarray(PHOTO)
GRAY = PHOTO.convert("L")
LINEAR = np.where(RGB <= 10, RGB / 255 / 12.92, ((RGB / 255 + 0.055) / 1.055) ** 2.4)

# Linear RGB to XYZ under D50.
SRGB = np.array([[0.4361, 0.3851, 0.1431], [0.2225, 0.7169, 0.0606], [0.0139, 0.0971, 0.7141]])
PROPHOTO = np.array([[0.7977, 0.1352, 0.0313], [0.2880, 0.7119, 0.0001], [0, 0, 0.8249]])
BT2020 = np.array([[0.6735, 0.1657, 0.1250], [0.2790, 0.6753, 0.0456], [-0.0019, 0.03, 0.7969]])
ADOBE_RGB = np.array([[0.6097, 0.2053, 0.1492], [0.3111, 0.6257, 0.0632], [0.0195, 0.0609, 0.7446]])


def pack_fixed(*values: float) -> bytes:
    return struct.pack(f">{len(values)}i", *(round(65536 * value) for value in values))


def make_profile(signatures: bytes, tags: dict[bytes, bytes]) -> bytes:
    """`signatures` are the device class, the color space and the connection space."""
    table, data = struct.pack(">I", len(tags)), b""
    for name, value in tags.items():
        table += name + struct.pack(">II", 132 + 12 * len(tags) + len(data), len(value))
        data += value + bytes(-len(value) % 4)
    header = struct.pack(">I4xI", 128 + len(table) + len(data), 0x02100000) + signatures
    header += bytes(12) + b"acsp" + bytes(28) + pack_fixed(0.9642, 1, 0.8249)
    return header.ljust(128, b"\0") + table + data


def make_curve(gamma: float) -> bytes:
    return b"curv" + struct.pack(">4xIH", 1, round(256 * gamma))


def make_rgb_profile(matrix: np.ndarray, gamma: float) -> bytes:
    tags = {}
    for name, column in zip((b"r", b"g", b"b"), matrix.T, strict=True):
        tags[name + b"XYZ"] = b"XYZ \0\0\0\0" + pack_fixed(*column)
        tags[name + b"TRC"] = make_curve(gamma)
    return make_profile(b"mntrRGB XYZ ", tags)


def convert_primaries(matrix: np.ndarray) -> np.ndarray:
    return np.clip(LINEAR @ (np.linalg.inv(matrix) @ SRGB).T, 0, 1)


def quantize(values: np.ndarray, bits: int = 8) -> np.ndarray:
    return np.round(values * (2**bits - 1)).astype(np.uint8 if bits == 8 else np.uint16)


def composite_on_white(colors: np.ndarray, alpha: np.ndarray) -> Image.Image:
    return Image.fromarray(quantize(colors / 255 * alpha + 1 - alpha))


@pytest.mark.parametrize("image_format", ["JPEG", "PNG", "WEBP", "TIFF", "HEIF", "AVIF", "JXL"])
def test_icc_profile_is_applied(image_format: str) -> None:
    image = Image.fromarray(quantize(convert_primaries(PROPHOTO) ** (1 / 1.8)))
    options = {"icc_profile": make_rgb_profile(PROPHOTO, 1.8), "quality": 100}
    if image_format == "JXL":
        data = encode_jxl(encode(image, "PNG", **options))
    else:
        data = encode(image, image_format, **options, compression="jpeg")
    assert np.abs(np.asarray(image, int) - RGB).mean() > 12
    assert_looks_like(decode(data), PHOTO, 4)


def test_srgb_or_invalid_profile_changes_no_pixel() -> None:
    srgb = ImageCms.ImageCmsProfile(ImageCms.createProfile("sRGB")).tobytes()
    for profile in (srgb, srgb[:200], make_profile(b"mntrGRAYXYZ ", {b"kTRC": make_curve(1)})):
        assert decode(encode(PHOTO, "PNG", icc_profile=profile)).image.tobytes() == RGB.tobytes()


def test_gray_profile_is_applied() -> None:
    profile = make_profile(b"mntrGRAYXYZ ", {b"kTRC": make_curve(1.5)})
    data = encode(GRAY, "JPEG", icc_profile=profile, quality=100)
    assert_looks_like(decode(data), convert_to_srgb(GRAY, profile), 1)


@pytest.mark.parametrize("image_format", ["JPEG", "TIFF"])
def test_cmyk_profile_is_applied(image_format: str) -> None:
    # A lookup table of two points for each ink, to Lab.
    cyan, magenta, yellow, black = np.indices((2, 2, 2, 2)).reshape(4, -1)
    lightness = (255 - 50 * cyan - 70 * magenta - 10 * yellow) * (1 - black)
    lab = np.stack([lightness, 128 + 30 * (magenta - cyan), 128 + 40 * yellow - 30 * cyan], 1)
    ramp = bytes(range(256))
    table = b"mft1" + bytes([0, 0, 0, 0, 4, 3, 2, 0]) + pack_fixed(*np.eye(3).flat)
    table += 4 * ramp + lab.astype(np.uint8).tobytes() + 3 * ramp
    profile = make_profile(b"scnrCMYKLab ", {b"A2B0": table})
    data = encode(PHOTO.convert("CMYK"), image_format, icc_profile=profile)
    assert_looks_like(decode(data), convert_to_srgb(Image.open(io.BytesIO(data)), profile), 2)


def test_exif_adobe_rgb_is_applied() -> None:
    exif = Image.Exif()
    exif.get_ifd(0x8769).update({0xA001: 0xFFFF, 0xA005: {1: "R03"}})
    image = Image.fromarray(quantize(convert_primaries(ADOBE_RGB) ** (1 / 2.2)))
    assert_looks_like(
        decode(encode(image, "JPEG", exif=exif, quality=100, subsampling=0)), PHOTO, 1
    )


def test_linear_light_keeps_its_shadows() -> None:
    samples = quantize(convert_primaries(BT2020), 16)
    assert_looks_like(
        decode(encode_tiff(samples, iccprofile=make_rgb_profile(BT2020, 1))), PHOTO, 0.5
    )
    gamma = png_chunk(b"gAMA", struct.pack(">I", 100_000))
    assert_looks_like(decode(encode_16_bit_png(quantize(LINEAR, 16), gamma)), PHOTO, 0.5)


def encode_hdr(nits: np.ndarray, transfer: int) -> np.ndarray:
    """The signal of ITU-R BT.2100, for PQ (16) or HLG (18)."""
    if transfer == 16:
        power = (nits / 10_000) ** 0.1593017578125
        return ((0.8359375 + 18.8515625 * power) / (1 + 18.6875 * power)) ** 78.84375
    luminance = np.maximum(nits @ [0.2627, 0.678, 0.0593], 1e-6)[..., None] / 1000
    scene = nits / 1000 * luminance ** (-0.2 / 1.2)
    upper = 0.17883277 * np.log(np.maximum(12 * scene - 0.28466892, 1e-6)) + 0.55991073
    return np.where(scene <= 1 / 12, np.sqrt(3 * scene), upper)


@pytest.mark.parametrize("transfer", [16, 18])
def test_hdr_reference_white_becomes_white(transfer: int) -> None:
    samples = quantize(encode_hdr(203 * convert_primaries(BT2020), transfer), 16)
    png = encode_16_bit_png(samples, png_chunk(b"cICP", bytes([9, transfer, 0, 1])))
    assert_looks_like(decode(png), PHOTO, 0.5)

    heic = io.BytesIO()
    colors = {"color_primaries": 9, "transfer_characteristics": transfer, "matrix_coefficients": 9}
    pillow_heif.encode(
        "RGB;16", PHOTO.size, samples.tobytes(), heic, quality=-1, chroma=444, **colors
    )
    assert_looks_like(decode(heic.getvalue()), PHOTO, 1.5)

    ppm = b"P6 256 192 65535\n" + samples.astype(">u2").tobytes()
    space = f"color_space=RGB_D65_202_Rel_{'PeQ' if transfer == 16 else 'HLG'}"
    assert_looks_like(decode(encode_jxl(ppm, "--distance=0", "-x", space)), PHOTO, 0.5)


def test_hdr_highlights_are_compressed_not_clipped() -> None:
    nits = np.broadcast_to(np.array([40, 300, 600, 1000])[None, :, None], (4, 4, 3))
    png = encode_16_bit_png(quantize(encode_hdr(nits, 16), 16), png_chunk(b"cICP", b"\x09\x10\0\1"))
    levels = np.asarray(decode(png).image)[0, :, 1].tolist()
    assert levels[0] == pytest.approx(123, abs=1)
    assert levels[1] < levels[2] < levels[3] == 255


@pytest.mark.parametrize("bits", [8, 10, 12, 14, 16])
def test_partial_sample_range_is_scaled(bits: int) -> None:
    samples = quantize(RGB / 255, bits).astype(np.uint16)
    opaque = np.dstack([samples, np.full(RGB.shape[:2], 65535, np.uint16)])
    ppm = b"P6 256 192 65535\n" + samples.astype(">u2").tobytes()
    for data in (encode_16_bit_png(samples), encode_16_bit_png(opaque), encode_tiff(samples), ppm):
        assert_looks_like(decode(data), PHOTO, 0.1)


@pytest.mark.parametrize(
    ("sample_type", "white", "marker"),
    [(np.uint16, 1023, 65535), (np.float32, 1, 9999), (np.float32, 255, 300), (np.float32, 4, 4)],
)
def test_missing_data_marker_does_not_set_range(sample_type: type, white: int, marker: int) -> None:
    samples, expected = (RGB / 255 * white).astype(sample_type), RGB.copy()
    samples[:20], expected[:20] = marker, 255
    assert_looks_like(
        decode(encode_tiff(samples, photometric="rgb")), Image.fromarray(expected), 0.5
    )


def test_dark_16_bit_photo_stays_dark() -> None:
    dark = RGB // 5
    assert_looks_like(decode(encode_tiff(dark.astype(np.uint16) * 257)), Image.fromarray(dark), 0)


INKS = 255 - RGB
NIR = RGB[..., 1]
WITH_MISSING_DATA = np.where(RGB == 0, np.nan, RGB / 255)
TIFF_LAYOUTS = {
    "nir-band": (np.dstack([RGB, NIR]), {"photometric": "rgb", "extrasamples": [0]}),
    "two-extra-bands": (np.dstack([RGB, NIR, NIR]), {"photometric": "rgb", "extrasamples": [0, 0]}),
    "gray-bands": (RGB, {"photometric": "minisblack", "extrasamples": [0, 0]}),
    "gray-planes": (
        np.moveaxis(np.dstack([RGB, NIR]), 2, 0),
        {"photometric": "minisblack", "planarconfig": "separate"},
    ),
    "float16": ((RGB / 255).astype(np.float16), {"photometric": "rgb"}),
    "float32": (WITH_MISSING_DATA.astype(np.float32), {"photometric": "rgb"}),
    "float64-to-255": (RGB.astype(np.float64), {"photometric": "rgb"}),
    "int16": (RGB.astype(np.int16) * 16, {"photometric": "rgb"}),
    "uint32": (RGB.astype(np.uint32) * 0x01010101, {"photometric": "rgb"}),
    "cmyk16": (np.dstack([INKS, 0 * NIR]).astype(np.uint16) * 257, {"photometric": "separated"}),
}


@pytest.mark.parametrize("layout", TIFF_LAYOUTS)
@pytest.mark.parametrize(
    "storage", [{"rowsperstrip": 50}, {"tile": (80, 48), "byteorder": ">", "compression": "zlib"}]
)
def test_tiff_sample_layout(layout: str, storage: dict[str, object]) -> None:
    samples, options = TIFF_LAYOUTS[layout]
    data = encode_tiff(samples, **options, **storage)
    assert_looks_like(decode(data), PHOTO, 0.5)
    assert_looks_like(decode(data, 48), PHOTO, 6)


def test_tiff_with_packed_12_bit_samples() -> None:
    pairs = quantize(np.asarray(GRAY) / 255, 12).astype(np.uint32).reshape(-1, 2)
    packed = (pairs[:, 0] << 12 | pairs[:, 1]).astype(">u4").view(np.uint8).reshape(-1, 4)[:, 1:]
    data = bytearray(encode_tiff(packed.reshape(192, 384), metadata=None))
    for tag, kind, old, new in ((256, 4, 384, 256), (258, 3, 8, 12)):
        entries = (struct.pack("<HHII", tag, kind, 1, value) for value in (old, new))
        data = data.replace(*entries)
    assert_looks_like(decode(bytes(data)), GRAY.convert("RGB"), 0.1)


ALPHA = np.broadcast_to(np.linspace(0.2, 1, 256)[None, :, None], (192, 256, 1))


def test_tiff_gray_alpha_is_not_taken_as_premultiplied() -> None:
    data = encode(Image.fromarray(np.dstack([GRAY, quantize(ALPHA)])), "TIFF")
    assert_looks_like(decode(data), composite_on_white(np.asarray(GRAY.convert("RGB")), ALPHA), 0.5)


def test_premultiplied_alpha_is_applied_once() -> None:
    expected = composite_on_white(RGB, ALPHA)
    image = Image.fromarray(np.dstack([RGB, quantize(ALPHA)]))
    options = {"alpha_premultiplied": True, "quality": 100, "subsampling": "4:4:4", "speed": 10}
    assert_looks_like(decode(encode(image, "AVIF", **options)), expected, 1)
    samples = quantize(np.dstack([RGB / 255 * ALPHA, ALPHA]), 16)
    assert_looks_like(
        decode(encode_tiff(samples, photometric="rgb", extrasamples=[1])), expected, 0.5
    )


def test_ycgco_matrix() -> None:
    data = encode(PHOTO, "HEIF", matrix_coefficients=8, quality=-1, chroma=444)
    assert_looks_like(decode(data), PHOTO, 1)
