"""What the trials share."""

import contextlib
import itertools
import threading
from collections import Counter
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import NamedTuple

import callers
import grpc
import harness
from callers import api


class Result(NamedTuple):
    trial: str
    measured: str
    met: bool


@dataclass
class Setting:
    folder: Path  # Holds generated photos, and is free for scratch files.
    photo: bytes
    soak_minutes: float


@contextlib.contextmanager
def repeating(*actions: Callable[[], Iterator[str]]) -> Iterator[Counter[str]]:
    """Runs each action over and over on a thread, and counts the outcomes that they yield."""
    outcomes: Counter[str] = Counter()
    lock, stop = threading.Lock(), threading.Event()

    def count(outcome: str) -> None:
        with lock:
            outcomes[outcome] += 1

    def repeat(action: Callable[[], Iterator[str]]) -> None:
        while not stop.is_set():
            try:
                for outcome in action():
                    count(outcome)
            except (grpc.RpcError, OSError) as error:
                count(error.code().name if hasattr(error, "code") else type(error).__name__)
                stop.wait(0.05)

    threads = [threading.Thread(target=repeat, args=[action]) for action in actions]
    for thread in threads:
        thread.start()
    try:
        yield outcomes
    finally:
        stop.set()
        for thread in threads:
            thread.join()


def unary(server: harness.Server, image: bytes) -> Callable[[], Iterator[str]]:
    client, request = callers.client(server.address), api.ClassifyRequest(image=image)

    def action() -> Iterator[str]:
        client.Classify(request)
        yield "OK"

    return action


def stream(server: harness.Server, image: bytes, length: int) -> Callable[[], Iterator[str]]:
    client, request = callers.client(server.address), api.ClassifyRequest(image=image)

    def action() -> Iterator[str]:
        for answer in client.ClassifyStream(itertools.repeat(request, length)):
            yield answer.error.message or "OK"

    return action


def post(server: harness.Server, image: bytes) -> Callable[[], Iterator[str]]:
    def action() -> Iterator[str]:
        status = callers.fetch(server.http_address, "/v1/classify", image).status
        yield "OK" if status == 200 else f"HTTP {status}"

    return action
