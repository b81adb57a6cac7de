"""`semscene classify`: inputs, outputs, and resuming a job."""

import json
import os
import pty
import re
import resource
import shutil
import subprocess
from collections.abc import Callable
from pathlib import Path

import batch_job
import harness
import pytest

Classify = Callable[..., subprocess.CompletedProcess[str]]
NAMES = ["a,b.jpg", 'say "hi".jpg', "two\nlines.jpg", "海辺.jpg", "caf\udce9.jpg", "=1+1.jpg"]


@pytest.fixture
def classify(server: harness.Server, tmp_path: Path, monkeypatch: pytest.MonkeyPatch) -> Classify:
    """Runs in an empty folder."""
    monkeypatch.chdir(tmp_path)
    return lambda *args, **more: harness.run("classify", "--server", server.address, *args, **more)


def test_in_process_and_through_a_server_agree(classify: Classify, scenes: Path) -> None:
    local = harness.run("classify", scenes / "photos", "--format", "csv")
    assert local.returncode == 0
    assert local.stdout.count("\n") == 25
    assert local.stdout == classify(scenes / "photos", "--format", "csv").stdout


def test_failures_get_rows_a_count_and_status_1(classify: Classify, photo: Path) -> None:
    Path("text.jpg").write_text("not a photo")
    done = classify("text.jpg", photo, "missing.jpg", "-o", "r.csv")
    text, good, missing = batch_job.read_rows(Path("r.csv"))
    assert done.returncode == 1
    assert text["error"] and not good["error"] and "No such file" in missing["error"]
    counts = [line.split()[:2] for line in done.stderr.splitlines()]
    assert [good["label"], "1"] in counts and ["failed", "2"] in counts
    for percent, status in ((49, 1), (50, 0)):
        assert classify("text.jpg", photo, "--allow-failures", percent).returncode == status

    shutil.copy(photo, "text.jpg")
    shutil.copy(photo, "missing.jpg")
    assert classify("text.jpg", photo, "missing.jpg", "-o", "r.csv").returncode == 0
    assert [row["error"] for row in batch_job.read_rows(Path("r.csv"))] == ["", "", ""]


def test_awkward_names_survive_a_list_and_a_second_run(classify: Classify, photo: Path) -> None:
    for name in NAMES:
        shutil.copy(photo, name)
    for output in ("r.csv", "r.jsonl"):
        assert classify("-", "-o", output, stdin="\0".join(NAMES)).returncode == 0
        assert "0 photos" in classify(Path.cwd(), "-o", output).stderr
    assert [row["path"] for row in batch_job.read_rows(Path("r.csv"))] == [
        *NAMES[:-1],
        "./=1+1.jpg",
    ]
    rows = [json.loads(line) for line in Path("r.jsonl").read_text("utf-8").splitlines()]
    assert [os.fsdecode(bytes.fromhex(r.get("path_hex", ""))) or r["path"] for r in rows] == NAMES


def test_a_full_disk_leaves_whole_rows(classify: Classify, photo: Path) -> None:
    paths = batch_job.link_photos(Path("photos"), [photo], 600)
    full = subprocess.run(
        [*classify("--help").args[:-1], "photos", "-o", "r.csv"],
        preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_FSIZE, (40_000, 40_000)),
        capture_output=True,
        text=True,
    )
    assert full.returncode == 2 and re.search(r"r\.csv(\.job)?: cannot write it", full.stderr)
    assert Path("r.csv").read_text().endswith(",\n")
    assert classify("photos", "-o", "r.csv").returncode == 0
    assert [row["path"] for row in batch_job.read_rows(Path("r.csv"))] == paths


def test_relative_paths_are_not_taken_up_from_another_folder(
    classify: Classify, photo: Path
) -> None:
    batch_job.link_photos(Path("job/photos"), [photo], 2)
    os.chdir("job")
    classify("photos", "-o", "r.csv")
    os.chdir("..")
    assert "go on with the job from that folder" in classify("job", "-o", "job/r.csv").stderr
    os.chdir(Path("job").rename("moved"))
    assert "after 2 from earlier runs" in classify("photos", "-o", "r.csv").stderr


