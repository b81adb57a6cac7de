"""Trains on many random crops, and compares the model's speed and accuracy with two others':
the built-in model, and the same model with exact SVMs that scan every support image.

usage: large_training.py WORK [--photos 50000]
"""

import argparse
import json
import random
import subprocess
from pathlib import Path

import harness
from harness import timed
from PIL import Image


def write_crops(source: Path, target: Path, count: int) -> None:
    """Each has 50% to 100% of a photo's width and height, and half are mirrored."""
    if target.exists():
        return
    chance = random.Random(0)
    photos = sorted(source.glob("*/*.jpg"))
    for first, path in enumerate(photos):
        (target / path.parent.name).mkdir(parents=True, exist_ok=True)
        photo = Image.open(path).convert("RGB")
        for number in range(first, count, len(photos)):
            width, height = (int(side * chance.uniform(0.5, 1)) for side in photo.size)
            left = chance.randint(0, photo.width - width)
            top = chance.randint(0, photo.height - height)
            crop = photo.crop((left, top, left + width, top + height))
            if chance.random() < 0.5:
                crop = crop.transpose(Image.Transpose.FLIP_LEFT_RIGHT)
            crop.save(target / path.parent.name / f"{number}.jpg", quality=90)


def cpu_per_photo(model: Path, photos: Path) -> float:
    """In a server under load, less what loading the model takes."""
    with harness.Server("--model", model) as server:
        before = server.cpu_seconds()
        timed("classify", photos, "--server", server.address)
        used = server.cpu_seconds() - before
    return used / len(list(photos.glob("*/*.jpg")))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("work", type=Path)
    parser.add_argument("--photos", type=int, default=50_000)
    args = parser.parse_args()
    training, held_out = args.work / f"train-{args.photos}", args.work / "test"
    write_crops(harness.DATA / "outdoor/train", training, args.photos)
    write_crops(harness.DATA / "outdoor/test", held_out, 10_000)

    budgeted, exact = args.work / "budgeted.semscene", args.work / "exact.semscene"
    seconds, megabytes = timed("train", training, "-o", budgeted)
    print(f"trained on {args.photos} in {seconds:.0f} s and {megabytes / 1024:.2f} GB")
    subprocess.run([harness.BUILD / "bin/semscene-full-scan", budgeted, exact], check=True)

    for model in (budgeted, exact):
        costs = [
            cpu_per_photo(model, held_out) / cpu_per_photo(harness.OUTDOOR_MODEL, held_out)
            for _ in range(3)
        ]
        timed("evaluate", held_out, "--model", model, "-o", args.work / "report.json")
        report = json.loads((args.work / "report.json").read_text())
        print(
            f"{model.stem}: {report['mean_class_accuracy']:.2%} right,"
            f" {report['none_share']:.2%} (none),"
            f" {sorted(costs)[1]:.2f} x the built-in model's CPU"
        )


if __name__ == "__main__":
    main()
