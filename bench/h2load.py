"""Load from h2load, which takes little of the cores that it shares with the server."""

import subprocess
import tempfile
from pathlib import Path

import callers
import harness
from callers import api


def run(url: str, body: bytes, *flags: object) -> list[float]:
    """Gives the calls' times in ms, sorted. It cannot tell a gRPC failure from an answer."""
    with tempfile.TemporaryDirectory() as folder:
        sent, log = Path(folder, "body"), Path(folder, "times")
        sent.write_bytes(body)
        command = ["h2load", "-d", sent, f"--log-file={log}", *flags, url]
        subprocess.run(list(map(str, command)), check=True, stdout=subprocess.DEVNULL)
        return sorted(int(line.split()[2]) / 1000 for line in log.read_text().splitlines())


def call(server: harness.Server, method: str, message: bytes, *flags: object) -> list[float]:
    headers = ("-H", "content-type: application/grpc", "-H", "te: trailers")
    body = b"\0" + len(message).to_bytes(4) + message
    return run(f"http://{server.address}{method}", body, *headers, *flags)


def classify(server: harness.Server, image: bytes, *flags: object) -> list[float]:
    message = api.ClassifyRequest(image=image).SerializeToString()
    return call(server, callers.CLASSIFY, message, *flags)
