"""`semscene train` and `inspect`, on generated photos."""

import json
import re
import shutil
import subprocess
from pathlib import Path

import harness
import pytest
from conftest import write_scenes
from PIL import Image

ONNX = harness.ROOT / "tests/core/onnx"


def train(output: Path, *args: object) -> Path:
    done = harness.run("train", *args, "-o", output)
    assert done.returncode == 0, done.stderr
    return output


def annotated(scenes: Path) -> list[object]:
    return ["--annotations", scenes / "masks", "--vocabulary", scenes / "vocabulary.csv"]


def labels(model: Path, folder: Path) -> dict[str, set[str]]:
    """The labels that each class's photos get."""
    found: dict[str, set[str]] = {}
    done = harness.run("classify", folder, "--model", model, "--format", "jsonl")
    for row in map(json.loads, done.stdout.splitlines()):
        found.setdefault(Path(row["path"]).parent.name, set()).add(row["label"])
    return found


def all_right(*names: str) -> dict[str, set[str]]:
    return {name: {name} for name in names}


@pytest.fixture(scope="module")
def unseen(tmp_path_factory: pytest.TempPathFactory) -> Path:
    return write_scenes(tmp_path_factory.mktemp("unseen"), 3, 3, first_seed=100)


@pytest.fixture(scope="module")
def model(scenes: Path, tmp_path_factory: pytest.TempPathFactory) -> Path:
    output = tmp_path_factory.mktemp("model") / "mine.semscene"
    return train(output, scenes / "photos", *annotated(scenes))


def test_learns_classes_and_concepts(model: Path, unseen: Path, tmp_path: Path) -> None:
    assert labels(model, unseen / "photos") == all_right("bay", "meadow", "quarry")
    report = tmp_path / "report.json"
    masks = ["--annotations", unseen / "masks"]
    harness.run("evaluate", unseen / "photos", "--model", model, *masks, "-o", report)
    assert json.loads(report.read_text())["pixel_accuracy"] > 0.9
    assert "sky, water, grass, rock" in harness.run("inspect", model).stdout


def test_an_unlike_photo_is_none_of_these(model: Path, tmp_path: Path) -> None:
    Image.effect_mandelbrot((200, 200), (-2, -1.5, 1, 1.5), 50).save(tmp_path / "odd.png")
    assert labels(model, tmp_path) == {tmp_path.name: {"(none)"}}


def test_the_same_photos_and_seed_give_the_same_file(tmp_path: Path) -> None:
    scenes = write_scenes(tmp_path / "first", 2, 65)  # Enough to measure int8 ranges on.
    moved = shutil.copytree(scenes, tmp_path / "second")
    one = train(tmp_path / "1", scenes / "photos", *annotated(scenes), "--workers", 1)
    three = train(tmp_path / "3", moved / "photos", *annotated(moved), "--workers", 3)
    assert one.read_bytes() == three.read_bytes()
    assert str(tmp_path).encode() not in one.read_bytes()


@pytest.mark.parametrize("encoder", ["fast", "accurate", "classic", "maps.onnx"])
def test_each_encoder_trains_without_masks(
    encoder: str, scenes: Path, unseen: Path, tmp_path: Path
) -> None:
    chosen = ONNX / encoder if encoder.endswith(".onnx") else encoder
    model = train(tmp_path / "m.semscene", scenes / "photos", "--encoder", chosen)
    assert labels(model, unseen / "photos") == all_right("bay", "meadow", "quarry")


def test_a_network_with_no_map_has_no_concepts(scenes: Path, tmp_path: Path) -> None:
    flags = [scenes / "photos", "--encoder", ONNX / "vector.onnx", "--side", 64]
    shown = harness.run("inspect", train(tmp_path / "m.semscene", *flags)).stdout
    assert "onnx, 64 pixels a side" in shown and "V 1, C 0, S 0" in shown
    refused = harness.run("train", *flags, *annotated(scenes), "-o", tmp_path / "m.semscene")
    assert "annotations need a network that gives a map" in refused.stderr


