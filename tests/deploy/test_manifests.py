"""Constraints between the manifests and their clients that need no cluster to check."""

import re

import harness


def find_value(path: str, pattern: str) -> str:
    match = re.search(pattern, (harness.ROOT / "deploy" / path).read_text())
    assert match, f"{path} has no match for {pattern}"
    return match[1]


def test_rollout_outlasts_grpc_dns_resolution_interval() -> None:
    grpc_resolution_interval_seconds = 30
    min_ready_seconds = find_value("kubernetes/base/deployment.yaml", r"minReadySeconds: (\d+)")
    assert int(min_ready_seconds) > grpc_resolution_interval_seconds


def test_inference_service_selects_serving_runtime() -> None:
    service, runtime = "kserve/inference-service.yaml", "kserve/serving-runtime.yaml"
    protocols = find_value(runtime, r"protocolVersions: \[(.*)\]").split(", ")
    assert find_value(service, r"protocolVersion: (\S+)") in protocols
    model_format = find_value(runtime, r"name: (\w+), .*autoSelect: true")
    assert find_value(service, r"modelFormat: {name: (\w+)}") == model_format
