"""Loads a server through each of its interfaces in turn, and compares its CPU for an image with the
floor: decoding and the encoder, timed alone just before."""

import argparse
import statistics
import tempfile
import time
from collections import defaultdict
from collections.abc import Callable
from pathlib import Path

import batch_job
import callers
import grpc
import h2load
import harness
from callers import api

inference = grpc.protos("inference/inference.proto")


def loads(
    server: harness.Server, photo: Path, count: int, work: Path
) -> dict[str, Callable[[], object]]:
    image, flags = photo.read_bytes(), (f"-n{count}", "-c8")
    explained = api.ClassifyRequest(image=image, details={"explanation": True}).SerializeToString()
    tensors = inference.ModelInferRequest(
        inputs=[{"name": "image", "datatype": "BYTES", "shape": [1]}],
        raw_input_contents=[len(image).to_bytes(4, "little") + image],
    ).SerializeToString()
    infer = "/inference.GRPCInferenceService/ModelInfer"
    batch_job.link_photos(work / "photos", [photo], count)
    return {
        "Classify": lambda: h2load.classify(server, image, *flags),
        "ClassifyStream": lambda: harness.run(
            "classify", work / "photos", "--server", server.address
        ),
        "ModelInfer": lambda: h2load.call(server, infer, tensors, *flags),
        "HTTP": lambda: h2load.run(
            f"http://{server.http_address}/v1/classify", image, "--h1", *flags
        ),
        "Classify, explained": lambda: h2load.call(server, callers.CLASSIFY, explained, *flags),
    }


def measure(photo: Path, turns: int) -> None:
    rows = defaultdict(list)
    with harness.Server() as server, tempfile.TemporaryDirectory() as work:
        count = round(2000 / harness.stage_ms(photo, "floor/threads:1")[0]) + 8
        for name, load in list(loads(server, photo, count, Path(work)).items()) * turns:
            alone, together = harness.stage_ms(photo, "floor", seconds=0.3)
            with callers.answering(server, count):
                before, started = server.cpu_seconds(), time.monotonic()
                load()
                rate = count / (time.monotonic() - started)
                ms = 1000 * (server.cpu_seconds() - before) / count
            rows[name].append((rate, ms, ms / alone, ms / together))
    print(f"\n{photo.name:24} images/s   CPU ms  x floor  x floor on every core at once")
    for name, figures in rows.items():
        medians = (statistics.median(column) for column in zip(*figures, strict=True))
        print(f"{name:24}" + "".join(f"{median:9.2f}" for median in medians), flush=True)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("photos", type=Path, nargs="+")
    parser.add_argument("--turns", type=int, default=5)
    args = parser.parse_args()
    for photo in args.photos:
        measure(photo, args.turns)


if __name__ == "__main__":
    main()
