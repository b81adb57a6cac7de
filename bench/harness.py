"""Starts and watches semscene processes, for the benchmarks and the tests."""

import json
import os
import re
import signal
import subprocess
import tempfile
import time
from collections.abc import Callable, Mapping
from pathlib import Path
from typing import Self

ROOT = Path(__file__).resolve().parent.parent
BUILD = Path(os.environ.get("SEMSCENE_BUILD", ROOT / "build/release"))
PROGRAM = BUILD / "semscene"
OUTDOOR_MODEL = BUILD / "share/semscene/outdoor.semscene"
DATA = Path(os.environ.get("SEMSCENE_DATA", ROOT.parent / "shared/data"))


def run(*args: object, stdin: str | None = None) -> subprocess.CompletedProcess[str]:
    """Runs semscene to its end."""
    return subprocess.run(
        [PROGRAM, *map(str, args)],
        input=stdin or "",
        capture_output=True,
        text=True,
        errors="surrogateescape",
        check=False,
    )


def timed(*args: object) -> tuple[float, float]:
    """Runs semscene, which must succeed, and gives its seconds and its peak megabytes."""
    # Through time(1), because a child of this process would start out with this process's peak.
    command = [str(part) for part in ("time", "-f%e %M", PROGRAM, *args)]
    done = subprocess.run(command, stdout=subprocess.DEVNULL, stderr=subprocess.PIPE, check=True)
    seconds, kilobytes = done.stderr.split()[-2:]
    return float(seconds), int(kilobytes) / 1024


def stage_ms(photo: Path, pattern: str, seconds: float = 1) -> list[float]:
    """The CPU for a photo in each of the stages of stages.cc that match."""
    flags = [f"--benchmark_filter={pattern}", f"--benchmark_min_time={seconds}"]
    command = [str(BUILD / "bin/semscene-stages"), str(photo), "--benchmark_format=json", *flags]
    return [run["cpu_time"] for run in json.loads(subprocess.check_output(command))["benchmarks"]]


def write_scenes(folder: Path, scenes: int, per_scene: int, first_seed: int = 0) -> Path:
    """Generates photos/<scene>/*.jpg, masks/*.png and vocabulary.csv; see support/pictures.h."""
    counts = map(str, (scenes, per_scene, first_seed))
    subprocess.run([BUILD / "bin/semscene-pictures", folder, *counts], check=True)
    return folder


def wait_until(condition: Callable[[], object], seconds: float = 60) -> None:
    deadline = time.monotonic() + seconds
    while not condition():
        if time.monotonic() > deadline:
            raise TimeoutError(f"still waiting after {seconds} s")
        time.sleep(0.01)


def status_megabytes(pid: int, field: str = "VmRSS") -> float:
    """A line of /proc/PID/status, such as VmRSS or VmHWM."""
    status = Path(f"/proc/{pid}/status").read_text()
    return int(status.split(f"{field}:")[1].split()[0]) / 1024


class Server:
    """`semscene serve` on free loopback ports, from entering a `with` block until leaving it."""

    def __init__(
        self, *args: object, env: Mapping[str, str] | None = None, max_descriptors: int = 0
    ) -> None:
        self._launcher = ["prlimit", f"--nofile={max_descriptors}"] if max_descriptors else []
        self._args = [str(arg) for arg in args]
        self._env = {
            **os.environ,
            "SEMSCENE_LISTEN": "127.0.0.1:0",
            "SEMSCENE_HTTP": "127.0.0.1:0",
            **(env or {}),
        }

    def __enter__(self) -> Self:
        self._log = tempfile.NamedTemporaryFile()
        started = time.monotonic()
        self.process = subprocess.Popen(
            [*self._launcher, PROGRAM, "serve", *self._args], stderr=self._log, env=self._env
        )
        while not (found := re.search(r"listening on ([^\s\"]+)", self.log())):
            if self.process.poll() is not None:
                raise RuntimeError(f"the server did not start: {self.log()}")
            time.sleep(0.005)
        self.seconds_to_ready = time.monotonic() - started
        self.address = found[1]
        http = re.search(r"serving HTTP at https?://([^\s\"]+)", self.log())
        self.http_address = http[1] if http else ""
        return self

    def __exit__(self, *_: object) -> None:
        running = self.process.poll() is None
        self.process.terminate()
        status = self.process.wait(60)
        log = self.log()
        self._log.close()
        if running and status not in (0, -signal.SIGKILL):
            raise RuntimeError(f"the server ended with status {status}: {log[-20000:]}")

    def megabytes(self, field: str = "VmRSS") -> float:
        return status_megabytes(self.process.pid, field)

    def cpu_seconds(self) -> float:
        fields = Path(f"/proc/{self.process.pid}/stat").read_text().rpartition(")")[2].split()
        return (int(fields[11]) + int(fields[12])) / os.sysconf("SC_CLK_TCK")

    def log(self) -> str:
        return Path(self._log.name).read_text(errors="replace")
