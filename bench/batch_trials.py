"""Puts `semscene classify` through its trials, and fails if one misses its target."""

import argparse
import statistics
import subprocess
import sys
import tempfile
import time
from pathlib import Path

import batch_job
import callers
import h2load
import harness


def kills(photo: Path, folder: Path) -> bool:
    paths = batch_job.link_photos(folder / "photos", [photo], 100_000)
    batch_job.ride_out_kills(paths, folder / "results.csv")
    print("100,000 photos, a server killed and restarted, the client killed twice: each once")
    return True


def memory(photo: Path, folder: Path) -> bool:
    """One path in fifty is the photo. The rest are empty files, which a server answers quickly."""
    (folder / "empty").touch()
    paths = batch_job.link_photos(folder / "photos", [photo] + 49 * [folder / "empty"], 1_000_000)
    peaks = []
    with harness.Server() as server:
        for name, source, listed in (
            ("in one folder", folder / "photos", ""),
            ("on standard input, going on with that job", "-", "\n".join(paths)),
        ):
            # A child of this process would start out with this process's peak.
            command = ["time", "-f%M", harness.PROGRAM, "classify", source, "--server"]
            command += [server.address, "-o", folder / "results.csv"]
            done = subprocess.run(
                list(map(str, command)), input=listed, text=True, stderr=subprocess.PIPE
            )
            rows = (folder / "results.csv").read_bytes().count(b"\n") - 1
            if rows != len(paths):
                sys.exit(f"{rows} rows: {done.stderr}")
            peaks.append(int(done.stderr.split()[-1]) / 1024)
            print(f"1,000,000 paths {name}: {peaks[-1]:.0f} MB at the peak (target: under 200)")
    return max(peaks) < 200


def h2load_rate(server: harness.Server, photo: Path, count: int) -> float:
    with callers.answering(server, count):
        started = time.monotonic()
        h2load.classify(server, photo.read_bytes(), f"-n{count}", "-c4", "-m8")
        return count / (time.monotonic() - started)


def classify_rate(paths: list[str], output: Path, *flags: str) -> float:
    output.unlink(missing_ok=True)
    started = time.monotonic()
    job = batch_job.start(Path(paths[0]).parent, "-o", output, *flags)
    job.wait()
    seconds = time.monotonic() - started
    batch_job.check_exactly_once(job, output, paths)
    return len(paths) / seconds


def throughput(photo: Path, folder: Path) -> bool:
    """Whole runs are timed, start-up included."""
    remote, local = [], []
    with harness.Server() as server:
        count = round(8 * h2load_rate(server, photo, 1000))  # About 8 s of work.
        paths = batch_job.link_photos(folder / "photos", [photo], count)
        for _ in range(3):
            peak = h2load_rate(server, photo, len(paths))
            remote.append(classify_rate(paths, folder / "r.csv", "--server", server.address) / peak)
            local.append(classify_rate(paths, folder / "r.csv") / peak)
            print(f"h2load {peak:.0f}/s; classify {remote[-1]:.0%}; in process {local[-1]:.0%}")
    print(f"median share of h2load's rate: {statistics.median(remote):.0%} (target: 90% or more)")
    return statistics.median(remote) >= 0.9


def main() -> int:
    trials = {trial.__name__: trial for trial in (kills, memory, throughput)}
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("photo", type=Path, help="a small JPEG")
    parser.add_argument("--only", choices=trials)
    flags = parser.parse_args()
    met = True
    for name in [flags.only] if flags.only else trials:
        with tempfile.TemporaryDirectory() as folder:
            met = trials[name](flags.photo, Path(folder)) and met
    return 0 if met else 1


if __name__ == "__main__":
    sys.exit(main())
