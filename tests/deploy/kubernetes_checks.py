"""The manifests on a real control plane. Run by scripts/check/kubernetes, not by ctest."""

import collections
import itertools
import json
import os
import re
import shutil
import ssl
import threading
import time
import urllib.request
from collections.abc import Iterator
from pathlib import Path

import batch_job
import harness
import pytest
from deploy.cluster import Cluster, control_plane, shell, wait_until
from deploy.node import Node

DEPLOY = harness.ROOT / "deploy"
NAME = "semscene-headless"
TOKEN = "a-token"


@pytest.fixture(scope="module")
def node(tmp_path_factory: pytest.TempPathFactory) -> Iterator[Node]:
    folder = tmp_path_factory.mktemp("cluster")
    with control_plane(folder) as cluster:
        shell(
            f"cd {folder} && openssl req -x509 -newkey rsa:2048 -nodes -keyout key -out cert"
            f" -subj /CN={NAME} -addext subjectAltName=DNS:{NAME} 2>/dev/null"
        )
        secret = ("create", "secret")
        cluster.kubectl(*secret, "generic", "semscene-token", f"--from-literal=token={TOKEN}")
        cluster.kubectl(
            *secret, "tls", "semscene-tls", f"--cert={folder}/cert", f"--key={folder}/key"
        )
        node = Node(cluster, Path(os.environ["SEMSCENE_IMAGE"]))
        (node.claims / "semscene-models").mkdir(parents=True)
        shutil.copy(harness.OUTDOOR_MODEL, node.claims / "semscene-models/mine.semscene")
        node.start()
        yield node
        node.done.set()
        node.join()


@pytest.fixture
def cluster(node: Node) -> Cluster:
    return node.cluster


def ask(url: str, body: bytes | None = None, ca: Path | None = None) -> str:
    """One try, on a connection of its own."""
    context = ssl.create_default_context(cafile=ca) if ca else None
    if context:
        context.check_hostname = False
    request = urllib.request.Request(url, body, {"Authorization": f"Bearer {TOKEN}"})
    with urllib.request.urlopen(request, context=context, timeout=30) as reply:
        return reply.read().decode()


def test_the_namespace_turns_away_an_unrestricted_pod(cluster: Cluster) -> None:
    assert "violates PodSecurity" in cluster.kubectl("run", "lax", "--image=lax", check=False)


def test_the_base_is_ready_by_grpc_probes_and_has_the_alerts_metrics(
    cluster: Cluster, photo: Path
) -> None:
    cluster.kubectl("apply", "--validate=strict", "-k", DEPLOY / "kubernetes/base")
    wait_until("a ready pod", cluster.ready_addresses)
    http = f"http://{cluster.ready_addresses()[0]}:8080"
    assert json.loads(ask(f"{http}/v1/classify", photo.read_bytes()))["model"] == "outdoor"
    metrics = ask(f"{http}/metrics")
    # A counter of reloads appears with the first one.
    for name in re.findall(
        r"semscene_(?!reloads)\w+", (DEPLOY / "prometheus/alerts.yml").read_text()
    ):
        assert name in metrics

    token = {"SEMSCENE_TOKEN": TOKEN}
    flags = (photo, "--server", cluster.ready_addresses()[0])
    assert "unencrypted" in batch_job.start(*flags, env=token).communicate()[1]
    assert batch_job.start(*flags, "--no-tls", env=token).wait() == 0