def test_classic_with_masks_is_the_papers_method(scenes: Path, tmp_path: Path) -> None:
    flags = [scenes / "photos", *annotated(scenes), "--encoder", "classic", "--objects", "masks"]
    shown = harness.run("inspect", train(tmp_path / "a", *flags)).stdout
    assert "V 0.333, C 0.333, S 0.333" in shown
    assert "from their masks" in shown
    other = train(tmp_path / "b", *flags, "--kernel-weights", "2,1,1", "--unweighted-concepts")
    shown = harness.run("inspect", other).stdout
    assert "V 0.5, C 0.25, S 0.25" in shown
    assert "by presence" in shown

    bare = harness.run("classify", scenes / "photos/bay/bay_0.jpg", "--model", other)
    assert bare.returncode == 1 and "needs a mask" in bare.stdout + bare.stderr
    photos = shutil.copytree(scenes / "photos", tmp_path / "photos")
    shutil.copy(photos / "bay/bay_0.jpg", photos / "bay/unmasked.jpg")
    assert "give --annotations" in harness.run("evaluate", photos, "--model", other).stderr
    report = tmp_path / "report.json"
    flags = ["--model", other, "--include-training-images", *annotated(scenes)]
    done = harness.run("evaluate", photos, *flags, "-o", report)
    assert "unmasked.jpg: it has no annotation" in done.stderr
    assert json.loads(report.read_text())["mean_class_accuracy"] == 1


def test_a_class_is_the_same_however_its_accents_are_stored(scenes: Path, tmp_path: Path) -> None:
    photos = shutil.copytree(scenes / "photos", tmp_path / "photos")
    from_a_mac = (photos / "bay").rename(photos / "co\u0302te")
    model = train(tmp_path / "m.semscene", photos)
    assert labels(model, from_a_mac) == {from_a_mac.name: {"c\u00f4te"}}
    from_a_mac.rename(photos / "C\u00f4te")
    done = harness.run("evaluate", photos, "--model", model, "--include-training-images")
    assert "Mean class accuracy  100.0%" in done.stdout


def test_from_adds_a_class_without_the_old_photos(model: Path, tmp_path: Path) -> None:
    more = write_scenes(tmp_path / "more", 4, 9) / "photos"
    for name in ("meadow", "quarry"):
        shutil.rmtree(more / name)
    (more / "bay").rename(more / "Bay")
    done = harness.run("train", more, "--from", model, "-o", tmp_path / "grown.semscene")
    assert "8 of the photos were in the model already" in done.stderr
    rows = [line.split()[:2] for line in done.stdout.splitlines()[3:7]]
    assert rows == [["bay", "9"], ["meadow", "8"], ["quarry", "8"], ["turf", "9"]]
    unseen = write_scenes(tmp_path / "unseen", 4, 2, first_seed=100) / "photos"
    assert labels(tmp_path / "grown.semscene", unseen) == all_right(*(row[0] for row in rows))


def parse_class_sizes(output: str) -> dict[str, int]:
    return {name: int(size) for name, size in re.findall(r"^(\w+) +(\d+) ", output, re.MULTILINE)}


def test_from_relabels_a_moved_photo(scenes: Path, tmp_path: Path) -> None:
    photos = shutil.copytree(scenes / "photos", tmp_path / "photos")
    misfiled = (photos / "meadow/meadow_0.jpg").rename(photos / "bay/meadow_0.jpg")
    original = train(tmp_path / "original.semscene", photos)
    (tmp_path / "fix/meadow").mkdir(parents=True)
    shutil.copy(misfiled, tmp_path / "fix/meadow")
    done = harness.run("train", tmp_path / "fix", "--from", original, "-o", tmp_path / "m.semscene")
    assert 'relabeled 1 of the model\'s photos from "bay" to "meadow"' in done.stderr
    assert "another class" not in done.stderr
    assert parse_class_sizes(done.stdout) == {"bay": 8, "meadow": 8, "quarry": 8}


