"""Saves a large photo in each format at several sizes, and times our decoding, with its scaling
down, beside Pillow's. Pillow is allowed to scale a JPEG as it decodes."""

import argparse
import tempfile
import time
from pathlib import Path
from typing import Any

import harness
import pillow_heif
from PIL import Image

KINDS: dict[str, tuple[str, dict[str, Any]]] = {
    "JPEG": ("JPEG", {"quality": 90}),
    "progressive JPEG": ("JPEG", {"quality": 90, "progressive": True}),
    "PNG": ("PNG", {"compress_level": 3}),
    "WebP": ("WEBP", {"method": 2}),
    "TIFF, LZW": ("TIFF", {"compression": "tiff_lzw"}),
    "HEIC": ("HEIF", {"enc_params": {"preset": "ultrafast"}}),
    "AVIF": ("AVIF", {"speed": 10}),
    "GIF": ("GIF", {}),
    "BMP": ("BMP", {}),
}
SIZES = [(640, 480), (4000, 3000)]


def pillow_ms(file: Path) -> float:
    def once() -> float:
        started = time.process_time()
        with Image.open(file) as photo:
            photo.draft("RGB", (144, 144))
            photo.convert("RGB").resize((144, 144), reducing_gap=1)
        return 1000 * (time.process_time() - started)

    return min(once() for _ in range(3))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("photo", type=Path)
    source = Image.open(parser.parse_args().photo).convert("RGB")
    pillow_heif.register_heif_opener()
    print(f"{'':18}" + "".join(f"{f'{w} x {h}: KB':>20}    ours ms  Pillow ms" for w, h in SIZES))
    with tempfile.NamedTemporaryFile() as scratch:
        file = Path(scratch.name)
        for name, (kind, options) in KINDS.items():
            line = f"{name:18}"
            for size in SIZES:
                source.resize(size).save(file, kind, **options)
                ours = harness.stage_ms(file, "decode", seconds=0.3)[0]
                line += f"{file.stat().st_size / 1e3:20.0f}{ours:11.1f}{pillow_ms(file):11.1f}"
            print(line, flush=True)


if __name__ == "__main__":
    main()
