"""Stands in for the scheduler and the kubelet: runs each pod as a process with its own address."""

import base64
import json
import os
import re
import subprocess
import threading
import time
import urllib.request
from pathlib import Path
from typing import Any

import grpc
from deploy.cluster import NETWORK, Cluster, shell

Json = dict[str, Any]


def expand(text: str, environment: dict[str, str]) -> str:
    return re.sub(r"\$\((\w+)\)", lambda name: environment.get(name[1], name[0]), text)


def environment_of(pod: Json) -> dict[str, str]:
    container = pod["spec"]["containers"][0]
    environment: dict[str, str] = {}
    for variable in container.get("env", []):
        source = variable.get("valueFrom", {})
        if "resourceFieldRef" in source:
            kind, resource = source["resourceFieldRef"]["resource"].split(".")
            value = container["resources"][kind][resource]
        elif "fieldRef" in source:
            _, kind, key = re.split(r"\.|\['", source["fieldRef"]["fieldPath"][:-2], maxsplit=2)
            value = pod["metadata"][kind][key]
        else:
            value = expand(variable["value"], environment)
        environment[variable["name"]] = value
    return environment


class Pod:
    def __init__(self, node: "Node", pod: Json, number: int) -> None:
        self.spec = pod["spec"]
        self.container = self.spec["containers"][0]
        self.address = f"{NETWORK}.{number}"
        self.status: Json = {}
        self.kill_at = 0.0
        net = f"pod{number}"
        shell(
            f"ip netns add {net} && ip link add {net} type veth peer eth0 netns {net}"
            f" && ip link set {net} master pods up && ip -n {net} link set lo up"
            f" && ip -n {net} addr add {self.address}/24 dev eth0 && ip -n {net} link set eth0 up"
        )
        root = node.cluster.folder / net
        shell(f"cp -al {node.image} {root} && mkdir {root}/dev {root}/proc {root}/sys")
        steps = [f"mount --bind -o ro {root} {root}"]
        steps += [f"mount --rbind /{name} {root}/{name}" for name in ("dev", "proc", "sys")]
        volumes = {volume["name"]: volume for volume in self.spec["volumes"]}
        for mount in self.container["volumeMounts"]:
            target = Path(f"{root}{mount['mountPath']}")
            target.mkdir(parents=True)
            mode = "ro" if mount.get("readOnly") else "rw"
            steps.append(f"mount --bind -o {mode} {node.volume(volumes[mount['name']])} {target}")
        user = self.spec.get("securityContext", {}) | self.container["securityContext"]
        steps.append(f'exec chroot --userspec {user["runAsUser"]}:{user["runAsGroup"]} {root} "$@"')
        environment = environment_of(pod)
        args = [expand(arg, environment) for arg in self.container["args"]]
        self.process = subprocess.Popen(
            ["ip", "netns", "exec", net, "sh", "-ec", ";".join(steps), "sh", "semscene", *args],
            env={"PATH": os.environ["PATH"], **environment},
        )

    def passes(self, probe: Json) -> bool:
        ports = {port["name"]: port["containerPort"] for port in self.container["ports"]}
        try:
            if "grpc" in probe:
                with grpc.insecure_channel(f"{self.address}:{probe['grpc']['port']}") as channel:
                    check = channel.unary_unary("/grpc.health.v1.Health/Check")
                    return check(b"", timeout=probe["timeoutSeconds"]) == b"\x08\x01"
            get = probe["httpGet"]
            url = f"http://{self.address}:{ports[get['port']]}{get['path']}"
            with urllib.request.urlopen(url, timeout=probe["timeoutSeconds"]):
                return True
        except (grpc.RpcError, OSError):
            return False

    def current_status(self) -> Json:
        code = self.process.poll()
        probes = [probe for name, probe in self.container.items() if name.endswith("Probe")]
        ready = code is None and all(map(self.passes, probes))
        phase = {None: "Running", 0: "Succeeded"}.get(code, "Failed")
        if (phase, ready) == (self.status.get("phase"), self.status.get("ready")):
            return self.status
        return {"phase": phase, "ready": ready, "since": time.strftime("%FT%TZ", time.gmtime())}

    def stop(self) -> None:
        if not self.kill_at:
            self.kill_at = time.monotonic() + self.spec["terminationGracePeriodSeconds"]
            self.process.terminate()
        elif time.monotonic() > self.kill_at:
            self.process.kill()


class Node(threading.Thread):
    """A claim is the folder of that name under `claims`."""

    def __init__(self, cluster: Cluster, image: Path) -> None:
        super().__init__()
        self.cluster = cluster
        self.image = image
        self.claims = cluster.folder / "claims"
        self.pods: dict[str, Pod] = {}
        self.done = threading.Event()
        cluster.create("Node", "node")

    def volume(self, volume: Json) -> Path:
        if "persistentVolumeClaim" in volume:
            return self.claims / volume["persistentVolumeClaim"]["claimName"]
        name = volume["secret"]["secretName"]
        folder = self.cluster.folder / name
        if not folder.exists():
            folder.mkdir()
            for key, value in self.cluster.get("secret", name)["data"].items():
                (folder / key).write_bytes(base64.b64decode(value))
        return folder

    def run(self) -> None:
        try:
            while not self.done.wait(0.5):
                for pod in self.cluster.get("pods")["items"]:
                    self.tend(pod["metadata"]["name"], pod)
        finally:
            for running in self.pods.values():
                running.process.kill()
                running.process.wait()

    def tend(self, name: str, pod: Json) -> None:
        if name not in self.pods:
            self.cluster.create("Binding", name, target={"kind": "Node", "name": "node"})
            self.pods[name] = Pod(self, pod, 2 + len(self.pods))
        running = self.pods[name]
        if "deletionTimestamp" in pod["metadata"]:
            running.stop()
            if running.process.poll() is not None:
                self.cluster.kubectl("delete", "pod", name, "--grace-period=0", "--force")
                return
        if (status := running.current_status()) != running.status:
            running.status = status
            ready = {"type": "Ready", "status": str(status["ready"])}
            patch = {
                "phase": status["phase"],
                "podIP": running.address,
                "conditions": [ready | {"lastTransitionTime": status["since"]}],
            }
            body = json.dumps({"status": patch})
            self.cluster.kubectl("patch", "pod", name, "--subresource=status", "-p", body)