def test_from_removes_a_class_that_relabeling_empties(
    model: Path, scenes: Path, unseen: Path, tmp_path: Path
) -> None:
    shutil.copytree(scenes / "photos/bay", tmp_path / "fix/sea")
    done = harness.run("train", tmp_path / "fix", "--from", model, "-o", tmp_path / "m.semscene")
    assert 'removed the class "bay"' in done.stderr
    assert parse_class_sizes(done.stdout) == {"meadow": 8, "quarry": 8, "sea": 8}
    expected = all_right("meadow", "quarry") | {"bay": {"sea"}}
    assert labels(tmp_path / "m.semscene", unseen / "photos") == expected


@pytest.mark.parametrize("command", [["train", "--encoder=classic"], ["compare", "--per-class=2"]])
def test_class_of_missing_files_names_a_path(
    command: list[str], scenes: Path, tmp_path: Path
) -> None:
    rows = [f"{path},first\nmoved/{path.name},second\n" for path in scenes.glob("photos/bay/*")]
    (tmp_path / "labels.csv").write_text("".join(rows))
    done = harness.run(*command, tmp_path / "labels.csv", "-o", tmp_path / "output.json")
    assert done.returncode == 2
    assert re.search(r"8 of its files .*/moved/bay_0.jpg: .*No such file", done.stderr)


@pytest.mark.parametrize("command", ["train", "evaluate", "compare"])
def test_commands_reject_split_directories(command: str, scenes: Path, tmp_path: Path) -> None:
    for split in ("seg_train", "seg_test"):
        shutil.copytree(scenes / "photos", tmp_path / "intel" / split / split)
    done = harness.run(command, tmp_path / "intel", "-o", tmp_path / "output.json")
    assert done.returncode == 2 and f"{tmp_path}/intel/seg_train/seg_train" in done.stderr


def test_class_depth_selects_inner_directories(scenes: Path, tmp_path: Path) -> None:
    for directory in (scenes / "photos").iterdir():
        shutil.copytree(directory, tmp_path / "photos" / directory.name[0] / directory.name)
    done = harness.run("train", tmp_path / "photos", "--class-depth=2", "-o", tmp_path / "m")
    assert parse_class_sizes(done.stdout) == {"bay": 8, "meadow": 8, "quarry": 8}


def test_reports_copies_and_unreadable_photos(scenes: Path, tmp_path: Path) -> None:
    photos = shutil.copytree(scenes / "photos", tmp_path / "photos")
    shutil.copy(photos / "bay/bay_1.jpg", photos / "meadow/misfiled.jpg")
    Image.open(photos / "quarry/quarry_2.jpg").resize((200, 200)).save(photos / "quarry/larger.png")
    (photos / "bay/cut.jpg").write_bytes((photos / "bay/bay_3.jpg").read_bytes()[:1500])
    for ignored in ("notes.txt", "._bay_0.jpg"):
        (photos / "bay" / ignored).write_text("not a photo")
    done = harness.run("train", photos, "-o", tmp_path / "m.semscene")
    assert done.returncode == 1
    assert "misfiled.jpg is a duplicate of bay/bay_1.jpg, which is in another class" in done.stderr
    assert "quarry/quarry_2.jpg looks the same as quarry/larger.png" in done.stderr
    errors = [line for line in done.stderr.splitlines() if line.startswith("error")]
    assert len(errors) == 1 and "cut.jpg" in errors[0] and "cut short" in errors[0]
    assert "cross-validated accuracy" in done.stdout


