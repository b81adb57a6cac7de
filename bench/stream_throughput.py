"""Measures the upload rate of one stream through a loopback proxy, with and without a delay.

Exits with 1 if a client's rate with the delay is below the target."""

import argparse
import itertools
import statistics
import sys
import tempfile
import time
from collections.abc import Callable
from pathlib import Path

import batch_job
import callers
import grpc
import harness
from callers import api

TARGET_MB_PER_SECOND = 20


def make_clients(
    image: Path, image_count: int, directory: Path
) -> dict[str, Callable[[str], None]]:
    """Each client sends `image` `image_count` times to an address, on one stream at a time."""
    request = api.ClassifyRequest(image=image.read_bytes())
    batch_job.link_photos(directory, [image], image_count)

    def run_grpcio(address: str) -> None:
        with grpc.insecure_channel(address) as channel:
            stub = callers.stubs.SceneClassifierStub(channel)
            list(stub.ClassifyStream(itertools.repeat(request, image_count), timeout=600))

    def run_classify(address: str) -> None:
        flags = ("--server", address, "--connections", 1)
        harness.run("classify", directory, *flags).check_returncode()

    return {"grpcio": run_grpcio, "classify --connections 1": run_classify}


def measure_image(image: Path, args: argparse.Namespace) -> bool:
    """Prints a row for each client, and returns whether all reach the target."""
    image_mb = image.stat().st_size / 1e6
    image_count = max(1, round(args.megabytes / image_mb))
    meets_target = True
    with harness.Server() as server, tempfile.TemporaryDirectory() as directory:
        for name, run_client in make_clients(image, image_count, Path(directory, "images")).items():
            rates: dict[float, list[float]] = {args.rtt_ms: [], 0: []}
            for rtt_ms in [*rates] * args.repeats:
                with (
                    callers.run_delaying_proxy(server.address, rtt_ms / 1000) as address,
                    callers.answering(server, image_count),
                ):
                    start_time = time.monotonic()
                    run_client(address)
                    rates[rtt_ms].append(image_count * image_mb / (time.monotonic() - start_time))
            delayed, undelayed = (statistics.median(rates[rtt_ms]) for rtt_ms in (args.rtt_ms, 0))
            cells = f"{image_mb * 1000:.0f} | {name} | {delayed:.1f} | {undelayed:.1f}"
            print(f"{image.name} | {cells} | {server.megabytes('VmHWM'):.0f}", flush=True)
            meets_target &= delayed >= TARGET_MB_PER_SECOND
    return meets_target


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("images", type=Path, nargs="+")
    parser.add_argument("--rtt-ms", type=float, default=50, help="the added round-trip time")
    parser.add_argument("--megabytes", type=float, default=200, help="sent in each measurement")
    parser.add_argument("--repeats", type=int, default=3)
    args = parser.parse_args()
    print(f"image | KB | client | MB/s at {args.rtt_ms:g} ms | MB/s, no delay | server's peak MB")
    results = [measure_image(image, args) for image in args.images]
    return 0 if all(results) else 1


if __name__ == "__main__":
    sys.exit(main())
