"""The weights download, against a mock model hub on loopback."""

import hashlib
import os
import ssl
import subprocess
import threading
import time
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from email.message import Message
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path

import harness
import pytest

REPOSITORY = "timm/mobilenetv4_conv_small.e2400_r224_in1k"
REVISION = "331fb803779522b685cf942e15f914fb6741c1eb"
SHA256 = "7a7102ec18f62bbfb555b6fe829bbb5af749516b84174926c29ffdfdfc03aec4"
HUB_CACHE_ENTRY = "models--" + REPOSITORY.replace("/", "--")


@dataclass
class Response:
    status: int = 200
    headers: tuple[tuple[str, str], ...] = ()
    body: bytes = b""


class MockHub(ThreadingHTTPServer):
    def __init__(self, weights: bytes, tls: ssl.SSLContext | None) -> None:
        super().__init__(("127.0.0.1", 0), MockHubHandler)
        if tls:
            self.socket = tls.wrap_socket(self.socket, server_side=True)
        self.url = f"{'https' if tls else 'http'}://127.0.0.1:{self.server_port}"
        self.weights = weights
        self.queued_responses: list[Response] = []  # Sent before the file is served.
        self.supports_range = True
        self.requests: list[Message] = []
        self.request_times: list[float] = []

    def get_header_values(self, name: str) -> list[str | None]:
        return [request[name] for request in self.requests]


class MockHubHandler(BaseHTTPRequestHandler):
    server: MockHub

    def do_GET(self) -> None:
        hub = self.server
        hub.requests.append(self.headers)
        hub.request_times.append(time.monotonic())
        size = len(hub.weights)
        if hub.queued_responses:
            response = hub.queued_responses.pop(0)
        elif self.headers["Range"] and hub.supports_range:
            start = int(self.headers["Range"].removeprefix("bytes=").removesuffix("-"))
            content_range = ("Content-Range", f"bytes {start}-{size - 1}/{size}")
            response = Response(206, (content_range,), hub.weights[start:])
        else:
            response = Response(200, (("Content-Length", str(size)),), hub.weights)
        self.send_response(response.status)
        for name, value in response.headers:
            self.send_header(name, value)
        self.end_headers()
        self.wfile.write(response.body)


@pytest.fixture(scope="module")
def weights() -> bytes:
    """The file that the build downloaded."""
    user_cache = Path(os.environ.get("XDG_CACHE_HOME") or Path.home() / ".cache")
    cache = Path(os.environ.get("SEMSCENE_CACHE") or user_cache / "semscene")
    directory = Path(os.environ.get("SEMSCENE_WEIGHTS") or cache / "weights")
    for path in (directory / REPOSITORY / "model.safetensors", directory / "model.safetensors"):
        if path.is_file() and hashlib.sha256(contents := path.read_bytes()).hexdigest() == SHA256:
            return contents
    pytest.skip(f"the weights of {REPOSITORY} are not in {directory}")


@pytest.fixture
def start_hub(weights: bytes) -> Iterator[Callable[..., MockHub]]:
    hubs: list[MockHub] = []

    def start(tls: ssl.SSLContext | None = None) -> MockHub:
        hubs.append(MockHub(weights, tls))
        threading.Thread(target=hubs[-1].serve_forever, args=(0.01,)).start()
        return hubs[-1]

    yield start
    for hub in hubs:
        hub.shutdown()
        hub.server_close()


@pytest.fixture
def hub(start_hub: Callable[..., MockHub]) -> MockHub:
    return start_hub()


RunTrain = Callable[..., subprocess.CompletedProcess[str]]


@pytest.fixture
def run_train(hub: MockHub, scenes: Path, tmp_path: Path) -> RunTrain:
    """Trains with `tmp_path` as the home directory, and no variables but the given ones."""

    def run(**variables: object) -> subprocess.CompletedProcess[str]:
        inherited = {name: value for name, value in os.environ.items() if "SAN_OPTIONS" in name}
        environment = inherited | {"HOME": tmp_path, "HF_ENDPOINT": hub.url} | variables
        return subprocess.run(
            [harness.PROGRAM, "train", scenes / "photos", "-o", tmp_path / "m.semscene"],
            env={name: str(value) for name, value in environment.items()},
            capture_output=True,
            text=True,
            check=False,
        )

    return run


def test_downloads_once_with_user_agent(hub: MockHub, run_train: RunTrain) -> None:
    assert [run_train().returncode, run_train(HF_HUB_OFFLINE=1).returncode] == [0, 0]
    version = harness.run("--version").stdout.split()[1]
    assert hub.get_header_values("User-Agent") == [f"semscene/{version}"]
    assert hub.get_header_values("Authorization") == [None]


@pytest.mark.parametrize(
    "variable", ["SSL_CERT_FILE", "CURL_CA_BUNDLE", "REQUESTS_CA_BUNDLE", "SSL_CERT_DIR"]
)
def test_trusts_private_authority(
    variable: str, start_hub: Callable[..., MockHub], run_train: RunTrain, tmp_path: Path
) -> None:
    certificate, key = tmp_path / "hub.pem", tmp_path / "hub.key"
    options = "-x509 -newkey ed25519 -nodes -subj /CN=hub -addext subjectAltName=IP:127.0.0.1"
    for arguments in (
        ["req", *options.split(), "-out", certificate, "-keyout", key],
        ["rehash", tmp_path],
    ):
        subprocess.run(["openssl", *arguments], check=True, capture_output=True)
    context = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
    context.load_cert_chain(certificate, key)
    endpoint = start_hub(context).url

    untrusted = run_train(HF_ENDPOINT=endpoint)
    assert untrusted.returncode == 2 and "set SSL_CERT_FILE" in untrusted.stderr
    authority = {variable: tmp_path if variable == "SSL_CERT_DIR" else certificate}
    trusted = run_train(HF_ENDPOINT=endpoint, **authority)
    assert trusted.returncode == 0, trusted.stderr


