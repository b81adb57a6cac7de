"""Starting, reloading and stopping."""

import http.client
import os
import queue
import re
import shutil
import signal
import subprocess
import time
from pathlib import Path

import callers
import grpc
import harness
import pytest
from callers import api, fetch, metric
from grpc_health.v1 import health_pb2, health_pb2_grpc
from trials.common import post, repeating, stream, unary


@pytest.fixture(scope="module")
def trained(scenes: Path, tmp_path_factory: pytest.TempPathFactory) -> Path:
    model = tmp_path_factory.mktemp("model") / "mine.semscene"
    harness.run("train", scenes / "photos", "-o", model).check_returncode()
    return model


def classify(server: harness.Server, photo: Path, model: str = "") -> api.ClassifyResponse:
    request = api.ClassifyRequest(image=photo.read_bytes(), model=model)
    return callers.client(server.address).Classify(request)


def test_serves_several_models(trained: Path, photo: Path) -> None:
    with harness.Server(
        env={"SEMSCENE_MODEL": f"{trained},outdoor", "SEMSCENE_HTTP": "off"}
    ) as server:
        assert server.http_address == ""
        first, second = classify(server, photo), classify(server, photo, "outdoor")
        assert (first.model, first.label, second.model) == ("mine", "bay", "outdoor")
        assert first.model_version != second.model_version
    flags = "--listen", "127.0.0.1:0", "--http", "off", "--model", trained, "--model", trained
    assert "already named" in harness.run("serve", *flags).stderr


def test_follows_kubernetes_symlink_swaps_past_bad_files(
    trained: Path, photo: Path, tmp_path: Path
) -> None:
    def publish(name: str, contents: bytes | None) -> None:
        (tmp_path / name).mkdir()
        if contents is not None:
            (tmp_path / name / "scene.semscene").write_bytes(contents)
        (tmp_path / "..next").symlink_to(name)
        (tmp_path / "..next").rename(tmp_path / "..data")

    publish("..1", harness.OUTDOOR_MODEL.read_bytes())
    (tmp_path / "scene.semscene").symlink_to("..data/scene.semscene")
    with harness.Server("--model", tmp_path / "scene.semscene") as server:
        image, before = photo.read_bytes(), classify(server, photo)
        with repeating(
            unary(server, image), stream(server, image, 20), post(server, image)
        ) as seen:
            publish("..2", trained.read_bytes()[:-100])
            harness.wait_until(lambda: "cut short" in server.log())
            publish("..3", None)
            harness.wait_until(lambda: "No such file" in server.log())
            assert classify(server, photo) == before
            publish("..4", trained.read_bytes())
            harness.wait_until(lambda: classify(server, photo).label == "bay")
        assert set(seen) == {"OK"}
        version = classify(server, photo).model_version
        assert version != before.model_version
        assert metric(server, "semscene_model_info") == 1
        assert metric(server, "semscene_model_info", version=version) == 1
        assert metric(server, "semscene_reloads_total", result="failed") == 2
        assert metric(server, "semscene_reloads_total", result="loaded") == 1


def test_follows_a_file_copied_in_place_and_obeys_sighup(
    trained: Path, photo: Path, tmp_path: Path
) -> None:
    served = shutil.copy(harness.OUTDOOR_MODEL, tmp_path)
    with harness.Server("--model", served) as server:
        shutil.copy2(trained, served)  # With an older time on it.
        harness.wait_until(lambda: classify(server, photo).label == "bay")
        server.process.send_signal(signal.SIGHUP)
        harness.wait_until(lambda: "is still version" in server.log())


def test_reload_removes_series_of_removed_classes(
    trained: Path, photo: Path, tmp_path: Path
) -> None:
    served = shutil.copy(harness.OUTDOOR_MODEL, tmp_path / "scene.semscene")
    with harness.Server("--model", served, "--model", "outdoor") as server:

        def get_labels(model: str) -> set[str]:
            text = fetch(server.http_address, "/metrics").body.decode()
            return set(re.findall(rf'labels_total{{label="(.*)",model="{model}"}}', text))

        outdoor_labels = get_labels("scene")
        assert "coast" in outdoor_labels
        shutil.copy(trained, served)
        harness.wait_until(lambda: get_labels("scene") == {"bay", "meadow", "quarry", "(none)"}, 20)
        assert get_labels("outdoor") == outdoor_labels
        shutil.copy(harness.OUTDOOR_MODEL, served)
        harness.wait_until(lambda: get_labels("scene") == outdoor_labels, 20)
        label = classify(server, photo).label
        assert metric(server, "semscene_labels_total", model="scene", label=label) == 1


