"""A long run of good and bad input, on every front."""

import contextlib
import random
import statistics
import time
from collections.abc import Callable, Iterator
from pathlib import Path

import callers
import harness
from callers import api

from trials.common import Result, Setting, post, repeating, stream, unary


def mischief(server: harness.Server, photo: bytes) -> Callable[[], Iterator[str]]:
    """Sends one bad thing a turn. Yields only what the server must not answer."""
    client, chance = callers.client(server.address), random.Random(1)
    raw = callers.channel(server.address).unary_unary(callers.CLASSIFY)
    large = api.ClassifyRequest(image=callers.padded(photo, 5))

    def damaged() -> bytes:
        image = bytearray(photo[: chance.randrange(1, 2 * len(photo))])
        for _ in range(chance.randrange(8)):
            image[chance.randrange(min(len(image), 700))] = chance.randrange(256)
        return bytes(image)

    def action() -> Iterator[str]:
        request = api.ClassifyRequest(image=damaged(), details=api.Details(explanation=True))
        cancelled = client.Classify.future(large)
        calls = [
            client.Classify.future(request),
            client.Classify.future(large, timeout=chance.uniform(0, 0.02)),
            callers.client(server.address).Classify.future(api.ClassifyRequest(model="none")),
            raw.future(chance.randbytes(200)),
        ]
        cancelled.cancel()
        dropped = client.ClassifyStream(iter([request] * 8))
        next(dropped)
        dropped.cancel()
        if callers.fetch(server.http_address, "/v1/classify", damaged()).status >= 500:
            yield "HTTP 500"
        callers.stalled_post(server.http_address, chance.randrange(1 << 20)).close()
        for address in server.address, server.http_address:
            with contextlib.suppress(ConnectionError), callers.connect(address) as noise:
                noise.sendall(chance.randbytes(300))
        yield from (fault for call in calls if "INTERNAL" in (fault := callers.outcome(call)))
        yield "bad"

    return action


def paced(action: Callable[[], Iterator[str]], seconds: float) -> Callable[[], Iterator[str]]:
    def slower() -> Iterator[str]:
        yield from action()
        time.sleep(seconds)

    return slower


def soak(setting: Setting) -> Iterator[Result]:
    photo, megabytes, files = setting.photo, [], []
    with harness.Server() as server:
        load = (
            paced(unary(server, photo), 0.05),
            paced(post(server, photo), 0.05),
            paced(stream(server, photo, 20), 1),
            paced(unary(server, callers.enlarged(photo, 4000, 3000)), 2),
            paced(mischief(server, photo), 0.25),
        )
        with repeating(*load) as outcomes:
            for _ in range(120):
                time.sleep(setting.soak_minutes / 2)
                megabytes.append(server.megabytes())
                files.append(len(list(Path(f"/proc/{server.process.pid}/fd").iterdir())))
    good, bad = outcomes.pop("OK"), outcomes.pop("bad")
    early, late = statistics.median(megabytes[20:40]), statistics.median(megabytes[100:])
    yield Result(
        f"{setting.soak_minutes:g} minutes of mixed input",
        f"{good} good images, {bad} rounds of bad input, faults {dict(outcomes)}; "
        f"{early:.0f} MB and {min(files[20:40])} files early, "
        f"{late:.0f} MB and {min(files[100:])} files late",
        not outcomes and late < 1.05 * early,
    )
