"""A real Kubernetes control plane, in the network namespace that the caller has made for it."""

import json
import secrets
import subprocess
import time
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager
from pathlib import Path
from typing import Any

NETWORK = "10.244.0"
CONTROLLERS = "deployment,replicaset,job,endpointslice,serviceaccount,disruption"


def shell(command: str) -> None:
    subprocess.run(command, shell=True, check=True)


def wait_until(what: str, condition: Callable[[], object], seconds: float = 120) -> None:
    deadline = time.monotonic() + seconds
    while not condition():
        assert time.monotonic() < deadline, f"gave up waiting for {what}"
        time.sleep(0.5)


class Cluster:
    def __init__(self, folder: Path) -> None:
        self.folder = folder
        self.config = folder / "kubeconfig"

    def kubectl(self, *args: object, stdin: str = "", check: bool = True) -> str:
        """What it prints. Unless `check` is off, a failure or a warning raises."""
        flags = ["--kubeconfig", self.config, "--cache-dir", self.folder, "--warnings-as-errors"]
        command = ["kubectl", *map(str, [*flags, *args])]
        done = subprocess.run(command, input=stdin, capture_output=True, text=True)
        assert done.returncode == 0 or not check, done.stderr
        return done.stdout if done.returncode == 0 else done.stderr

    def get(self, *args: str) -> dict[str, Any]:
        return json.loads(self.kubectl("get", *args, "-ojson"))

    def create(self, kind: str, name: str, **fields: object) -> None:
        body = {"apiVersion": "v1", "kind": kind, "metadata": {"name": name}, **fields}
        self.kubectl("create", "-f-", stdin=json.dumps(body))

    def ready_addresses(self) -> list[str]:
        """What the cluster's DNS would give for the headless Service."""
        slices = self.get("endpointslices", "-lkubernetes.io/service-name=semscene-headless")
        endpoints = [each for part in slices["items"] for each in part["endpoints"] or []]
        return [each["addresses"][0] for each in endpoints if each["conditions"]["ready"]]


@contextmanager
def control_plane(folder: Path) -> Iterator[Cluster]:
    """Its default namespace enforces the restricted Pod Security level."""
    # `ip netns` keeps its names in /run, which this mount namespace now has to itself.
    shell("mount -t tmpfs run /run && ip link set lo up && ip link add pods type bridge")
    shell(f"ip link set pods address 02:00:00:00:00:01 up && ip addr add {NETWORK}.1/24 dev pods")
    shell(f"openssl genrsa -out {folder}/accounts.key 2048")
    token = secrets.token_hex()
    (folder / "tokens.csv").write_text(f"{token},admin,admin,system:masters\n")
    cluster = Cluster(folder)
    api = {
        "server": f"https://{NETWORK}.1:6443",
        "certificate-authority": f"{folder}/apiserver.crt",
    }
    config = {
        "clusters": [{"name": "check", "cluster": api}],
        "users": [{"name": "admin", "user": {"token": token}}],
        "contexts": [{"name": "check", "context": {"cluster": "check", "user": "admin"}}],
        "current-context": "check",
    }
    cluster.config.write_text(json.dumps(config))

    with ExitStack() as running:

        def start(command: str) -> None:
            with (folder / f"{command.split()[0]}.log").open("w") as log:
                process = subprocess.Popen(command.split(), cwd=folder, stdout=log, stderr=log)
            running.enter_context(process)
            running.callback(process.kill)

        start("etcd --unsafe-no-fsync")
        start(
            f"kube-apiserver --etcd-servers=http://127.0.0.1:2379 --advertise-address={NETWORK}.1"
            " --cert-dir=. --token-auth-file=tokens.csv --service-cluster-ip-range=10.96.0.0/24"
            " --service-account-issuer=check --service-account-key-file=accounts.key"
            " --service-account-signing-key-file=accounts.key"
        )
        wait_until("the API", lambda: cluster.kubectl("get", "--raw=/readyz", check=False) == "ok")
        start(
            f"kube-controller-manager --kubeconfig=kubeconfig --controllers={CONTROLLERS}"
            " --leader-elect=false --secure-port=0"
        )
        levels = [f"pod-security.kubernetes.io/{mode}=restricted" for mode in ("enforce", "warn")]
        cluster.kubectl("label", "namespace", "default", *levels)
        wait_until("a service account", lambda: cluster.get("serviceaccounts")["items"])
        yield cluster