def test_sigterm_reports_not_ready_but_serves_through_the_delay(photo: Path) -> None:
    with harness.Server("--drain-delay", 600) as server:
        health = health_pb2_grpc.HealthStub(callers.channel(server.address))
        watch = health.Watch(health_pb2.HealthCheckRequest())
        assert next(watch).status == health_pb2.HealthCheckResponse.SERVING
        server.process.terminate()
        assert next(watch).status == health_pb2.HealthCheckResponse.NOT_SERVING
        assert fetch(server.http_address, "/readyz").status == 503
        assert fetch(server.http_address, "/healthz").status == 200
        assert classify(server, photo).label
        assert fetch(server.http_address, "/v1/classify", photo.read_bytes()).status == 200
        server.process.terminate()  # A second signal ends the delay.
        assert server.process.wait(60) == 0
        assert watch.code() == grpc.StatusCode.UNAVAILABLE


@pytest.mark.parametrize("stop", [signal.SIGTERM, signal.SIGINT])
def test_stopping_finishes_what_was_admitted_and_waits_for_nobody_else(
    photo: Path, stop: signal.Signals
) -> None:
    delay = 600 if stop == signal.SIGINT else 0.1  # Ctrl-C skips it.
    with harness.Server("--workers", 1, "--drain-delay", delay) as server:
        request, client = (
            api.ClassifyRequest(image=photo.read_bytes()),
            callers.client(server.address),
        )
        feed = queue.Queue()
        feed.put(request)
        idle_stream = client.ClassifyStream(iter(feed.get, None))
        next(idle_stream)
        with callers.stalled_post(server.http_address, 100), callers.connect(server.http_address):
            calls = [client.Classify.future(request) for _ in range(200)]
            harness.wait_until(
                lambda: metric(server, "semscene_stage_seconds_count", stage="receive") == 200
            )
            server.process.send_signal(stop)
            assert server.process.wait(15) == 0  # Sooner than the server gives up on a call.
        assert {callers.outcome(call) for call in calls} == {"OK"}
        assert callers.outcome(idle_stream).startswith("UNAVAILABLE: the server is shutting down")
        feed.put(None)


def test_old_connections_make_way_without_losing_a_call(photo: Path) -> None:
    with harness.Server("--max-connection-age", 0.3, "--log-level", "debug") as server:
        kept = http.client.HTTPConnection(server.http_address)
        kept.request("GET", "/healthz")
        kept.getresponse().read()
        # With gRPC's default options, which resend a call that the server never saw.
        client = callers.stubs.SceneClassifierStub(grpc.insecure_channel(server.address))
        feed, request = queue.Queue(), api.ClassifyRequest(image=photo.read_bytes())
        old_stream = client.ClassifyStream(iter(feed.get, None))

        def connections_so_far() -> int:
            client.Classify(request)
            return len(set(re.findall(r'Classify" peer="(\S+)"', server.log())))

        harness.wait_until(lambda: connections_so_far() >= 3)
        time.sleep(0.3)
        feed.put(request)
        feed.put(None)
        assert len(list(old_stream)) == 1
        kept.request("GET", "/healthz")
        assert kept.getresponse().will_close


def test_workers_follow_the_affinity_mask() -> None:
    core = min(os.sched_getaffinity(0))
    flags = "--listen", "127.0.0.1:0", "--http", "off"
    command = ["taskset", "-c", str(core), harness.PROGRAM, "serve", *flags]
    with subprocess.Popen(command, stderr=subprocess.PIPE, text=True) as process:
        ready = next(line for line in process.stderr if "listening on" in line)
        process.terminate()
    assert "with 1 worker" in ready
