"""Small valid inputs for each fuzz target. Usage: seeds.py TARGET FOLDER"""

import base64
import io
import json
import struct
import subprocess
import sys
from collections.abc import Callable
from pathlib import Path

import harness
import numpy as np
from image.samples import KINDS, bmp, encode, encode_dng, encode_jxl, encode_tiff, load_photo, saved
from PIL import Image, ImageCms, ImageOps

MODEL = r"""
classes: ["a", "b"] encoder { kind: CLASSIC side: 64 }
vocabulary { concepts: ["sky", "sea"] labels { name: "sky" mask_value: 1 } }
standardisation { mean: [0, 0] scale: [1, 1] }
kernel { visual_weight: 0.5 concept_weight: 0.25 relation_weight: 0.25 sigma_squared: 1 }
images { visual { values: "\001\177" scale: 0.01 } embedding { values: "\005" scale: 0.2 }
         concepts: [0.5, 0.5] relations: 1 map_rows: 2 map_cols: 1 map_cells: "\000\001" }
images { visual { values: "\177\001" scale: 0.01 } embedding { values: "\005" scale: 0.2 }
         concepts: [1, 0] class_id: 1 }
svms { support: [0, 1] coefficients: [1, -1] } svms { support: [0, 1] coefficients: [-1, 1] }
temperature: 1 familiar_cosine: 0.5 landmarks: [0]
"""

XML = """<annotation><filename>a.jpg</filename><folder>x</folder>
<imagesize><nrows>30</nrows><ncols>40</ncols></imagesize>
<object><name>sky</name><deleted>0</deleted><polygon><pt><x>1</x><y>2</y></pt>
<pt><x>30.5</x><y>2</y></pt><pt><x>9</x><y>25</y></pt></polygon></object>
<object><name>car</name><bndbox><xmin>1</xmin><ymin>2</ymin><xmax>9</xmax><ymax>8</ymax></bndbox>
</object><object><name>sea</name><segm><mask>m.png</mask></segm></object></annotation>"""


def images(*formats: str) -> list[bytes]:
    exif = Image.Exif()
    exif[0x112] = 6
    names = [name for name, kind in KINDS.items() if kind.format in formats]
    sizes = {"heic-tiled": (140, 64)}
    return [saved(name, sizes.get(name, (24, 17)), exif=exif.tobytes()) for name in names]


def make_content_seeds() -> list[bytes]:
    """Borders, later frames, profiles, XMP, and TIFF samples that are not 8-bit RGB."""
    photo = load_photo(size=(32, 24))
    framed = ImageOps.expand(photo, (8, 20), "white")
    profile = ImageCms.ImageCmsProfile(ImageCms.createProfile("sRGB")).tobytes()
    metadata = {"icc_profile": profile, "xmp": b"<a tiff:Orientation='6'/>"}
    frames = {"save_all": True, "append_images": [framed]}
    samples = np.asarray(photo.convert("RGBA"))
    return [
        *(encode(framed, name, **metadata) for name in ("JPEG", "PNG", "WEBP", "BMP")),
        *(encode(Image.new("RGB", framed.size), name, **frames) for name in ("GIF", "PNG", "WEBP")),
        encode_tiff(samples.astype(np.float32), photometric="rgb", tile=(16, 16)),
        encode_tiff(samples.T.astype(np.uint16), photometric="minisblack", planarconfig="separate"),
    ]


def masks() -> list[bytes]:
    ids = Image.frombytes("L", (4, 3), bytes(range(12)))
    files = {mode: io.BytesIO() for mode in ("1", "L", "LA", "I;16", "P", "RGB", "RGBA")}
    for mode, file in files.items():
        ids.convert(mode).save(file, "PNG")
    return [file.getvalue() for file in files.values()]


def annotations() -> list[bytes]:
    png = base64.b64encode(saved("png-1-bit", (8, 6))).decode()
    kinds = ["rectangle", "circle", "line", "linestrip", "point", "mask"]
    shapes = [{"label": k, "shape_type": k, "points": [[1, 2], [7.5, 5]]} for k in kinds]
    shapes[-1]["mask"] = png
    shapes.append({"label": "sky", "points": [[0, 0], [8, 1], [4, 6]]})
    runs = [{"size": [6, 8], "counts": counts} for counts in ([5, 20, 23], "5d0g0")]
    coco = {
        "images": [{"id": 1, "file_name": "a.jpg", "width": 8, "height": 6}],
        "categories": [{"id": 2, "name": "sky"}],
        "annotations": [
            {"image_id": 1, "category_id": 2, "segmentation": part, "bbox": [1, 1, 3, 2]}
            for part in ([[0, 0, 8, 1, 4, 6]], [], *runs)
        ],
    }
    labelme = {"shapes": shapes, "imagePath": "..\\a.jpg", "imageData": png}
    return [json.dumps(file).encode() for file in (labelme, coco)]


def tables() -> list[bytes]:
    return [
        b'id,label,concept,colour\r\n1,sky,sky,#80c0ff\r\n2,"sea, open",water,1 2 3\r\n0,none,,',
        f"Path;Label\n{Path(__file__).resolve()};Côte\nb\\c.jpg;forest\n".encode(),
    ]


def safetensors() -> list[bytes]:
    tensor = {"dtype": "F32", "shape": [2, 3], "data_offsets": [0, 24]}
    header = json.dumps({"__metadata__": {"format": "pt"}, "weight": tensor}).encode()
    return [struct.pack("<Q", len(header)) + header + bytes(range(24))]


def model() -> list[bytes]:
    """The target fills in the length and the checksum."""
    command = ["protoc", "--encode=semscene.v1.Model", "semscene/v1/model.proto"]
    body = subprocess.check_output(command, input=MODEL.encode(), cwd=harness.ROOT / "proto")
    return [b"SEMSCENE" + struct.pack("<I36x", 1) + body]


SEEDS: dict[str, Callable[[], list[bytes]]] = {
    "jpeg": lambda: images("JPEG"),
    "heif": lambda: images("HEIF", "AVIF"),
    "jxl": lambda: [
        encode_jxl(saved(name, (24, 17))) for name in ("png", "png-grey-alpha", "jpeg")
    ],
    "raw": lambda: [encode_dng(load_photo(size=(32, 24)), 6, is_jpeg) for is_jpeg in (False, True)],
    "image": lambda: [
        *make_content_seeds(),
        *images("PNG", "WEBP", "TIFF", "GIF", "BMP", "PPM"),
        bmp((4, 3), 4, 2, bytes(64), b"\3\x12\0\2\0\1\0\0\0\3\x32\x10\0\1"),
    ],
    "mask": masks,
    "json": annotations,
    "xml": lambda: [XML.encode()],
    "csv": tables,
    "safetensors": safetensors,
    "model": model,
}


def write_seeds(target: str, folder: Path) -> list[Path]:
    folder.mkdir(parents=True, exist_ok=True)
    seeds = {folder / f"seed-{i}": data for i, data in enumerate(SEEDS[target]())}
    for path, data in seeds.items():
        path.write_bytes(data)
    return list(seeds)


if __name__ == "__main__":
    write_seeds(sys.argv[1], Path(sys.argv[2]))
