"""Times whole commands on the public data, and on ten times as much."""

import tempfile
from pathlib import Path

import harness
from large_training import write_crops


def main() -> None:
    outdoor = harness.DATA / "outdoor"
    masks = ("--annotations", outdoor / "masks", "--vocabulary", outdoor / "vocabulary.csv")
    photo = min(outdoor.glob("test/*/*.jpg"))
    with tempfile.TemporaryDirectory() as scratch:
        work = Path(scratch)
        model, many = work / "m.semscene", work / "many"
        write_crops(outdoor / "train", many, 13_030)
        evaluate = ("evaluate", "--include-training-images")
        commands: dict[str, tuple[object, ...]] = {
            "classify, one photo": ("classify", photo),
            "classify, 1,303": ("classify", outdoor / "train"),
            "classify, 13,030": ("classify", many),
            "classify, 13,030, to a gallery": ("classify", many, "-o", work / "gallery.html"),
            "explain, to a page": ("explain", photo, "-o", work / "why.html"),
            "explain, to a PNG": ("explain", photo, "-o", work / "why.png"),
            "evaluate, 1,303, to a page": (*evaluate, outdoor / "train", "-o", work / "e.html"),
            "evaluate, 13,030, to a page": (*evaluate, many, "-o", work / "e.html"),
            "train, 1,303 with masks": ("train", outdoor / "train", *masks, "-o", model),
            "train, 13,030": ("train", many, "-o", model),
            "train, aerial": ("train", harness.DATA / "aerial/train", "-o", model),
            "train, aerial, accurate": (
                *("train", harness.DATA / "aerial/train", "--encoder", "accurate", "-o", model),
            ),
            "classify, 1,303, accurate": ("classify", outdoor / "train", "--model", model),
            "compare, 1,663": ("compare", outdoor / "train", outdoor / "test", *masks),
        }
        for name, command in commands.items():
            seconds, megabytes = harness.timed(*command)
            print(f"{name:32}{seconds:8.2f} s{megabytes:8.0f} MB", flush=True)


if __name__ == "__main__":
    main()
