"""Callers of a running server, well-behaved and otherwise, for the trials and the tests."""

import contextlib
import functools
import http.client
import io
import queue
import re
import socket
import ssl
import struct
import sys
import threading
import time
from collections.abc import Callable, Iterator, Mapping
from typing import Any, NamedTuple

import grpc
import harness
from PIL import Image

sys.path.append(str(harness.ROOT / "proto"))
api, stubs = grpc.protos_and_services("semscene/v1/service.proto")

CLASSIFY = "/semscene.v1.SceneClassifier/Classify"


def channel(address: str, credentials: object = None) -> grpc.Channel:
    """A channel with a connection of its own."""
    options = [("grpc.use_local_subchannel_pool", 1), ("grpc.enable_retries", 0)]
    if credentials:
        return grpc.secure_channel(address, credentials, options)
    return grpc.insecure_channel(address, options)


def client(address: str, credentials: object = None) -> Any:  # noqa: ANN401
    return stubs.SceneClassifierStub(channel(address, credentials))


def outcome(call: grpc.Future) -> str:
    """Waits for a call, and gives "OK" or "CODE: message"."""
    return "OK" if call.code() == grpc.StatusCode.OK else f"{call.code().name}: {call.details()}"


class Reply(NamedTuple):
    status: int
    headers: http.client.HTTPMessage
    body: bytes


def fetch(
    address: str,
    path: str,
    body: bytes | None = None,
    headers: Mapping[str, str] | None = None,
    tls: ssl.SSLContext | None = None,
) -> Reply:
    """GET, or POST if there is a body."""
    connection = (
        http.client.HTTPSConnection(address, timeout=120, context=tls)
        if tls
        else http.client.HTTPConnection(address, timeout=120)
    )
    with contextlib.closing(connection):
        connection.request("GET" if body is None else "POST", path, body, dict(headers or {}))
        reply = connection.getresponse()
        return Reply(reply.status, reply.headers, reply.read())


def metric(server: harness.Server, name: str, **labels: str) -> float:
    """The sum of the series that have these labels."""
    text = fetch(server.http_address, "/metrics").body.decode()
    return sum(
        float(value)
        for found, value in re.findall(rf"^{name}(\{{.*\}}|) (\S+)$", text, re.M)
        if all(f'{key}="{wanted}"' in found for key, wanted in labels.items())
    )


@contextlib.contextmanager
def answering(server: harness.Server, images: int) -> Iterator[None]:
    """Fails unless the server classifies exactly that many within the block."""
    before = metric(server, "semscene_images_total", code="OK")
    yield
    answered = metric(server, "semscene_images_total", code="OK") - before
    if answered != images:
        raise RuntimeError(f"{answered:.0f} of {images} images were answered")


def connect(address: str) -> socket.socket:
    host, port = address.rsplit(":", 1)
    return socket.create_connection((host, int(port)), timeout=120)


def stalled_post(address: str, sent: int, promised: int = 30 << 20) -> socket.socket:
    """Starts an HTTP upload and stops after `sent` bytes."""
    caller = connect(address)
    head = f"POST /v1/classify HTTP/1.1\r\nHost: localhost\r\nContent-Length: {promised}\r\n\r\n"
    caller.sendall(head.encode() + bytes(sent))
    return caller


Forwarder = Callable[[socket.socket, socket.socket], None]


def forward_bytes(source: socket.socket, target: socket.socket, limit: int = sys.maxsize) -> None:
    """Copies at most `limit` bytes, and leaves both sockets open."""
    with contextlib.suppress(OSError):
        while limit > 0 and (data := source.recv(min(limit, 1 << 18))):
            target.sendall(data)
            limit -= len(data)


def stalling_link(address: str, passed: int) -> contextlib.AbstractContextManager[str]:
    """An address that leads to the server, but carries only `passed` bytes of each connection."""
    return run_tcp_proxy(address, functools.partial(forward_bytes, limit=passed), forward_bytes)


def run_delaying_proxy(address: str, rtt_seconds: float) -> contextlib.AbstractContextManager[str]:
    """A proxy that delays each direction by half of `rtt_seconds`, with no bandwidth limit."""

    def forward_delayed(source: socket.socket, target: socket.socket) -> None:
        chunks: queue.SimpleQueue[tuple[float, bytes] | None] = queue.SimpleQueue()

        def send_chunks() -> None:
            with contextlib.suppress(OSError):
                for due_time, data in iter(chunks.get, None):
                    if (delay := due_time - time.monotonic()) > 0:
                        time.sleep(delay)
                    target.sendall(data)
                target.shutdown(socket.SHUT_WR)

        threading.Thread(target=send_chunks, daemon=True).start()
        with contextlib.suppress(OSError):
            while data := source.recv(1 << 20):
                chunks.put((time.monotonic() + rtt_seconds / 2, data))
        chunks.put(None)

    return run_tcp_proxy(address, forward_delayed, forward_delayed)


@contextlib.contextmanager
def run_tcp_proxy(
    address: str, forward_upstream: Forwarder, forward_downstream: Forwarder
) -> Iterator[str]:
    """Yields a loopback address that leads to `address`. Each forwarder runs on its own thread."""
    listener = socket.create_server(("127.0.0.1", 0), backlog=512)
    sockets = [listener]

    def accept() -> None:
        with contextlib.suppress(OSError):
            while True:
                near, far = listener.accept()[0], connect(address)
                sockets.extend((near, far))
                for forward, ends in (
                    (forward_upstream, (near, far)),
                    (forward_downstream, (far, near)),
                ):
                    ends[1].setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
                    threading.Thread(target=forward, args=ends, daemon=True).start()

    threading.Thread(target=accept, daemon=True).start()
    try:
        yield f"127.0.0.1:{listener.getsockname()[1]}"
    finally:
        for one in sockets:
            with contextlib.suppress(OSError):
                one.shutdown(socket.SHUT_RDWR)
            one.close()


def enlarged(jpeg: bytes, width: int, height: int, **options: object) -> bytes:
    """The photo at another size, with grain so that the file is as large as a camera's."""
    photo = Image.open(io.BytesIO(jpeg)).resize((width, height))
    grain = Image.effect_noise((width, height), 40).convert("RGB")
    file = io.BytesIO()
    Image.blend(photo, grain, 0.15).save(file, "JPEG", quality=88, **options)
    return file.getvalue()


def flat_jpeg(width: int, height: int, **options: object) -> bytes:
    file = io.BytesIO()
    Image.new("L", (width, height), 128).save(file, "JPEG", **options)
    return file.getvalue()


def padded(jpeg: bytes, megabytes: float) -> bytes:
    """Still the same photo: decoders ignore what follows a JPEG's end."""
    return jpeg.ljust(int(megabytes * 2**20), b"\0")


def claiming_size(jpeg: bytes, side: int) -> bytes:
    """A baseline JPEG whose header lies about its size."""
    at = jpeg.index(b"\xff\xc0") + 5
    return jpeg[:at] + struct.pack(">HH", side, side) + jpeg[at + 4 :]