def test_shards_cover_a_folder_once_and_may_be_empty(classify: Classify, photo: Path) -> None:
    paths = batch_job.link_photos(Path("photos"), [photo], 3)
    rows = []
    for index in range(4):
        assert classify("photos", "--shard", f"{index}/4", "-o", f"{index}.csv").returncode == 0
        rows += batch_job.read_rows(Path(f"{index}.csv"))
    assert sorted(row["path"] for row in rows) == paths


@pytest.mark.parametrize("name", ["mine.csv", "mine.jsonl", "mine.html"])
def test_leaves_a_file_that_is_not_its_own(classify: Classify, photo: Path, name: str) -> None:
    Path(name).write_text("mine")
    assert classify(photo, "-o", name).returncode == 2
    assert {path.name: path.read_text() for path in Path().iterdir()} == {name: "mine"}


def test_no_photos_is_an_error_that_leaves_no_file(classify: Classify) -> None:
    done = classify(".", "-", "-o", "r.csv")
    assert done.returncode == 2 and "found no photos" in done.stderr
    assert not list(Path().iterdir())


def test_a_gallery_is_one_file_that_can_be_made_again(classify: Classify, scenes: Path) -> None:
    for scene in ("bay", "meadow"):
        assert classify(scenes / "photos" / scene, "-o", "g.html").returncode == 0
        assert f"{scene}_7.jpg" in Path("g.html").read_text()
        assert list(Path().iterdir()) == [Path("g.html")]


def test_a_slow_list_is_answered_as_it_comes_with_progress(photo: Path) -> None:
    screen, terminal = pty.openpty()
    command = [harness.PROGRAM, "classify", "-", "--format", "jsonl"]
    pipe = subprocess.PIPE
    with subprocess.Popen(command, stdin=pipe, stdout=pipe, stderr=terminal, bufsize=0) as job:
        job.stdin.write(f"{photo}\n".encode())
        assert json.loads(job.stdout.readline())["path"] == str(photo)
        assert b"classifying" in os.read(screen, 4096)
    assert job.returncode == 0


@pytest.mark.parametrize("output", ["r.csv", "r.jsonl"])
def test_replaced_photo_is_classified_again(classify: Classify, scenes: Path, output: str) -> None:
    shutil.copytree(scenes / "photos/bay", "photos")
    classify("photos", "-o", output)
    shutil.copy2(scenes / "photos/quarry/quarry_0.jpg", "photos/bay_3.jpg")
    process = classify("-", "-o", output, stdin="photos/bay_3.jpg")
    assert process.returncode == 0 and "1 photo in" in process.stderr
    classify("photos", "-o", f"expected-{output}")
    assert Path(output).read_text() == Path(f"expected-{output}").read_text()


def test_gallery_resumes_with_replaced_photo(classify: Classify, scenes: Path) -> None:
    shutil.copytree(scenes / "photos/bay", "photos")
    classify("photos", "--format", "csv", "-o", "g.html.partial")
    Path("photos/bay_3.jpg").write_text("not a photo")
    assert "after 7 from earlier runs; 1 failed" in classify("photos", "-o", "g.html").stderr
    assert Path("g.html").read_text().count("bay_3.jpg") == 1


def test_edited_row_is_kept_and_reported_if_its_photo_changes(
    classify: Classify, scenes: Path
) -> None:
    shutil.copytree(scenes / "photos/bay", "photos")
    classify("photos", "-o", "r.csv")
    edited = re.sub(r"(bay_3.jpg),[^,]*(.*)", r"\1,harbor\2checked", Path("r.csv").read_text())
    Path("r.csv").write_text(edited)
    process = classify("photos", "-o", "r.csv")
    assert process.returncode == 0 and "harbor" in process.stderr

    Path("photos/bay_3.jpg").write_text("not a photo")
    Path("photos/bay_4.jpg").unlink()
    process = classify("photos", "-o", "r.csv")
    assert process.returncode == 1
    assert "bay_3.jpg: the photo has changed, but its row was edited" in process.stderr
    assert "1 file that no longer exists" in process.stderr
    assert Path("r.csv").read_text() == edited


def test_copied_job_keeps_its_rows(classify: Classify, scenes: Path) -> None:
    shutil.copytree(scenes / "photos/bay", "job/photos")
    os.chdir("job")
    classify("photos", "-o", "r.csv")
    os.chdir(shutil.copytree(".", "../copy"))
    assert "0 photos in" in classify("photos", "-o", "r.csv").stderr
    assert Path("r.csv").read_text() == Path("../job/r.csv").read_text()


