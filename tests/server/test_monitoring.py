"""The metrics and the log."""

import json
import re
from pathlib import Path

import callers
import harness
import pytest
from callers import api, fetch, metric

FORGERY = 'x"\n2030-01-01T00:00:00.000Z error forged\r\x1f\x1b[2J\u2028 label="y'


def test_metrics_count_calls_stages_and_labels(photo: Path) -> None:
    with harness.Server("--workers", 3) as server:
        client, good = callers.client(server.address), api.ClassifyRequest(image=photo.read_bytes())
        label = client.Classify(good).label
        client.Classify.future(api.ClassifyRequest(image=b"text")).code()
        list(client.ClassifyStream(iter([good, api.ClassifyRequest(model="x"), good])))
        fetch(server.http_address, "/v1/classify", good.image)
        fetch(server.http_address, "/made/up")

        for expected, name, labels in (
            (1, "calls_total", {"method": callers.CLASSIFY, "code": "OK"}),
            (1, "calls_total", {"method": callers.CLASSIFY, "code": "INVALID_ARGUMENT"}),
            (1, "calls_total", {"method": "/v1/classify", "code": "OK"}),
            (1, "calls_total", {"method": "other", "code": "NOT_FOUND"}),
            (4, "images_total", {"code": "OK"}),
            (1, "images_total", {"code": "NOT_FOUND"}),
            (4, "labels_total", {"model": "outdoor", "label": label}),
            (3, "stage_seconds_count", {"stage": "receive"}),
            (5, "stage_seconds_count", {"stage": "queue"}),
            (4, "stage_seconds_count", {"stage": "classify"}),
            (3, "workers", {}),
        ):
            assert metric(server, f"semscene_{name}", **labels) == expected, (name, labels)

        text = fetch(server.http_address, "/metrics").body.decode()
        assert 'label="(none)"' in text
        manual = (harness.ROOT / "docs/operating.md").read_text()
        assert [name for name in re.findall(r"# TYPE (\S+)", text) if name not in manual] == []


@pytest.mark.parametrize("form", ["text", "json"])
def test_callers_cannot_forge_a_log_line(photo: Path, form: str) -> None:
    with harness.Server("--log-format", form, "--log-level", "debug") as server:
        client = callers.client(server.address)
        request = api.ClassifyRequest(id=FORGERY, image=photo.read_bytes())
        label = client.Classify(request, metadata=[("x-request-id", 'trace "7"')]).label
        client.Classify.future(api.ClassifyRequest(model=FORGERY)).code()
        given = fetch(server.http_address, "/v1/classify?model=%0Aforged", b"x").headers[
            "X-Request-Id"
        ]
        with callers.connect(server.address) as noise:
            noise.sendall(b"\nforged\n" * 10)
            noise.recv(100)
        log = server.log()
    assert not re.search(r"[\x00-\x09\x0b-\x1f]|JFIF", log)
    if form == "json":
        records = [json.loads(line) for line in log.splitlines()]
        assert {record["level"] for record in records} == {"info", "debug"}
        traced = [record for record in records if record.get("request_id") == 'trace "7"']
        assert [record["message"] for record in traced] == ["image classified", "call ended"]
        assert traced[0]["label"] == label and traced[0]["id"].startswith('x"\\x0a2030')
        assert any(record.get("request_id") == given for record in records)
    else:
        assert all(re.match(r"\S+Z (info|debug) ", line) for line in log.splitlines())
        assert r'request_id="trace \"7\""' in log and ' label="y' not in log


def test_a_failure_to_start_is_json_too() -> None:
    ended = harness.run("serve", "--log-format", "json", "--listen", "nowhere")
    assert ended.returncode == 2 and "HOST:PORT" in json.loads(ended.stderr)["message"]


def test_the_manual_lists_every_flag() -> None:
    manual = (harness.ROOT / "docs/operating.md").read_text()
    flags = set(re.findall(r"^ +(--[a-z-]+)", harness.run("serve", "--help").stdout, re.M))
    assert len(flags) > 10 and [flag for flag in flags if f"| `{flag}" not in manual] == []
