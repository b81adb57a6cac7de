"""Reloading and shutting down under load."""

import signal
import time
from collections.abc import Iterator

import callers
import harness

from trials.common import Result, Setting, post, repeating, stream, unary

RETRIED = {"UNAVAILABLE", "HTTP 503", "ConnectionRefusedError", "ConnectionResetError"}


def reloads(setting: Setting) -> Iterator[Result]:
    other = setting.folder / "other.semscene"
    harness.run("train", setting.folder / "photos", "-o", other).check_returncode()
    outdoor = harness.OUTDOOR_MODEL.read_bytes()
    cut, flipped = outdoor[:-1000], outdoor[:5000] + b"damage" + outdoor[5006:]
    files = [other.read_bytes(), outdoor, cut, other.read_bytes(), flipped, outdoor, b""]
    served = setting.folder / "served.semscene"
    served.write_bytes(outdoor)
    megabytes = []
    with harness.Server("--model", served) as server:
        photo = setting.photo
        load = unary(server, photo), stream(server, photo, 100), post(server, photo)
        with repeating(*load) as outcomes:
            for turn in range(200):
                served.with_suffix(".new").write_bytes(files[turn % len(files)])
                served.with_suffix(".new").rename(served)
                await_reloads(server, turn + 1)
                if not files[turn % len(files)]:
                    megabytes.append(server.megabytes())
        refused = callers.metric(server, "semscene_reloads_total", result="failed")
    answered = outcomes.pop("OK")
    early, late = max(megabytes[2:7]), max(megabytes[-5:])
    yield Result(
        f"200 reloads under load, {refused:.0f} of damaged files",
        f"{answered} answers, {outcomes.total()} failed; {early:.0f} MB early, {late:.0f} MB late",
        not outcomes and late < 1.1 * early,
    )


def await_reloads(server: harness.Server, count: int) -> None:
    harness.wait_until(lambda: server.log().count("version") > count)


def sigterm(setting: Setting) -> Iterator[Result]:
    lost, others, statuses, answered = 0, set(), set(), 0
    for _ in range(10):
        with harness.Server("--log-level", "debug") as server:
            load = [unary(server, setting.photo) for _ in range(16)]
            load += [stream(server, setting.photo, 10**6) for _ in range(2)]
            load += [post(server, setting.photo) for _ in range(4)]
            with repeating(*load) as outcomes:
                time.sleep(1)
                server.process.send_signal(signal.SIGTERM)
                statuses.add(server.process.wait())
            answered += outcomes["OK"]
            # The log has a line for each image that was admitted, however it ended.
            lost += server.log().count(" debug image ") - outcomes.pop("OK")
            others |= set(outcomes)
    yield Result(
        "SIGTERM under load, 10 times",
        f"{lost} of {answered + lost} admitted images lost; exit status {statuses}; "
        f"later calls got {', '.join(sorted(others))}",
        lost == 0 and statuses == {0} and others <= RETRIED,
    )
