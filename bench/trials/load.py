"""Overload, and one caller's effect on another."""

import contextlib
import threading
import time
from collections.abc import Iterator

import callers
import h2load
import harness
from callers import api

from trials.common import Result, Setting, repeating, stream


def served_per_second(server: harness.Server, image: bytes, *flags: object) -> tuple[float, float]:
    """Images classified and calls refused a second, in the middle of an h2load run."""
    samples = []

    def sample() -> None:
        calls = [
            callers.metric(server, "semscene_calls_total", method=callers.CLASSIFY, code=code)
            for code in ("OK", "RESOURCE_EXHAUSTED")
        ]
        samples.append((time.monotonic(), *calls))

    for at in 1.5, 4.5:
        threading.Timer(at, sample).start()
    h2load.classify(server, image, "--duration=5", *flags)
    harness.wait_until(lambda: len(samples) == 2)
    seconds, served, refused = (after - before for before, after in zip(*samples, strict=True))
    return served / seconds, refused / seconds


def overload(setting: Setting) -> Iterator[Result]:
    photos = {
        "256 x 256": setting.photo,
        "12 megapixels": callers.enlarged(setting.photo, 4000, 3000),
    }
    for name, image in photos.items():
        with harness.Server() as server:
            peak, _ = served_per_second(server, image, "-c8")
            crowded, _ = served_per_second(server, image, "-c80")
            # These callers keep to their rate, whatever the answers.
            flooded, refused = served_per_second(
                server, image, "-c8", "-m500", f"--rps={10 * peak / 8}"
            )
        yield Result(
            f"Ten times the callers, {name}",
            f"{crowded / peak:.0%} of {peak:.0f} images/s",
            crowded >= 0.9 * peak,
        )
        yield Result(
            f"Ten times the rate, {name}",
            f"{flooded / peak:.0%} of {peak:.0f} images/s, while refusing {refused:.0f} calls/s",
            flooded >= 0.9 * peak,
        )


def fairness(setting: Setting) -> Iterator[Result]:
    with harness.Server() as server:

        def p99() -> float:
            times = h2load.classify(server, setting.photo, "-n1000", "--rps=200")
            return times[len(times) * 99 // 100]

        def compared(trial: str) -> Result:
            busy = p99()
            measured = f"p99 {busy:.1f} ms, {busy / idle:.1f} x its idle {idle:.1f} ms"
            return Result(trial, measured, busy <= 5 * idle)

        idle = p99()
        with contextlib.ExitStack() as stack:
            link = stack.enter_context(callers.stalling_link(server.address, 1 << 20))
            large = api.ClassifyRequest(image=callers.padded(setting.photo, 3))
            stalled = [callers.client(link).Classify.future(large) for _ in range(100)]
            for _ in range(100):
                stack.enter_context(callers.stalled_post(server.http_address, 1 << 20))
            time.sleep(1)
            yield compared("Another caller, beside 100 stalled uploads on each port")
            if any(call.done() for call in stalled):
                raise RuntimeError("an upload did not stay stalled")
        with repeating(stream(server, setting.photo, 5000)):
            yield compared("Another caller, beside a batch stream at full rate")