def test_empty_list_succeeds_for_existing_job(classify: Classify, photo: Path) -> None:
    classify(photo, "-o", "r.csv")
    before = Path("r.csv").read_text()
    assert classify("-", "-o", "r.csv").returncode == 0
    assert Path("r.csv").read_text() == before


def test_unmounted_input_leaves_results_untouched(classify: Classify, photo: Path) -> None:
    batch_job.link_photos(Path("mount"), [photo], 1)
    Path("mount/empty.jpg").touch()
    classify("mount", "-o", "r.csv")
    before = Path("r.csv").read_text()
    for path in Path("mount").iterdir():
        path.unlink()
    assert classify("mount", "-o", "r.csv").returncode == 2
    assert Path("r.csv").read_text() == before


def test_shards_of_a_list_spread_one_name_and_agree_with_later_runs(
    classify: Classify, photo: Path
) -> None:
    paths = [f"{Path.cwd()}/photos/{number}/image.jpg" for number in range(10, 50)]
    for path in paths:
        Path(path).parent.mkdir(parents=True)
        shutil.copy(photo, path)
    all_paths = []
    for index in range(2):
        flags = ("--shard", f"{index}/2", "-o", f"{index}.csv")
        assert classify("-", *flags, stdin="\n".join(paths)).returncode == 0
        assert "0 photos in" in classify("-", *flags, stdin=paths[7]).stderr
        assert "0 photos in" in classify("photos", *flags).stderr
        rows = batch_job.read_rows(Path(f"{index}.csv"))
        assert len(rows) >= 10
        all_paths += [row["path"] for row in rows]
    assert sorted(all_paths) == paths


def test_summary_counts_skipped_files_by_extension(classify: Classify, photo: Path) -> None:
    for name in ("a.MOV", "b.mov", "c.jpg_large", "d"):
        shutil.copy(photo, name)
    expected = "skipped 4 files without an image extension (.mov 2, no extension 1, .jpg_large 1)"
    assert f"found no photos in .; {expected}" in classify(".").stderr
    shutil.copy(photo, "e.jpg")
    assert expected in classify(".").stderr
    for _ in range(2):
        assert expected in classify(".", "-o", "r.csv").stderr


@pytest.mark.parametrize("redirection", ["2>&-", "2>/dev/full", "<&- >&- 2>&-", ""])
def test_failed_write_to_standard_error_is_not_fatal(
    classify: Classify, photo: Path, redirection: str
) -> None:
    command = [*classify("--help").args[:-1], "missing.jpg", photo, "-o", "r.csv"]
    read_end, broken_pipe = os.pipe()
    os.close(read_end)
    process = subprocess.run(["sh", "-c", f'"$@" {redirection}', "-", *command], stderr=broken_pipe)
    os.close(broken_pipe)
    assert process.returncode == 1
    rows = batch_job.read_rows(Path("r.csv"))
    assert [row["path"] for row in rows] == ["missing.jpg", str(photo)]


def test_closed_standard_output_is_an_error(classify: Classify, photo: Path) -> None:
    command = [*classify("--help").args[:-1], photo]
    process = subprocess.run(["sh", "-c", '"$@" >&-', "-", *command], capture_output=True)
    assert process.returncode == 2 and b"standard output: cannot write it" in process.stderr


def test_file_size_limit_is_an_error_that_leaves_no_file(scenes: Path, tmp_path: Path) -> None:
    process = subprocess.run(
        [harness.PROGRAM, "train", scenes / "photos", "--encoder", "classic", "-o", "m.semscene"],
        preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_FSIZE, (1000, 1000)),
        cwd=tmp_path,
        capture_output=True,
    )
    assert process.returncode == 2 and b"File too large" in process.stderr
    assert not list(tmp_path.iterdir())


def test_usage_errors_name_the_argument() -> None:
    process = harness.run("search", "kitchen", "library")
    assert process.returncode == 2
    assert 'unknown subcommand "search"; expected one of: classify, ' in process.stderr
    assert "unexpected arguments: b c;" in harness.run("inspect", "a", "b", "c").stderr
