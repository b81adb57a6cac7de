"""How many photos keep their label after borders, stitching or an interrupted download."""

import argparse
import io
import json
import tempfile
from collections.abc import Callable
from pathlib import Path

import harness
import numpy as np
from PIL import Image, ImageDraw, ImageOps

Transform = Callable[[Image.Image], bytes]


def encode(image: Image.Image, image_format: str = "JPEG") -> bytes:
    file = io.BytesIO()
    image.save(file, image_format, quality=90)
    return file.getvalue()


def make_screenshot(photo: Image.Image, has_text: bool = False) -> Image.Image:
    screen = ImageOps.pad(photo.resize((1080, 810)), (1080, 2340), color="black")
    if has_text:
        draw = ImageDraw.Draw(screen)
        draw.text((40, 20), "9:41" + " " * 40 + "5G 100%", "white", font_size=48)
        draw.text((200, 2200), "Share     Edit     Delete", "white", font_size=56)
    return screen


def make_scan(photo: Image.Image, degrees: float = 0) -> Image.Image:
    bed_color = (246, 246, 243)
    bed = Image.new("RGB", (1240, 1754), bed_color)
    print_ = photo.resize((880, 660))
    bed.paste(
        print_.rotate(degrees, Image.Resampling.BILINEAR, True, fillcolor=bed_color), (16, 16)
    )
    noise = np.random.default_rng(0).normal(0, 3, (bed.height, bed.width, 1))
    return Image.fromarray(np.clip(np.asarray(bed) + noise, 0, 255).astype(np.uint8))


def make_panorama(photo: Image.Image, count: int, offset: int = 0) -> Image.Image:
    """The photo beside its mirror images, less `offset` columns at the left."""
    tiles = [ImageOps.mirror(photo) if index % 2 else photo for index in range(count)]
    return Image.fromarray(np.hstack([np.asarray(tile) for tile in tiles])[:, offset:])


def zero_tail(data: bytes) -> bytes:
    return data[: len(data) * 3 // 10].ljust(len(data), b"\0")


TRANSFORMS: dict[str, Transform] = {
    "Unchanged": encode,
    "Phone screenshot": lambda photo: encode(make_screenshot(photo)),
    "Phone screenshot with text": lambda photo: encode(make_screenshot(photo, True), "PNG"),
    "Bars left and right": lambda photo: encode(ImageOps.expand(photo, (100, 0), "black")),
    "White frame": lambda photo: encode(ImageOps.expand(photo, photo.width // 10, "white")),
    "Print on a scanner": lambda photo: encode(make_scan(photo)),
    "The same, 2 degrees askew": lambda photo: encode(make_scan(photo, 2)),
    "Panorama, 6:1": lambda photo: encode(make_panorama(photo, 6)),
    "Panorama, 3.6:1": lambda photo: encode(make_panorama(photo, 4, photo.width * 2 // 5)),
    "JPEG, last 70% zero": lambda photo: zero_tail(encode(photo)),
    "WebP, last 70% zero": lambda photo: zero_tail(encode(photo, "WEBP")),
}


def classify_transformed(paths: list[Path], transform: Transform) -> list[str | None]:
    """Each photo's label, or None for an error."""
    with tempfile.TemporaryDirectory() as directory:
        outputs = [Path(directory, str(index)) for index in range(len(paths))]
        for path, output in zip(paths, outputs, strict=True):
            output.write_bytes(transform(Image.open(path).convert("RGB")))
        lines = harness.run("classify", *outputs, "--format", "jsonl").stdout.splitlines()
    return [json.loads(line).get("label") for line in lines]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("directory", type=Path, help="holds a directory of photos for each class")
    parser.add_argument("--step", type=int, default=6, help="use every Nth photo")
    arguments = parser.parse_args()
    paths = sorted(arguments.directory.glob("*/*"))[:: arguments.step]
    print(f"| Of {len(paths)} photos | Correct | Wrong | Errors |\n|---|---|---|---|")
    for name, transform in TRANSFORMS.items():
        labels = classify_transformed(paths, transform)
        correct_count = sum(
            label == path.parent.name for label, path in zip(labels, paths, strict=True)
        )
        error_count = labels.count(None)
        wrong_count = len(paths) - correct_count - error_count
        print(f"| {name} | {correct_count} | {wrong_count} | {error_count} |", flush=True)


if __name__ == "__main__":
    main()