def test_a_rolling_update_fails_no_image(node: Node, photo: Path, tmp_path: Path) -> None:
    cluster = node.cluster
    shutil.copytree(DEPLOY / "kubernetes", tmp_path / "mine")
    overlay = tmp_path / "mine/kustomization.yaml"
    overlay.write_text(overlay.read_text().replace("# - models", "- models"))
    cluster.kubectl("apply", "--validate=strict", "-k", overlay.parent)
    cluster.kubectl("scale", "deployment/semscene", "--replicas=2")

    def settled() -> bool:
        pods = cluster.get("pods")["items"]
        assert "Failed" not in [pod["status"]["phase"] for pod in pods]
        status = cluster.get("deployment", "semscene")["status"]
        return len(pods) == status.get("updatedReplicas") == status.get("availableReplicas") == 2

    wait_until("two pods with TLS", settled, 240)
    old = cluster.ready_addresses()
    hosts, ca, output = tmp_path / "hosts", cluster.folder / "cert", tmp_path / "results.csv"
    known = old

    def publish() -> None:
        (tmp_path / "next").write_text("".join(f"{address} {NAME}\n" for address in known))
        (tmp_path / "next").rename(hosts)

    publish()
    environment = {"SEMSCENE_TOKEN": TOKEN, **batch_job.hosts_from(hosts)}
    job = batch_job.start("-", "--server", NAME, "--tls-ca", ca, "-o", output, env=environment)
    paths = batch_job.link_photos(tmp_path / "photos", [photo], 120_000)
    outcomes: collections.Counter[str] = collections.Counter()
    done = threading.Event()

    def call_without_retries() -> None:
        for turn in itertools.takewhile(lambda _: not done.wait(0.02), itertools.count()):
            url = f"https://{known[turn % len(known)]}:8080/v1/classify"
            try:
                outcomes[json.loads(ask(url, photo.read_bytes(), ca))["model"]] += 1
            except OSError as error:
                outcomes[str(error)] += 1

    caller = threading.Thread(target=call_without_retries)
    caller.start()
    cluster.kubectl("rollout", "restart", "deployment/semscene")
    sent = 0
    try:
        while set(old) & set(known) or not settled():
            assert sent < len(paths), "the update did not finish"
            # Callers hear of each change two to five seconds late.
            latest = cluster.ready_addresses()
            for _ in range(20):
                batch_job.feed(job, paths[sent : sent + 50])
                sent += 50
                time.sleep(0.1)
            known = latest
            publish()
    finally:
        done.set()
        caller.join()
    print(batch_job.check_exactly_once(job, output, paths[:sent]), outcomes)
    assert list(outcomes) == ["mine"]
    assert [pod.process.poll() for pod in node.pods.values() if pod.address in old] == [0, 0]


def test_the_job_gives_each_photo_one_row(node: Node, photo: Path) -> None:
    paths = batch_job.link_photos(node.claims / "semscene-photos", [photo], 1000)
    results = node.claims / "semscene-results"
    results.mkdir()
    os.chown(results, 65532, 65532)
    node.cluster.kubectl("apply", "--validate=strict", "-k", DEPLOY / "kubernetes/job")
    node.cluster.kubectl("wait", "--for=condition=Complete", "--timeout=2m", "job/semscene-batch")
    rows = [row for part in results.glob("*.csv") for row in batch_job.read_rows(part)]
    assert sorted(row["path"] for row in rows) == [f"/photos/{Path(path).name}" for path in paths]


def test_kserves_container_serves_a_mounted_model(node: Node, photo: Path) -> None:
    text = (DEPLOY / "kserve/serving-runtime.yaml").read_text().replace("{{.Name}}", "mine")
    as_json = ("label", "--local", "-f-", "-ojson", "checked=yes")
    runtime = json.loads(node.cluster.kubectl(*as_json, stdin=text))["spec"]
    # What KServe's storage initialiser would add.
    runtime["containers"][0]["volumeMounts"].append({"name": "model", "mountPath": "/mnt/models"})
    model = {"name": "model", "persistentVolumeClaim": {"claimName": "semscene-models"}}
    spec = {"containers": runtime["containers"], "volumes": [*runtime["volumes"], model]}
    node.cluster.create("Pod", "kserve", spec=spec | {"automountServiceAccountToken": False})
    wait_until("the pod", lambda: "kserve" in node.pods)
    flags = (
        photo,
        "--server",
        f"{node.pods['kserve'].address}:9000",
        "--model",
        "mine",
        "--no-tls",
    )
    wait_until(
        "an answer", lambda: batch_job.start(*flags, env={"SEMSCENE_TOKEN": TOKEN}).wait() == 0, 30
    )
