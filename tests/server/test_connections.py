"""Connection limits, flow-control windows, and the memory that connections can hold."""

import contextlib
import itertools
import resource
import socket
import struct
import time
from collections.abc import Callable, Iterator
from pathlib import Path

import callers
import grpc
import harness
import pytest
from callers import api, fetch, metric, outcome

MIN_REQUEST_MEMORY_MB = 80
GRPC_ALLOWANCE_MB = 128
DECODE_ALLOWANCE_MB = 64
WINDOW_MB = 2


@contextlib.contextmanager
def hold_sockets(count: int, open_socket: Callable[[], socket.socket]) -> Iterator[None]:
    hard_limit = resource.getrlimit(resource.RLIMIT_NOFILE)[1]
    resource.setrlimit(resource.RLIMIT_NOFILE, (hard_limit, hard_limit))
    with contextlib.ExitStack() as stack:
        for _ in range(count):
            stack.enter_context(open_socket())
        yield


def count_sockets(server: harness.Server) -> int:
    """Includes the two listening sockets."""
    return sum(path.is_socket() for path in Path(f"/proc/{server.process.pid}/fd").iterdir())


def call_list_models(server: harness.Server) -> str:
    return outcome(callers.client(server.address).ListModels.future(api.ListModelsRequest()))


@pytest.mark.parametrize("port", ["grpc", "http"])
def test_full_port_is_reported_and_does_not_affect_other_port(port: str) -> None:
    with harness.Server("--workers", 1, max_descriptors=256) as server:
        address = server.address if port == "grpc" else server.http_address
        with hold_sockets(300, lambda: callers.connect(address)):
            harness.wait_until(lambda: f"the {port} port reached its limit" in server.log(), 10)
            if port == "grpc":
                assert fetch(server.http_address, "/healthz").status == 200
            else:
                assert call_list_models(server) == "OK"
        harness.wait_until(lambda: count_sockets(server) <= 3, 20)
        # The first connection to each port after the others have closed.
        assert call_list_models(server) == "OK"
        assert fetch(server.http_address, "/healthz").status == 200
        assert metric(server, "semscene_dropped_connections_total", port=port) > 100
        assert server.log().count("reached its limit") < 5


def test_idle_http_connections_are_evicted_for_probes() -> None:
    def is_healthy() -> bool:
        with contextlib.suppress(ConnectionError):
            return fetch(server.http_address, "/healthz").status == 200
        return False

    with (
        harness.Server("--workers", 1, max_descriptors=256) as server,
        callers.stalled_post(server.http_address, 0, 4) as upload,
        hold_sockets(300, lambda: callers.connect(server.http_address)),
    ):
        harness.wait_until(is_healthy, 20)  # Shorter than the timeout for idle connections.
        upload.sendall(b"text")
        assert upload.recv(100).startswith(b"HTTP/1.1 400 ")


@pytest.mark.parametrize("sent_bytes", [100, 64_000, 200_000])
def test_stalled_http_uploads_stay_within_request_memory(photo: Path, sent_bytes: int) -> None:
    with harness.Server("--workers", 1, "--max-request-memory", MIN_REQUEST_MEMORY_MB) as server:
        assert fetch(server.http_address, "/v1/classify", photo.read_bytes()).status == 200
        idle_mb = server.megabytes()
        with hold_sockets(
            2000, lambda: callers.stalled_post(server.http_address, sent_bytes, 1 << 20)
        ):
            rejected = {"code": "RESOURCE_EXHAUSTED"}
            harness.wait_until(lambda: metric(server, "semscene_calls_total", **rejected) > 500, 20)
            time.sleep(1.1)  # After a second without progress, an upload is shed before others.
            assert 60 < metric(server, "semscene_request_bytes") / 2**20 <= MIN_REQUEST_MEMORY_MB
            assert fetch(server.http_address, "/v1/classify", photo.read_bytes()).status == 200
            assert server.megabytes("VmHWM") - idle_mb < MIN_REQUEST_MEMORY_MB + 60
        harness.wait_until(lambda: server.megabytes() - idle_mb < 40, 20)


def test_largest_http_upload_fits_smallest_request_memory(photo: Path) -> None:
    with harness.Server("--workers", 1, "--max-request-memory", MIN_REQUEST_MEMORY_MB) as server:
        for size_mb in 41, 64:
            image = callers.padded(photo.read_bytes(), size_mb)
            assert fetch(server.http_address, "/v1/classify", image).status == 200


def test_small_stalled_grpc_uploads_are_counted(server: harness.Server, photo: Path) -> None:
    request = api.ClassifyRequest(image=callers.padded(photo.read_bytes(), 1))
    with callers.stalling_link(server.address, 50_000) as address:
        calls = [callers.client(address).Classify.future(request) for _ in range(20)]
        harness.wait_until(lambda: metric(server, "semscene_request_bytes") > 20 * 49_000, 20)
        assert not any(call.done() for call in calls)


def test_initial_windows_allow_40_mb_per_second_at_50_ms() -> None:
    settings_type, window_update_type, initial_window_setting = 4, 8, 4
    default_window = 65_535
    with harness.Server("--workers", 1) as server, callers.connect(server.address) as connection:
        connection.sendall(b"PRI * HTTP/2.0\r\n\r\nSM\r\n\r\n\0\0\0\4\0\0\0\0\0")
        reader = connection.makefile("rb")

        def read_payload(frame_type: int) -> bytes:
            while True:
                header = reader.read(9)
                payload = reader.read(int.from_bytes(header[:3]))
                if header[3] == frame_type:
                    return payload

        settings = dict(struct.iter_unpack(">HI", read_payload(settings_type)))
        stream_window = settings.get(initial_window_setting, default_window)
        assert stream_window == WINDOW_MB * 2**20
        connection_window = default_window + int.from_bytes(read_payload(window_update_type))
        assert connection_window == stream_window


@pytest.mark.parametrize(("stream_count", "is_within_quota"), [(12, True), (200, False)])
def test_stream_windows_stay_within_memory_bound(
    photo: Path, stream_count: int, is_within_quota: bool
) -> None:
    request = api.ClassifyRequest(image=callers.padded(photo.read_bytes(), 0.5))
    with harness.Server("--workers", 1, "--max-request-memory", MIN_REQUEST_MEMORY_MB) as server:
        client = callers.client(server.address)
        client.Classify(request)
        idle_mb = server.megabytes()
        # Together they offer 300 MB, faster than the worker can classify it.
        streams = [
            client.ClassifyStream(itertools.repeat(request, 600 // stream_count))
            for _ in range(stream_count)
        ]
        if is_within_quota:
            assert all(response.label for stream in streams for response in stream)
            bound_mb = MIN_REQUEST_MEMORY_MB + stream_count * WINDOW_MB
        else:
            for stream in streams:
                with contextlib.suppress(grpc.RpcError):
                    list(stream)
            bound_mb = MIN_REQUEST_MEMORY_MB + GRPC_ALLOWANCE_MB + DECODE_ALLOWANCE_MB
        assert server.megabytes("VmHWM") - idle_mb < bound_mb
