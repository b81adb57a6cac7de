"""Measures what a billion photos a day cost, if they are all like each of the given ones."""

import argparse
import os
import subprocess
import tempfile
from pathlib import Path

import batch_job
import harness

PER_SECOND = 1e9 / 86_400


def measure(photo: Path, folder: Path) -> str:
    """A row of the table. CPU time is counted, so client and server may share the cores."""
    size = photo.stat().st_size
    paths = batch_job.link_photos(folder / "photos", [photo], min(10_000, 10**9 // size))
    key, cert, output = folder / "key", folder / "cert", folder / "results.csv"
    make = (
        f"openssl req -x509 -newkey rsa:2048 -nodes -keyout {key} -out {cert} -subj /CN=localhost"
    )
    subprocess.run(make.split(), check=True, capture_output=True)
    with harness.Server("--tls-cert", cert, "--tls-key", key, "--tls-client-ca", cert) as server:
        address = server.address.replace("127.0.0.1", "localhost")
        tls = ("--tls-ca", cert, "--tls-cert", cert, "--tls-key", key)
        server_before, before = server.cpu_seconds(), os.times()
        job = batch_job.start(folder / "photos", "--server", address, *tls, "-o", output)
        batch_job.check_exactly_once(job, output, paths)
        serving = (server.cpu_seconds() - server_before) / len(paths)
        sending = (sum(os.times()[2:4]) - sum(before[2:4])) / len(paths)
        megabytes = harness.status_megabytes(server.process.pid, "VmHWM")
    cells = [
        photo.name,
        f"{size / 1e3:.0f}",
        f"{serving * 1e3:.2f}",
        f"{sending * 1e3:.2f}",
        f"{megabytes:.0f}",
        f"{serving * PER_SECOND:.0f}",
        f"{sending * PER_SECOND:.1f}",
        f"{size * 8 * PER_SECOND / 1e9:.1f}",
    ]
    return " | ".join(cells)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("photos", type=Path, nargs="+")
    photos = parser.parse_args().photos
    print("photo | KB | server ms | client ms | server MB | server cores | client cores | Gbit/s")
    for photo in photos:
        with tempfile.TemporaryDirectory() as folder:
            print(measure(photo, Path(folder)), flush=True)


if __name__ == "__main__":
    main()
