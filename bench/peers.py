"""Runs semscene and another model server in turns, on the same cores and with the same load tool,
and prints the medians and their ratios.

HARNESS is a folder with the other servers' `serve`, `load` and `lib/measure.py`, and BUILT the one
that its `setup` made.
"""

import argparse
import contextlib
import json
import os
import socket
import statistics
import subprocess
import tempfile
import time
from collections.abc import Iterator
from pathlib import Path

import harness
from PIL import Image

Figures = dict[str, float]


def free_port() -> int:
    with socket.create_server(("127.0.0.1", 0)) as probe:
        return int(probe.getsockname()[1])


class Race:
    def __init__(self, args: argparse.Namespace) -> None:
        self.args = args

    def load(self, address: str, model: str, photo: Path, pid: int, seconds: float) -> Figures:
        command = [self.args.harness / "load", address, model, "image", photo, "--json"]
        flags = ["--pid", str(pid), "--seconds", str(seconds)]
        return dict(json.loads(subprocess.check_output([*command, *flags], stderr=subprocess.PIPE)))

    def our_turn(self, photo: Path) -> Figures:
        with harness.Server() as server:
            pid = server.process.pid
            figures = self.load(server.address, "outdoor", photo, pid, self.args.seconds)
            figures |= {
                "ready_s": server.seconds_to_ready,
                "rss_mib": harness.status_megabytes(pid),
            }
        return figures

    @contextlib.contextmanager
    def peer(self, photo: Path) -> Iterator[tuple[str, int]]:
        port = free_port()
        command = [self.args.harness / "serve", self.args.peer, self.args.built, str(port)]
        quiet = subprocess.DEVNULL
        with subprocess.Popen([*command, self.args.network], stdout=quiet, stderr=quiet) as process:
            try:
                while process.poll() is None:
                    with contextlib.suppress(subprocess.CalledProcessError):
                        self.load(f"127.0.0.1:{port}", "scene", photo, process.pid, 0.01)
                        break
                    time.sleep(0.2)
                yield f"127.0.0.1:{port}", process.pid
            finally:
                process.terminate()

    def their_turn(self, photo: Path) -> Figures:
        with self.peer(self.args.built / "small.jpg") as (address, pid):
            return self.load(address, "scene", photo, pid, self.args.seconds)

    def print_accuracies(self, folder: Path) -> None:
        harness.run("evaluate", harness.DATA / "outdoor/test", "-o", folder / "report.json")
        ours = json.loads((folder / "report.json").read_text())["mean_class_accuracy"]
        args = self.args
        command = [args.built / "venv/grpcio/bin/python", args.harness / "lib/measure.py"]
        command += [args.peer, args.built, str(free_port()), args.network]
        row = subprocess.check_output(command, env=os.environ | {"DATA": str(harness.DATA)})
        print(f"outdoor/test: ours {ours:.1%}, theirs {json.loads(row)['accuracy']:.1%}")

    def print_figures(self, photo: Path) -> None:
        turns = [(self.our_turn(photo), self.their_turn(photo)) for _ in range(self.args.turns)]
        print(f"\n{photo.name:20}{'ours':>10}{self.args.peer:>10}{'ratio':>10}")
        for key in turns[0][0]:
            line = f"{key:20}{statistics.median(ours[key] for ours, _ in turns):10.2f}"
            if turns[0][1].get(key):
                line += f"{statistics.median(theirs[key] for _, theirs in turns):10.2f}"
                ratios = [ours[key] / theirs[key] for ours, theirs in turns if theirs[key]]
                line += f"{statistics.median(ratios):10.2f}"
            print(line, flush=True)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("harness", type=Path)
    parser.add_argument("built", type=Path)
    parser.add_argument("--peer", default="triton")
    parser.add_argument("--network", default="mobilenetv4-int8")
    parser.add_argument("--photo", type=Path, action="append", help="in place of the usual three")
    parser.add_argument("--turns", type=int, default=3)
    parser.add_argument("--seconds", type=float, default=4)
    parser.add_argument("--no-accuracy", action="store_true")
    args = parser.parse_args()
    race = Race(args)
    with tempfile.TemporaryDirectory() as folder:
        progressive = Path(folder, "12mp-progressive.jpg")
        Image.open(args.built / "12mp.jpg").save(progressive, progressive=True, quality="keep")
        if not args.no_accuracy:
            race.print_accuracies(Path(folder))
        for photo in args.photo or [args.built / "small.jpg", args.built / "12mp.jpg", progressive]:
            race.print_figures(photo)


if __name__ == "__main__":
    main()
