"""The alert rules and the scrape configuration, against the metrics of a running server."""

import json
import re
import subprocess
from collections.abc import Callable
from pathlib import Path

import callers
import harness
import pytest
from callers import api, fetch
from certificates import create_certificate

PROMETHEUS_DIRECTORY = harness.ROOT / "deploy/prometheus"


def scrape_series(server: harness.Server) -> dict[str, float]:
    text = fetch(server.http_address, "/metrics").body.decode()
    return {name: float(value) for name, value in re.findall(r"^(semscene.*) (\S+)$", text, re.M)}


def check_alerts(
    server: harness.Server, send_load: Callable[[], object], expected: list[str], directory: Path
) -> None:
    """Asserts which alerts fire if the server gets the same load every minute for 20 minutes."""
    before = scrape_series(server)
    send_load()
    input_series = [{"series": 'up{job="semscene"}', "values": "1x20"}]
    for name, value in scrape_series(server).items():
        increase = value - before.get(name, 0)
        input_series.append({"series": name, "values": f"{value:f}+{abs(increase):f}x20"})
    query = {
        "expr": 'count by (alertname) (ALERTS{alertstate="firing"})',
        "eval_time": "20m",
        "exp_samples": [{"labels": f'{{alertname="{name}"}}', "value": 1} for name in expected],
    }
    test = {"interval": "1m", "input_series": input_series, "promql_expr_test": [query]}
    rules_test = {"rule_files": [str(PROMETHEUS_DIRECTORY / "alerts.yml")], "tests": [test]}
    (directory / "test.yml").write_text(json.dumps(rules_test))
    subprocess.run(["promtool", "test", "rules", directory / "test.yml"], check=True)


def test_rules_pass_their_unit_tests() -> None:
    subprocess.run(
        ["promtool", "test", "rules", PROMETHEUS_DIRECTORY / "alerts_test.yml"], check=True
    )


def test_new_healthy_server_fires_no_alert(photo: Path, tmp_path: Path) -> None:
    with harness.Server("--workers", 1) as server:

        def send_load() -> None:
            for body in photo.read_bytes(), b"not an image":
                fetch(server.http_address, "/v1/classify", body)

        check_alerts(server, send_load, [], tmp_path)


@pytest.mark.parametrize("protocol", ["grpc", "http"])
def test_rejected_calls_fire_overload_alert(photo: Path, tmp_path: Path, protocol: str) -> None:
    image = callers.enlarged(photo.read_bytes(), 1500, 1000, progressive=True)
    with harness.Server("--workers", 1, "--max-queue", 1) as server:

        def send_grpc_load() -> None:
            client = callers.client(server.address)
            calls = [client.Classify.future(api.ClassifyRequest(image=image)) for _ in range(20)]
            assert any("queue is full" in outcome for outcome in [*map(callers.outcome, calls)])

        def send_http_load() -> None:
            posts = [callers.stalled_post(server.http_address, 0, len(image)) for _ in range(20)]
            for post in posts:
                post.sendall(image)
            assert b"429" in [post.recv(100)[9:12] for post in posts]

        send_load = send_grpc_load if protocol == "grpc" else send_http_load
        check_alerts(server, send_load, ["SemsceneOverloaded"], tmp_path)


def test_kubernetes_configuration_scrapes_tls_server(tmp_path: Path) -> None:
    cert, key = create_certificate(tmp_path, "server", "DNS:semscene-headless")
    (tmp_path / "ca.crt").symlink_to(cert)
    (tmp_path / "alerts.yml").symlink_to(PROMETHEUS_DIRECTORY / "alerts.yml")
    (tmp_path / "token").write_text("secret\n")
    config = (PROMETHEUS_DIRECTORY / "kubernetes.yml").read_text()
    config = config.replace("/etc/prometheus/semscene", str(tmp_path)).replace("15s", "1s")
    (config_path := tmp_path / "prometheus.yml").write_text(config)
    subprocess.run(["promtool", "check", "config", config_path], check=True)

    flags = "--tls-cert", cert, "--tls-key", key, "--token-file", tmp_path / "token"
    with harness.Server("--workers", 1, "--log-level", "debug", *flags) as server:
        static_target = f"static_configs: [{{targets: ['{server.http_address}']}}]"
        config, replacement_count = re.subn(r"dns_sd_configs:\n.*", static_target, config)
        assert replacement_count == 1
        config_path.write_text(config)
        command = ["prometheus", "--web.listen-address=127.0.0.1:0", f"--config.file={config_path}"]
        with subprocess.Popen([*command, f"--storage.tsdb.path={tmp_path}/data"]) as prometheus:
            try:
                harness.wait_until(lambda: 'method="/metrics"' in server.log())
            finally:
                prometheus.kill()
        assert re.search(r'method="/metrics".* code="OK"', server.log())
