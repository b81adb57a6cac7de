"""Makes, runs and checks jobs for `semscene classify`, for the benchmarks and the tests."""

import csv
import os
import shutil
import subprocess
import time
from collections.abc import Mapping, Sequence
from pathlib import Path

import harness


def link_photos(folder: Path, photos: Sequence[Path], count: int) -> list[str]:
    """Fills a new folder with `count` names for copies of `photos`, and returns their paths."""
    folder.mkdir(parents=True)
    paths = [f"{folder}/holiday_{number:07}_original.jpg" for number in range(count)]
    # A file may have only so many links.
    per_copy = 50_000 * len(photos)
    for number, path in enumerate(paths):
        copy = number - number % per_copy + number % len(photos)
        if copy == number:
            shutil.copyfile(photos[number % len(photos)], path)
        else:
            os.link(paths[copy], path)
    return paths


def read_rows(path: Path) -> list[dict[str, str]]:
    with path.open(newline="", encoding="utf-8", errors="surrogateescape") as file:
        return list(csv.DictReader(file))


def start(*args: object, env: Mapping[str, str] | None = None) -> subprocess.Popen[str]:
    """Starts `semscene classify` with these arguments."""
    return subprocess.Popen(
        [harness.PROGRAM, "classify", *map(str, args)],
        stdin=subprocess.PIPE,
        stderr=subprocess.PIPE,
        text=True,
        env={**os.environ, **(env or {})},
    )


def feed(job: subprocess.Popen[str], paths: Sequence[str]) -> None:
    """Adds to the list on a job's standard input."""
    print(*paths, sep="\n", file=job.stdin, flush=True)


def wait_for_rows(job: subprocess.Popen[str], output: Path, rows: float) -> None:
    """Returns once the running job has written that many rows."""
    while not output.exists() or output.read_bytes().count(b"\n") <= rows:
        if job.poll() is not None:
            raise RuntimeError(f"the job ended before row {rows}: {job.communicate()[1]}")
        time.sleep(0.01 + rows / 200_000)


def check_exactly_once(job: subprocess.Popen[str], output: Path, paths: Sequence[str]) -> str:
    """Waits for the job, raises unless each photo has one row with an answer, and gives its log."""
    log = job.communicate()[1]
    rows = read_rows(output)
    failed = sum(1 for row in rows if row["error"])
    if job.returncode != 0 or failed or sorted(row["path"] for row in rows) != sorted(paths):
        raise AssertionError(f"{len(rows)} rows for {len(paths)} photos, {failed} failed: {log}")
    return log


def ride_out_kills(paths: Sequence[str], output: Path) -> str:
    """On two servers, kills and restarts one, and kills the client twice."""
    with harness.Server("--workers", 1) as steady:
        with harness.Server("--workers", 1) as victim:
            servers = f"{victim.address},{steady.address}"
            args = (Path(paths[0]).parent, "--server", servers, "-o", output)
            job = start(*args)
            wait_for_rows(job, output, 0.1 * len(paths))
            victim.process.kill()
        wait_for_rows(job, output, 0.2 * len(paths))
        with harness.Server("--workers", 1, "--listen", victim.address):
            for share in (0.5, 0.7):
                wait_for_rows(job, output, share * len(paths))
                job.kill()
                job.communicate()
                job = start(*args)
            return check_exactly_once(job, output, paths)


def hosts_from(file: Path) -> dict[str, str]:
    """The environment in which a process takes names from `file`, laid out as /etc/hosts is."""
    return {"LD_PRELOAD": "libnss_wrapper.so", "NSS_WRAPPER_HOSTS": str(file)}
