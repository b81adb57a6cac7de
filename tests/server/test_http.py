import base64
import hashlib
import http.client
import json
import re
import subprocess
from pathlib import Path

import callers
import harness
import pytest
from callers import api, fetch
from google.protobuf import json_format


def curl(server: harness.Server, *arguments: object) -> tuple[int, dict]:
    command = ["curl", "-sS", "--noproxy", "*", "-w", "%{http_code}", *map(str, arguments)]
    printed = subprocess.check_output([*command, f"{server.http_address}/v1/classify"])
    return int(printed[-3:]), json.loads(printed[:-3])


def test_gives_what_grpc_gives(server: harness.Server, photo: Path) -> None:
    path = "/v1/classify?model=outdoor&id=a%20b+%C3%A9&details=description%2Cexplanation"
    reply = fetch(server.http_address, path, photo.read_bytes())
    details = api.Details(description=True, explanation=True)
    request = api.ClassifyRequest(id="a b é", image=photo.read_bytes(), details=details)
    client = callers.client(server.address)
    assert json_format.Parse(reply.body, api.ClassifyResponse()) == client.Classify(request)
    assert "model_version" in json.loads(reply.body)
    models = json_format.Parse(
        fetch(server.http_address, "/v1/models").body, api.ListModelsResponse()
    )
    assert models == client.ListModels(api.ListModelsRequest())


def test_what_curl_users_type(server: harness.Server, photo: Path) -> None:
    plain = ["--data-binary", f"@{photo}"]
    expected = curl(server, *plain)
    assert expected[0] == 200
    for arguments in (
        [*plain, "-H", "Content-Type:"],
        [*plain, "-H", "Transfer-Encoding: chunked"],
        [*plain, "-H", "Expect: 100-continue", "--expect100-timeout", 600, "--max-time", 300],
        [*plain, "--http1.0"],
        [*plain, "--http2"],
        ["-F", f"file=@{photo}"],
    ):
        assert curl(server, *arguments) == expected, arguments
    for arguments, status, message in (
        (["-d", f"@{photo}"], 400, "--data-binary @FILE"),
        (["--data-binary", photo], 400, "--data-binary @FILE"),
        (["-F", f"a=@{photo}", "-F", "model=outdoor"], 400, "one file and nothing else"),
        (["--json", '{"image": "AA=="}'], 400, "not JSON"),
        (["-X", "POST"], 400, "no body"),
        (["-T", photo], 405, "use POST"),
        ([*plain, "-H", "Content-Encoding: gzip"], 415, "no Content-Encoding"),
    ):
        got, answer = curl(server, *arguments)
        assert got == status and message in answer["error"]["message"], arguments


@pytest.mark.parametrize(
    ("path", "status", "code", "message"),
    [
        ("/v1/classify?model=indoor", 404, 5, "this server has outdoor"),
        ("/v1/classify?model=/etc/passwd", 404, 5, "no model named"),
        ("/v1/classify?details=all", 400, 3, "concept_map"),
        ("/v1/classify?url=x", 400, 3, 'no parameter "url"'),
        ("/v1/classify?id=%ff", 400, 3, "not UTF-8"),
        ("/classify", 404, 5, "POST /v1/classify"),
        ("/v1/models", 405, 3, "use GET"),
    ],
)
def test_errors_name_the_cause(
    server: harness.Server, photo: Path, path: str, status: int, code: int, message: str
) -> None:
    # A large body shows that the reply survives being sent before the body is read.
    reply = fetch(server.http_address, path, callers.padded(photo.read_bytes(), 5))
    error = json.loads(reply.body)["error"]
    assert (reply.status, error["code"]) == (status, code) and message in error["message"]


@pytest.mark.parametrize(
    ("sent", "status"),
    [
        (b"POST /v1/classify HTTP/1.1\r\nContent-Length: 1000000000\r\n\r\n", 413),
        (b"POST /v1/classify HTTP/1.1\r\nTransfer-Encoding: chunked\r\n\r\n5000000\r\n", 413),
        (b"GET / HTTP/1.1\r\nCookie: " + b"x" * 20_000 + b"\r\n\r\n", 431),
        (b"PRI * HTTP/2.0\r\n\r\nSM\r\n\r\n", 400),
    ],
    ids=["length", "chunk", "headers", "grpc"],
)
def test_refuses_before_the_body(server: harness.Server, sent: bytes, status: int) -> None:
    with callers.connect(server.http_address) as caller:
        caller.sendall(sent)
        assert caller.recv(100).startswith(b"HTTP/1.1 %d " % status)


def test_one_connection_serves_many_requests(server: harness.Server, photo: Path) -> None:
    connection = http.client.HTTPConnection(server.http_address)
    for method, path, body, status in (
        ("POST", "/v1/classify", photo.read_bytes(), 200),
        ("POST", "/v1/classify", b"text", 400),
        ("HEAD", "/", None, 200),
        ("GET", "/readyz", None, 200),
    ):
        connection.request(method, path, body)
        reply = connection.getresponse()
        reply.read()
        assert reply.status == status and not reply.will_close


def test_other_sites_cannot_use_a_local_server(server: harness.Server, photo: Path) -> None:
    own = f"http://{server.http_address}"
    for headers, status in (
        ({"Origin": own}, 200),
        ({"Host": "localhost:8080", "Origin": "http://localhost:8080"}, 200),
        ({"Origin": "https://example.com"}, 403),
        ({"Origin": "http://127.0.0.1:1", "Sec-Fetch-Site": "same-site"}, 403),
        ({"Origin": "null"}, 403),
        ({"Host": "example.com", "Origin": "http://example.com"}, 403),
    ):
        reply = fetch(server.http_address, "/v1/classify", photo.read_bytes(), headers)
        assert reply.status == status, headers


def test_the_page_may_run_only_its_own_script(server: harness.Server) -> None:
    page = fetch(server.http_address, "/")
    policy = page.headers["Content-Security-Policy"]
    script = re.search(rb"<script[^>]*>(.*?)</script>", page.body, re.S)[1]
    digest = base64.b64encode(hashlib.sha256(script).digest()).decode()
    assert f"default-src 'none'; script-src 'sha256-{digest}';" in policy
    assert "frame-ancestors 'none'" in policy
