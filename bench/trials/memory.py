"""Requests that would take a server's memory."""

import time
from collections import Counter
from collections.abc import Callable, Iterator
from concurrent.futures import ThreadPoolExecutor

import callers
import grpc
import harness
from callers import api

from trials.common import Result, Setting

CLEAR = {"OK", "RESOURCE_EXHAUSTED", "INVALID_ARGUMENT", "UNIMPLEMENTED", "200", "413", "429"}


def over_grpc(
    image: bytes, calls: int = 1, connections: int = 1, compression: object = None
) -> Callable[[harness.Server], list[str]]:
    message = api.ClassifyRequest(image=image).SerializeToString()

    def send(server: harness.Server) -> list[str]:
        methods = [
            callers.channel(server.address).unary_unary(callers.CLASSIFY)
            for _ in range(connections)
        ]

        def call(index: int) -> str:
            future = methods[index % connections].future(message, compression=compression)
            return callers.outcome(future).split(":")[0]

        with ThreadPoolExecutor(calls) as pool:
            return list(pool.map(call, range(calls)))

    return send


def over_http(image: bytes, calls: int = 1) -> Callable[[harness.Server], list[str]]:
    def send(server: harness.Server) -> list[str]:
        def call(_: int) -> str:
            return str(callers.fetch(server.http_address, "/v1/classify", image).status)

        with ThreadPoolExecutor(calls) as pool:
            return list(pool.map(call, range(calls)))

    return send


def memory(setting: Setting) -> Iterator[Result]:
    large, huge = callers.padded(setting.photo, 30), callers.padded(setting.photo, 1024)
    # A progressive JPEG cannot be decoded a row at a time.
    costly = callers.enlarged(setting.photo, 8000, 6000, progressive=True)
    cases = {
        "200 calls of 30 MB, on one connection": over_grpc(large, 200),
        "200 calls of 30 MB, on 200 connections": over_grpc(large, 200, 200),
        "200 calls of 30 MB, over HTTP": over_http(large, 200),
        "One message of 1 GB": over_grpc(huge),
        "One message of 1 GB, compressed": over_grpc(huge, compression=grpc.Compression.Gzip),
        "One body of 1 GB, over HTTP": over_http(huge),
        "A tiny file that claims 60,000 x 60,000": over_grpc(
            callers.claiming_size(setting.photo, 60_000)
        ),
        "40 progressive JPEGs of 48 megapixels": over_grpc(costly, 40, 40),
    }
    for name, send in cases.items():
        with harness.Server("--workers", 2) as server:
            started = time.monotonic()
            outcomes = Counter(send(server))
            seconds, peak = time.monotonic() - started, server.megabytes("VmHWM")
            time.sleep(1.5)
            after = server.megabytes()
        counts = ", ".join(f"{count} {outcome}" for outcome, count in outcomes.most_common())
        yield Result(
            name,
            f"{peak:.0f} MB at most, {after:.0f} MB after; {counts} in {seconds:.1f} s",
            peak < 600 and set(outcomes) <= CLEAR,
        )
