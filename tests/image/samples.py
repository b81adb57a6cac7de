"""One picture, saved in every way that semscene reads."""

import io
import struct
import subprocess
import tempfile
import zlib
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
import pillow_heif
import tifffile
from PIL import Image, ImageCms, ImageOps

pillow_heif.register_heif_opener()


class Kind(NamedTuple):
    format: str
    mode: str = "RGB"
    options: dict[str, Any] | None = None


HEIC = {"enc_params": {"preset": "ultrafast"}}
KINDS = {
    "jpeg": Kind("JPEG"),
    "jpeg-progressive": Kind("JPEG", options={"progressive": True}),
    "jpeg-grey": Kind("JPEG", "L"),
    "jpeg-cmyk": Kind("JPEG", "CMYK"),
    "jpeg-rgb": Kind("JPEG", options={"keep_rgb": True}),
    "jpeg-restarts": Kind("JPEG", options={"restart_marker_blocks": 3}),
    "png": Kind("PNG"),
    "png-1-bit": Kind("PNG", "1"),
    "png-16-bit": Kind("PNG", "I;16"),
    "png-palette": Kind("PNG", "P"),
    "png-palette-alpha": Kind("PNG", "P", {"transparency": 0}),
    "png-alpha": Kind("PNG", "RGBA"),
    "png-grey-alpha": Kind("PNG", "LA"),
    "webp": Kind("WEBP", options={"method": 0}),
    "webp-alpha": Kind("WEBP", "RGBA", {"method": 0}),
    "webp-lossless": Kind("WEBP", options={"lossless": True, "method": 0, "quality": 0}),
    "webp-animated": Kind("WEBP", options={"save_all": True, "method": 0}),
    "tiff": Kind("TIFF"),
    "tiff-1-bit": Kind("TIFF", "1", {"compression": "group4"}),
    "tiff-16-bit": Kind("TIFF", "I;16"),
    "tiff-alpha": Kind("TIFF", "RGBA"),
    "tiff-big": Kind("TIFF", options={"big_tiff": True}),
    "tiff-cmyk": Kind("TIFF", "CMYK", {"compression": "packbits"}),
    "tiff-jpeg": Kind("TIFF", "YCbCr", {"compression": "jpeg"}),
    "tiff-one-strip": Kind("TIFF", options={"compression": "tiff_lzw", "strip_size": 1 << 30}),
    "tiff-palette": Kind("TIFF", "P", {"compression": "tiff_adobe_deflate"}),
    "heic": Kind("HEIF", options=HEIC),
    "heic-10-bit": Kind("HEIF", "I;16", HEIC),
    "heic-444": Kind("HEIF", options={**HEIC, "chroma": 444}),
    "heic-alpha": Kind("HEIF", "RGBA", HEIC),
    "heic-tiled": Kind("HEIF", options={**HEIC, "tile_size": 128}),
    "avif": Kind("AVIF", options={"speed": 10}),
    "avif-422-limited": Kind(
        "AVIF", options={"speed": 10, "subsampling": "4:2:2", "range": "limited"}
    ),
    "avif-alpha": Kind("AVIF", "RGBA", {"speed": 10}),
    "avif-animated": Kind("AVIF", options={"speed": 10, "save_all": True}),
    "avif-grey": Kind("AVIF", "L", {"speed": 10}),
    "gif": Kind("GIF", "P", {"interlace": False}),
    "gif-alpha": Kind("GIF", "P", {"transparency": 0}),
    "gif-animated": Kind("GIF", "P", {"save_all": True}),
    "bmp": Kind("BMP"),
    "bmp-1-bit": Kind("BMP", "1"),
    "bmp-32-bit": Kind("BMP", "RGBX"),
    "bmp-palette": Kind("BMP", "P"),
    "ppm": Kind("PPM"),
    "pgm": Kind("PPM", "L"),
    "pgm-16-bit": Kind("PPM", "I;16"),
}


def picture(width: int, height: int) -> Image.Image:
    """Smooth, colourful and unlike its mirror images. Its left part fades to transparent."""
    y, x = np.mgrid[0:1:64j, 0:1:64j]
    channels = [x, y, 0.5 + 0.5 * np.sin(9 * x * y + 3 * x), np.clip(4 * x - 0.5, 0, 1)]
    small = [Image.fromarray((255 * channel).astype(np.uint8)) for channel in channels]
    return Image.merge("RGBA", [channel.resize((width, height)) for channel in small])


def saved(name: str, size: tuple[int, int] = (301, 203), **options: object) -> bytes:
    kind = KINDS[name]
    image = picture(*size)
    if kind.mode == "I;16":
        image = Image.fromarray(np.asarray(image.convert("L")).astype(np.uint16) * 257)
    elif kind.mode == "RGBX":
        image.putalpha(255)
    elif "A" in kind.mode:
        image = image.convert(kind.mode)
    else:
        image = image.convert("RGB").convert(kind.mode)
    options |= kind.options or {}
    if options.get("save_all"):
        options["append_images"] = [Image.new(image.mode, image.size)]
    file = io.BytesIO()
    image.save(file, kind.format, **options)
    return file.getvalue()


