"""What one caller can and cannot do to the server, and so to other callers."""

import contextlib
import itertools
import time
from collections import Counter
from collections.abc import Iterator
from pathlib import Path

import callers
import harness
import pytest
from callers import api, fetch, metric, outcome


@pytest.fixture(scope="module")
def slow(photo: Path) -> api.ClassifyRequest:
    """Small to send, and long to decode."""
    return api.ClassifyRequest(
        image=callers.enlarged(photo.read_bytes(), 1500, 1000, progressive=True)
    )


def classified(server: harness.Server) -> float:
    return metric(server, "semscene_images_total", code="OK")


def test_a_full_queue_refuses_the_flooder_and_nobody_else(
    photo: Path, slow: api.ClassifyRequest
) -> None:
    with harness.Server("--workers", 1, "--max-queue", 8) as server:
        flooder, quick = (
            callers.client(server.address),
            api.ClassifyRequest(image=photo.read_bytes()),
        )
        flood = [flooder.Classify.future(slow) for _ in range(100)]
        assert callers.client(server.address).Classify(quick).label
        assert fetch(server.http_address, "/v1/classify", quick.image).status == 200
        answers = callers.client(server.address).ClassifyStream(iter([quick] * 50))
        assert [answer.error.message for answer in answers] == [""] * 50
        full = "RESOURCE_EXHAUSTED: the server's queue is full; try again"
        assert set(map(outcome, flood)) == {"OK", full}


def test_http_is_told_when_the_queue_is_full(slow: api.ClassifyRequest) -> None:
    with (
        harness.Server("--workers", 1, "--max-queue", 1) as server,
        contextlib.ExitStack() as stack,
    ):
        size = len(slow.image)
        posts = [
            stack.enter_context(callers.stalled_post(server.http_address, 0, size))
            for _ in range(20)
        ]
        for one in posts:
            one.sendall(slow.image)
        replies = [one.recv(1000) for one in posts]
        assert {reply[9:12] for reply in replies} == {b"200", b"429"}
        assert all(b"Retry-After" in reply for reply in replies if b" 429 " in reply)


@pytest.mark.parametrize("how", ["cancelled", "expired"])
def test_abandoned_calls_cost_no_work(how: str) -> None:
    # Flat, so that it arrives at once, and yet it takes long to decode.
    flat = callers.flat_jpeg(8000, 8000, progressive=True)
    with harness.Server("--workers", 1) as server:
        client, timeout = callers.client(server.address), 1 if how == "expired" else None
        calls = [
            client.Classify.future(api.ClassifyRequest(image=flat), timeout) for _ in range(200)
        ]
        harness.wait_until(lambda: metric(server, "semscene_queue_depth") > 20)
        for call in calls:
            call.cancel() if how == "cancelled" else call.code()
        before = classified(server)
        harness.wait_until(lambda: metric(server, "semscene_queue_depth") == 0)
        assert classified(server) - before < 10 < metric(server, "semscene_images_total") - before


def test_http_callers_who_have_left_cost_no_work(slow: api.ClassifyRequest) -> None:
    with harness.Server("--workers", 1) as server:
        for _ in range(100):
            with callers.stalled_post(server.http_address, 0, len(slow.image)) as caller:
                caller.sendall(slow.image)
        harness.wait_until(lambda: metric(server, "semscene_images_total") == 100)
        assert metric(server, "semscene_images_total", code="CANCELLED") > 0


def test_a_stream_that_is_not_read_is_held_back(server: harness.Server, photo: Path) -> None:
    sent = 0

    def requests() -> Iterator[api.ClassifyRequest]:
        nonlocal sent
        while True:
            sent += 1
            yield api.ClassifyRequest(
                image=photo.read_bytes(), details=api.Details(description=True)
            )

    def has_stopped() -> bool:
        before = sent
        time.sleep(0.5)
        return 0 < before == sent

    answers = callers.client(server.address).ClassifyStream(requests())
    harness.wait_until(has_stopped)
    assert metric(server, "semscene_request_bytes") < 1 << 20
    assert all(answer.label for answer in itertools.islice(answers, sent + 50))
    answers.cancel()


def test_stalled_uploads_give_way_to_live_ones(photo: Path) -> None:
    large = api.ClassifyRequest(image=callers.padded(photo.read_bytes(), 30))
    with (
        harness.Server("--max-request-memory", 80) as server,
        callers.stalling_link(server.address, 15 << 20) as link,
        callers.stalled_post(server.http_address, 15 << 20),
    ):
        stalled = [callers.client(link).Classify.future(large) for _ in range(4)]
        harness.wait_until(lambda: metric(server, "semscene_request_bytes") > 74 << 20)
        time.sleep(1.1)
        larger = api.ClassifyRequest(image=callers.padded(photo.read_bytes(), 60))
        assert callers.client(server.address).Classify(larger).label
        harness.wait_until(lambda: any(call.done() for call in stalled))
        assert all("no memory free" in outcome(call) for call in stalled if call.done())


def test_a_stalled_http_upload_is_told_why_it_was_ended() -> None:
    with (
        harness.Server("--max-request-memory", 80) as server,
        callers.stalled_post(server.http_address, 60 << 20, 61 << 20) as stalled,
    ):
        time.sleep(1.1)
        with callers.stalled_post(server.http_address, 30 << 20, 31 << 20):
            assert stalled.recv(1000).startswith(b"HTTP/1.1 429 ")


def test_a_burst_of_large_calls_gets_results_or_clear_refusals(photo: Path) -> None:
    large = api.ClassifyRequest(image=callers.padded(photo.read_bytes(), 20))
    with harness.Server("--max-request-memory", 80) as server:
        calls = [callers.client(server.address).Classify.future(large) for _ in range(20)]
        codes = Counter(outcome(call).split(";")[0] for call in calls)
        assert codes["OK"] > 0
        assert set(codes) <= {
            "OK",
            "RESOURCE_EXHAUSTED: the server has no memory free for this request",
        }
        harness.wait_until(lambda: metric(server, "semscene_request_bytes") == 0)


def test_limits_on_one_request(server: harness.Server, photo: Path) -> None:
    client, image = callers.client(server.address), photo.read_bytes()

    def send(image: bytes) -> str:
        return outcome(client.Classify.future(api.ClassifyRequest(image=image)))

    assert send(callers.padded(image, 64)) == "OK"
    for megabytes in 66, 300:
        refusal = send(callers.padded(image, megabytes))
        assert refusal == "INVALID_ARGUMENT: the request is larger than the limit of 64 MB"
    assert "60000 x 60000" in send(callers.claiming_size(image, 60_000))
    health = callers.channel(server.address).unary_unary("/grpc.health.v1.Health/Check")
    assert "over 64 KB" in outcome(health.future(bytes(100 << 20)))
    assert send(image) == "OK"
