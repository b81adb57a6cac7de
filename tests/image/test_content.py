"""Borders, panoramas and blank frames."""

import numpy as np
import pytest
from image.decoding import assert_looks_like, decode
from image.samples import encode, encode_jxl, encode_tiff, load_photo
from PIL import Image, ImageDraw, ImageFilter, ImageOps

PHOTO = load_photo()
Color = str | tuple[int, int, int]


def add_border(image: Image.Image, margins: tuple[int, int, int, int], color: Color) -> Image.Image:
    return ImageOps.expand(image, margins, color)


def add_noise(image: Image.Image, deviation: float) -> Image.Image:
    noise = np.random.default_rng(0).normal(0, deviation, (image.height, image.width, 3))
    return Image.fromarray(np.clip(np.asarray(image) + noise, 0, 255).astype(np.uint8))


def find_content(image: Image.Image) -> tuple[int, ...]:
    return decode(encode(image, "JPEG", quality=85), 144).content_box


@pytest.mark.parametrize(
    "margins",
    [(0, 181, 0, 181), (100, 0, 100, 0), (25, 19, 25, 19), (0, 0, 106, 320), (0, 0, 0, 362)],
    ids=["letterbox", "pillarbox", "frame", "scanner-corner", "phone-screen-top"],
)
@pytest.mark.parametrize("color", ["black", "white", (200, 40, 160)])
def test_border_is_cropped(margins: tuple[int, int, int, int], color: Color) -> None:
    left, top = margins[:2]
    expected = (left, top, left + 256, top + 192)
    assert find_content(add_border(PHOTO, margins, color)) == pytest.approx(expected, abs=1)


def test_screenshot_with_toolbars_and_text() -> None:
    screen = add_border(add_border(PHOTO, (0, 140, 0, 140), "black"), (0, 41, 0, 41), (40, 40, 44))
    ImageDraw.Draw(screen).text((4, 2), "9:41" + " " * 50 + "5G 100%", "white")
    ImageDraw.Draw(screen).text((60, 440), "Share    Edit    Delete", "white")
    assert find_content(screen) == pytest.approx((0, 181, 256, 373), abs=1)


def test_skewed_print_on_noisy_scanner_bed() -> None:
    bed_color = (240, 240, 236)
    skewed = load_photo("forest").rotate(3, Image.Resampling.BILINEAR, True, fillcolor=bed_color)
    scan = add_noise(add_border(skewed, (30, 30, 200, 400), bed_color), 4)
    assert find_content(scan) == pytest.approx((40, 44, 286, 222), abs=6)


@pytest.mark.parametrize(
    "image_format", ["JPEG", "PNG", "WEBP", "HEIF", "GIF", "BMP", "TIFF", "JXL"]
)
def test_content_is_decoded_at_full_resolution(image_format: str) -> None:
    image = add_border(load_photo(size=(400, 300)), (64, 32, 536, 900), "white")
    if image_format == "TIFF":
        data = encode_tiff(np.asarray(image, np.uint16) * 257, tile=(128, 128))
    else:
        is_jxl = image_format == "JXL"
        data = encode_jxl(encode(image, "PNG")) if is_jxl else encode(image, image_format)
    decoded = decode(data, 144)
    assert decoded.content_box == pytest.approx((64, 32, 464, 332), abs=2)
    assert min(decoded.image.size) >= 144
    assert_looks_like(decoded, image, 7)


@pytest.mark.parametrize("orientation", range(2, 9))
def test_border_of_rotated_image(orientation: int) -> None:
    exif = Image.Exif()
    exif[0x112] = orientation
    mask = add_border(Image.new("L", PHOTO.size, 255), (10, 30, 400, 500), "black")
    mask.info["exif"] = exif.tobytes()
    data = encode(add_border(PHOTO, (10, 30, 400, 500), "black"), "PNG", exif=exif)
    assert decode(data, 144).content_box == ImageOps.exif_transpose(mask).getbbox()


def make_winter_scene() -> Image.Image:
    """A level tree line between an overcast sky and a snowfield of nearly the same color."""
    scene = add_border(load_photo("forest", (256, 40)), (0, 80, 0, 72), (228, 230, 234))
    scene.paste((235, 236, 240), (0, 120, 256, 192))
    return scene


@pytest.mark.parametrize(
    "image",
    [
        *(load_photo(name) for name in ("field", "forest", "mountain", "indoor")),
        add_border(PHOTO, (0, 120, 0, 0), "white"),
        add_border(PHOTO, (0, 120, 0, 0), "black"),
        add_border(PHOTO, (0, 0, 0, 120), "white"),
        add_border(PHOTO, (120, 0, 0, 0), "skyblue"),
        make_winter_scene(),
        add_border(PHOTO, (2, 2, 2, 2), "black"),
    ],
    ids=[
        "field",
        "forest",
        "mountain",
        "indoor",
        "sky",
        "night-sky",
        "snowfield",
        "sky-at-side",
        "winter",
        "thin-line",
    ],
)
def test_photo_is_not_cropped(image: Image.Image) -> None:
    assert find_content(image) == (0, 0, *image.size)


@pytest.mark.parametrize(
    ("size", "tile_count"), [((840, 360), 1), ((1080, 360), 3), ((2160, 360), 6), ((360, 2160), 1)]
)
def test_panorama_keeps_resolution_for_each_tile(size: tuple[int, int], tile_count: int) -> None:
    decoded = decode(encode(load_photo(size=size), "JPEG"), 144)
    assert decoded.tile_count == tile_count
    assert 144 * tile_count <= decoded.image.width < 288 * tile_count


def make_stamped_frame() -> Image.Image:
    frame = Image.new("RGB", (640, 480), (4, 4, 4))
    ImageDraw.Draw(frame).text((470, 425), "2019/07/14", "orange", font_size=26)
    return frame


ROWS = np.mgrid[0:1:240j, 0:1:320j][0]
BLANK_FRAMES = {
    "black": Image.new("RGB", (320, 240)),
    "date-stamp": make_stamped_frame(),
    "tiny": Image.new("RGB", (1, 1), "red"),
    "sensor-noise": add_noise(Image.new("RGB", (320, 240), (9, 8, 10)), 5),
    "white-noise": add_noise(Image.new("RGB", (1600, 1200), "gray"), 70),
    "gradient": Image.linear_gradient("L").rotate(90).convert("RGB"),
    "noisy-gradient": add_noise(Image.linear_gradient("L").convert("RGB"), 10),
    "radial-gradient": Image.radial_gradient("L").convert("RGB"),
    "color-stop": Image.fromarray((400 * np.abs(ROWS - 0.4)).astype(np.uint8)),
    "letterboxed-noise": add_border(
        add_noise(Image.new("RGB", (320, 240), "gray"), 40), (0, 90, 0, 90), "black"
    ),
}


@pytest.mark.parametrize("name", BLANK_FRAMES)
def test_blank_frame_is_detected(name: str) -> None:
    assert decode(encode(BLANK_FRAMES[name], "JPEG", quality=85), 144).is_blank


@pytest.mark.parametrize(
    "image",
    [
        load_photo("forest"),
        load_photo("field").point(lambda value: value // 10),
        PHOTO.point(lambda value: 200 + value // 8),
        PHOTO.filter(ImageFilter.GaussianBlur(5)),
        add_noise(PHOTO, 50),
    ],
    ids=["texture", "underexposed", "fog", "blurred", "noisy"],
)
def test_degraded_photo_is_not_blank(image: Image.Image) -> None:
    assert not decode(encode(image, "JPEG"), 144).is_blank