@pytest.mark.parametrize("encoder", ["fast", "classic"])
def test_finds_smaller_copies_of_real_photos(data: Path, tmp_path: Path, encoder: str) -> None:
    for scene in ("coast", "forest"):
        (tmp_path / scene).mkdir()
        for path in sorted(data.glob(f"outdoor/train/{scene}/*"))[:10]:
            shutil.copy(path, tmp_path / scene)
            small = tmp_path / scene / f"small_{path.name}"
            Image.open(path).resize((150, 150)).save(small, quality=70)
    done = harness.run("train", tmp_path, "--encoder", encoder, "-o", tmp_path / "m.semscene")
    pairs = re.findall(r"/small_(\S+) looks the same as \w+/(\S+)", done.stderr)
    assert len(pairs) == 20 and all(copy == first for copy, first in pairs)


def test_from_keeps_the_bound_on_support_images(tmp_path: Path) -> None:
    photos = write_scenes(tmp_path / "old", 3, 40) / "photos"
    bounded = train(tmp_path / "a", photos, "--max-support", 64)
    more = write_scenes(tmp_path / "new", 4, 60, first_seed=100) / "photos"
    for flags, within in ((), True), (("--max-support", 1000), False):
        shown = harness.run(
            "inspect", train(tmp_path / "b", more, "--from", bounded, *flags)
        ).stdout
        assert (int(re.search(r"(\d+) of the 360", shown)[1]) <= 64) == within


def test_refusals_say_what_to_do(scenes: Path, model: Path, tmp_path: Path) -> None:
    def refusal(*args: object) -> str:
        done = harness.run("train", *args, "-o", tmp_path / "m.semscene")
        assert done.returncode == 2 and not (tmp_path / "m.semscene").exists()
        return done.stderr

    shutil.copytree(scenes / "photos/bay", tmp_path / "photos/bay")
    assert "two or more classes" in refusal(tmp_path / "photos")
    (tmp_path / "photos/lone").mkdir()
    shutil.copy(scenes / "photos/meadow/meadow_0.jpg", tmp_path / "photos/lone")
    assert "fewer than 3 different photos that can be read; it has lone/meadow_0.jpg" in refusal(
        tmp_path / "photos"
    )
    assert "no flag --encodr" in refusal(scenes / "photos", "--encodr=fast")
    flags = ("--encoder", "classic", "--kernel-weights", "0,1,0")
    assert "finds no objects" in refusal(scenes / "photos", *flags)
    assert "fast, accurate, classic" in refusal(scenes / "photos", "--encoder", "best")
    assert "excludes" in refusal(scenes / "photos", "--from", model, "--encoder", "classic")


def test_svm_predict_repeats_our_decisions(model: Path, tmp_path: Path) -> None:
    assert harness.run("inspect", model, "--export-libsvm", tmp_path).returncode == 0
    rows = [line.split("\t") for line in (tmp_path / "images.tsv").read_text().splitlines()[1:]]
    for number in (1, 2, 3):
        command = ["svm-predict", "kernel.txt", f"{number}.model", "decisions"]
        subprocess.run(command, cwd=tmp_path, check=True, capture_output=True)
        theirs = [int(word) for word in (tmp_path / "decisions").read_text().split()]
        assert theirs == [number if float(row[1 + number]) > 0 else -1 for row in rows]
        assert theirs.count(number) == 8


def test_compare_runs_every_method(scenes: Path, tmp_path: Path) -> None:
    report = tmp_path / "comparison.json"
    flags = [scenes / "photos", *annotated(scenes), "--splits", 2, "-o", report]
    assert "leaves none for testing" in harness.run("compare", *flags).stderr
    done = harness.run("compare", *flags, "--per-class", 6)
    comparison = json.loads(report.read_text())
    assert (len(comparison["methods"]), len(comparison["parts"])) == (7, 6)
    assert [row["per_class"] for row in comparison["few_photos"]] == [5, 5, 5]
    for method in comparison["methods"]:
        assert method["mean"] > 0.9 and method["name"] in done.stdout