def test_unreadable_authority_names_its_variable(run_train: RunTrain, tmp_path: Path) -> None:
    result = run_train(CURL_CA_BUNDLE=tmp_path / "absent.pem")
    assert result.returncode == 2 and f"CURL_CA_BUNDLE={tmp_path}/absent.pem" in result.stderr


@pytest.mark.parametrize("host", ["127.0.0.1", "localhost"])
def test_token_is_not_sent_to_another_server(
    host: str, hub: MockHub, start_hub: Callable[..., MockHub], run_train: RunTrain
) -> None:
    storage = start_hub()
    locations = ("/moved", f"http://{host}:{storage.server_port}/blob")
    hub.queued_responses = [Response(302, (("Location", location),)) for location in locations]
    assert run_train(HF_TOKEN="secret").returncode == 0
    assert hub.get_header_values("Authorization") == ["Bearer secret"] * 2
    assert storage.get_header_values("Authorization") == [None]


def test_reads_token_file_and_reports_rejection(
    hub: MockHub, run_train: RunTrain, tmp_path: Path
) -> None:
    (tmp_path / "token").write_text("secret\n")
    hub.queued_responses = [Response(401), Response(401)]
    result = run_train(HF_HOME=tmp_path)
    assert hub.get_header_values("Authorization") == ["Bearer secret", None]
    assert result.returncode == 2 and "set HF_TOKEN" in result.stderr
    assert "secret" not in result.stderr


def test_password_in_endpoint_overrides_token(hub: MockHub, run_train: RunTrain) -> None:
    hub.queued_responses = [Response(404)]
    result = run_train(HF_ENDPOINT=hub.url.replace("//", "//user:secret@"), HF_TOKEN="token")
    assert hub.get_header_values("Authorization") == ["Basic dXNlcjpzZWNyZXQ="]
    assert "404" in result.stderr and "secret" not in result.stderr


def test_honors_retry_after(hub: MockHub, run_train: RunTrain) -> None:
    hub.queued_responses = [Response(429, (("Retry-After", "1"),))]
    assert run_train().returncode == 0
    assert hub.request_times[1] - hub.request_times[0] >= 1


def test_rejects_excessive_retry_after(hub: MockHub, run_train: RunTrain) -> None:
    hub.queued_responses = [Response(503, (("Retry-After", "3600"),))]
    assert "Retry-After is 3600 s" in run_train().stderr


def test_stops_after_five_attempts(hub: MockHub, run_train: RunTrain) -> None:
    hub.queued_responses = [Response(503)] * 6
    assert "503 (5 attempts)" in run_train().stderr
    assert len(hub.requests) == 5


@pytest.mark.parametrize("has_content_length", [True, False])
def test_resumes_truncated_response(
    has_content_length: bool, hub: MockHub, run_train: RunTrain
) -> None:
    headers = (("Content-Length", str(len(hub.weights))),) if has_content_length else ()
    hub.queued_responses = [
        Response(200, headers, hub.weights[:100_000]),
        Response(503, body=b"busy"),
    ]
    assert run_train().returncode == 0
    assert hub.get_header_values("Range") == [None, "bytes=100000-", "bytes=100000-"]


def test_restarts_if_range_is_unsupported(hub: MockHub, run_train: RunTrain) -> None:
    hub.queued_responses = [Response(body=hub.weights[:1000])]
    hub.supports_range = False
    assert run_train().returncode == 0
    assert hub.get_header_values("Range") == [None, "bytes=1000-", None]


def test_rejects_wrong_contents(hub: MockHub, run_train: RunTrain, tmp_path: Path) -> None:
    hub.weights = bytes(len(hub.weights))
    assert "wrong SHA-256" in run_train().stderr
    assert not (tmp_path / ".cache").exists()


def test_offline_mode_sends_no_request(hub: MockHub, run_train: RunTrain) -> None:
    result = run_train(HF_HUB_OFFLINE="True")
    assert result.returncode == 2 and "HF_HUB_OFFLINE is set" in result.stderr
    assert hub.requests == []


@pytest.mark.parametrize(
    ("variables", "path"),
    [
        ({}, f".cache/huggingface/hub/{HUB_CACHE_ENTRY}/blobs/{SHA256}"),
        ({"HF_HOME": "~/hf"}, f"hf/hub/{HUB_CACHE_ENTRY}/snapshots/{REVISION}/model.safetensors"),
        ({"HF_HUB_CACHE": "~/hub"}, f"hub/{HUB_CACHE_ENTRY}/blobs/{SHA256}"),
    ],
)
def test_reads_hub_cache(
    variables: dict[str, str], path: str, hub: MockHub, run_train: RunTrain, tmp_path: Path
) -> None:
    (tmp_path / path).parent.mkdir(parents=True)
    (tmp_path / path).write_bytes(hub.weights)
    assert run_train(**variables).returncode == 0
    assert hub.requests == []


def test_trains_with_unwritable_home(run_train: RunTrain, tmp_path: Path) -> None:
    (tmp_path / "file").touch()  # Unlike permissions, this also stops root.
    result = run_train(HOME=tmp_path / "file")
    assert result.returncode == 0 and (tmp_path / "m.semscene").exists()
    assert "warning: the weights are not cached" in result.stderr
    assert "SEMSCENE_CACHE" in result.stderr