def as_pillow_sees(data: bytes) -> Image.Image:
    """Upright sRGB, over white."""
    image = ImageOps.exif_transpose(Image.open(io.BytesIO(data)))
    if image.mode == "RGB" and (profile := image.info.get("icc_profile")):
        image = convert_to_srgb(image, profile)
    if image.mode.startswith("I"):
        image = Image.fromarray((np.asarray(image) >> 8).astype(np.uint8))
    white = Image.new("RGBA", image.size, "white")
    return Image.alpha_composite(white, image.convert("RGBA")).convert("RGB")


def bmp(size: tuple[int, int], bits: int, coding: int, table: bytes, pixels: bytes) -> bytes:
    """For the kinds that Pillow cannot write. `table` is the palette or the masks."""
    start = 54 + len(table)
    file = struct.pack("<2sIII", b"BM", start + len(pixels), 0, start)
    return file + struct.pack("<IiiHHI20x", 40, *size, 1, bits, coding) + table + pixels


def convert_to_srgb(image: Image.Image, profile: bytes) -> Image.Image:
    srgb = ImageCms.createProfile("sRGB")
    intent, flags = ImageCms.Intent.RELATIVE_COLORIMETRIC, ImageCms.Flags.BLACKPOINTCOMPENSATION
    return ImageCms.profileToProfile(image, io.BytesIO(profile), srgb, intent, "RGB", flags=flags)


def load_photo(name: str = "mountain", size: tuple[int, int] = (256, 192)) -> Image.Image:
    return Image.open(Path(__file__).parent.parent / f"fixtures/photos/{name}.jpg").resize(size)


def encode(image: Image.Image, image_format: str, **options: object) -> bytes:
    file = io.BytesIO()
    image.save(file, image_format, **options)
    return file.getvalue()


def encode_tiff(samples: np.ndarray, **options: object) -> bytes:
    file = io.BytesIO()
    tifffile.imwrite(file, samples, **options)
    return file.getvalue()


def encode_jxl(source: bytes, *flags: str) -> bytes:
    """`source` is a PNG, JPEG, GIF or PPM file."""
    with tempfile.TemporaryDirectory() as directory:
        Path(directory, "source").write_bytes(source)
        command = ["cjxl", "source", "output.jxl", "--effort=3", *flags]
        subprocess.run(command, cwd=directory, capture_output=True, check=True)
        return Path(directory, "output.jxl").read_bytes()


def png_chunk(kind: bytes, data: bytes) -> bytes:
    return struct.pack(">I", len(data)) + kind + data + struct.pack(">I", zlib.crc32(kind + data))


def encode_16_bit_png(samples: np.ndarray, *chunks: bytes) -> bytes:
    """`samples` is RGB or RGBA."""
    height, width, channel_count = samples.shape
    header = struct.pack(">IIBB3x", width, height, 16, 2 if channel_count == 3 else 6)
    rows = b"".join(b"\0" + row.astype(">u2").tobytes() for row in samples)
    body = [png_chunk(b"IHDR", header), *chunks, png_chunk(b"IDAT", zlib.compress(rows, 1))]
    return b"".join([b"\x89PNG\r\n\x1a\n", *body, png_chunk(b"IEND", b"")])


def encode_dng(preview: Image.Image, orientation: int = 1, is_jpeg: bool = False) -> bytes:
    """As cameras lay it out: the preview first, and the sensor data in a SubIFD."""
    file = io.BytesIO()
    tags = [
        (271, "s", 0, "Canon"),
        (272, "s", 0, "Test"),
        (274, "H", 1, orientation),
        (50706, "B", 4, (1, 4, 0, 0)),
    ]
    with tifffile.TiffWriter(file) as writer:
        options = {"subfiletype": 1, "subifds": 1, "extratags": tags, "metadata": None}
        writer.write(np.asarray(preview), rowsperstrip=preview.height, **options)
        pattern = [(33421, "H", 2, (2, 2)), (33422, "B", 4, (0, 1, 1, 2))]
        sensor = np.zeros((2 * preview.height, 2 * preview.width), np.uint16)
        writer.write(sensor, photometric="cfa", extratags=pattern, metadata=None)
    if is_jpeg:
        offset = file.seek(0, io.SEEK_END)
        byte_count = file.write(encode(preview, "JPEG", quality=95))
        file.seek(0)
        page = tifffile.TiffFile(file).pages[0]
        for tag, value in ((259, 7), (262, 6), (273, offset), (279, byte_count)):
            page.tags[tag].overwrite(value)
    return file.getvalue()
