"""The clients that people already have: tritonclient, grpcurl, and gRPC's own for Python."""

import base64
import itertools
import json
import os
import re
import shutil
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import callers
import grpc
import harness
import numpy as np
import pytest
import tritonclient.grpc as triton
from callers import api
from google.protobuf.descriptor_pool import DescriptorPool
from google.protobuf.message_factory import GetMessageClass
from grpc_health.v1 import health_pb2, health_pb2_grpc
from grpc_reflection.v1alpha.proto_reflection_descriptor_database import (
    ProtoReflectionDescriptorDatabase,
)


def tensor(*images: bytes, name: str = "image") -> list[triton.InferInput]:
    given = triton.InferInput(name, [len(images)], "BYTES")
    given.set_data_from_numpy(np.array(images, dtype=object))
    return [given]


def test_tritonclient_reads_the_metadata(server: harness.Server) -> None:
    client = triton.InferenceServerClient(server.address)
    assert client.is_server_live() and client.is_server_ready()
    assert client.is_model_ready("outdoor") and not client.is_model_ready("indoor")
    assert not client.is_model_ready("outdoor", "1")
    assert "classification" in client.get_server_metadata().extensions
    model = client.get_model_metadata("outdoor")
    assert [(one.name, one.datatype, one.shape) for one in (*model.inputs, *model.outputs)] == [
        ("image", "BYTES", [-1]),
        ("probabilities", "FP32", [-1, 6]),
        ("scores", "FP32", [-1, 6]),
        ("label", "BYTES", [-1]),
    ]


@pytest.mark.parametrize("count", [1, 3])
def test_tritonclient_gets_what_classify_gives(
    server: harness.Server, scenes: Path, count: int
) -> None:
    images = [path.read_bytes() for path in sorted(scenes.glob("photos/*/*_0.jpg"))[:count]]
    native = [callers.client(server.address).Classify(api.ClassifyRequest(image=i)) for i in images]
    client = triton.InferenceServerClient(server.address)
    result = client.infer("outdoor", tensor(*images), request_id="7")
    assert result.get_response().id == "7"
    assert result.get_response().model_version == native[0].model_version
    assert result.as_numpy("label").tolist() == [one.label.encode() for one in native]
    assert result.as_numpy("scores").tolist() == [[c.score for c in one.classes] for one in native]

    for asked, given in (2, 2), (99, 6):
        top = triton.InferRequestedOutput("probabilities", class_count=asked)
        rows = client.infer("outdoor", tensor(*images), outputs=[top]).as_numpy("probabilities")
        for row, answer in zip(rows, native, strict=True):
            best = sorted(enumerate(answer.classes), key=lambda pair: -pair[1].score)[:given]
            assert list(row) == [f"{c.probability:.6f}:{i}:{c.name}".encode() for i, c in best]


def test_tritonclient_is_told_what_is_wrong(server: harness.Server, photo: Path) -> None:
    client, good = triton.InferenceServerClient(server.address), photo.read_bytes()
    for message, arguments in {
        "image 1: ": {"inputs": tensor(good, b"text")},
        'one input, "image"': {"inputs": tensor(good, name="x")},
        "N from 1 to 128": {"inputs": tensor(*[b"x"] * 129)},
        'no output "x"': {"outputs": [triton.InferRequestedOutput("x")]},
        "not label": {"outputs": [triton.InferRequestedOutput("label", class_count=1)]},
        "version is": {"model_version": "1"},
        "no model named": {"model_name": "indoor"},
        "(?i)compression.*disabled": {"compression_algorithm": "gzip"},
    }.items():
        pattern = message if message.startswith("(?") else re.escape(message)
        with pytest.raises(triton.InferenceServerException, match=pattern):
            client.infer(**{"model_name": "outdoor", "inputs": tensor(good), **arguments})


def test_typed_contents_and_broken_raw_contents(server: harness.Server, photo: Path) -> None:
    infer = triton.service_pb2_grpc.GRPCInferenceServiceStub(callers.channel(server.address))
    image = {"name": "image", "datatype": "BYTES", "shape": [1]}
    typed = {**image, "contents": {"bytes_contents": [photo.read_bytes()]}}
    request = triton.service_pb2.ModelInferRequest
    assert len(infer.ModelInfer(request(inputs=[typed])).raw_output_contents) == 3
    for message, tensor_given, raw in (
        ("either one", typed, b"\1\0\0\0x"),
        ("cut short", image, photo.read_bytes()),
        ("more images", image, b"\1\0\0\0x" * 2),
    ):
        call = infer.ModelInfer.future(request(inputs=[tensor_given], raw_input_contents=[raw]))
        assert re.match(f"INVALID_ARGUMENT.*{message}", callers.outcome(call))


def test_health_and_reflection_from_python(server: harness.Server) -> None:
    channel = callers.channel(server.address)
    check = health_pb2_grpc.HealthStub(channel).Check
    for name in "", "semscene.v1.SceneClassifier":
        status = check(health_pb2.HealthCheckRequest(service=name)).status
        assert status == health_pb2.HealthCheckResponse.SERVING
    unknown = check.future(health_pb2.HealthCheckRequest(service="x"))
    assert unknown.code() == grpc.StatusCode.NOT_FOUND

    database = ProtoReflectionDescriptorDatabase(channel)
    pool = DescriptorPool(database)
    methods = {
        name: [method.name for method in pool.FindServiceByName(name).methods]
        for name in database.get_services()
    }
    assert methods["semscene.v1.SceneClassifier"] == ["Classify", "ClassifyStream", "ListModels"]
    assert "ModelInfer" in methods["inference.GRPCInferenceService"]
    with pytest.raises(KeyError):
        pool.FindMessageTypeByName("no.Such")


def test_health_lists_every_service(server: harness.Server) -> None:
    channel = callers.channel(server.address)
    pool = DescriptorPool(ProtoReflectionDescriptorDatabase(channel))
    response_type = GetMessageClass(pool.FindMessageTypeByName("grpc.health.v1.HealthListResponse"))
    response = response_type.FromString(channel.unary_unary("/grpc.health.v1.Health/List")(b""))
    names = "semscene.v1.SceneClassifier", "inference.GRPCInferenceService", "grpc.health.v1.Health"
    statuses = {name: health.status for name, health in response.statuses.items()}
    assert statuses == dict.fromkeys(("", *names), health_pb2.HealthCheckResponse.SERVING)


def test_batch_larger_than_queue_is_queued_in_parts(scenes: Path) -> None:
    paths = sorted(scenes.glob("photos/*/*.jpg"))
    images = [path.read_bytes() for path in itertools.islice(itertools.cycle(paths), 128)]
    with harness.Server("--workers", 1, "--max-queue", 2) as server, ThreadPoolExecutor() as pool:
        client = triton.InferenceServerClient(server.address)
        batch = pool.submit(client.infer, "outdoor", tensor(*images))
        queue_depths = [0.0]
        while not batch.done():
            queue_depths.append(callers.metric(server, "semscene_queue_depth"))
        assert max(queue_depths) <= 2
        expected = [
            client.infer("outdoor", tensor(image)).as_numpy("scores")[0] for image in images
        ]
        assert np.array_equal(batch.result().as_numpy("scores"), expected)


def test_batch_is_rejected_if_queue_lacks_capacity_for_its_images() -> None:
    slow_image = callers.flat_jpeg(8000, 8000, progressive=True)
    with harness.Server("--workers", 1, "--max-queue", 256) as server:
        other_client = triton.InferenceServerClient(server.address, channel_args=[("unshared", 1)])
        call = other_client.async_infer("outdoor", tensor(*[slow_image] * 128), lambda **_: None)
        harness.wait_until(lambda: callers.metric(server, "semscene_queue_depth") > 100)
        with pytest.raises(triton.InferenceServerException, match="queue is full"):
            triton.InferenceServerClient(server.address).infer("outdoor", tensor(*[b"x"] * 128))
        call.cancel()


def find_grpcurl() -> str | Path:
    if found := shutil.which("grpcurl"):
        return found
    # Beside the tests' Python environment, so that it is fetched only once.
    folder = Path(sys.prefix).resolve().parent / "grpcurl"
    if not (folder / "bin/grpcurl").exists():
        if not shutil.which("micromamba"):
            pytest.skip("there is no grpcurl, and no micromamba to install it from conda-forge")
        install = ["micromamba", "create", "-qy", "-p", folder, "-c", "conda-forge", "grpcurl"]
        subprocess.run(install, check=True)
    return folder / "bin/grpcurl"


def test_grpcurl(server: harness.Server, photo: Path) -> None:
    def grpcurl(*words: str, request: object = None) -> str:
        command = [find_grpcurl(), "-plaintext", *(["-d", "@"] if request else []), server.address]
        return subprocess.check_output([*command, *words], input=json.dumps(request), text=True)

    assert "inference.GRPCInferenceService" in grpcurl("list")
    assert "rpc ClassifyStream" in grpcurl("describe")
    assert json.loads(grpcurl("grpc.health.v1.Health/Check")) == {"status": "SERVING"}
    request = {"image": base64.b64encode(photo.read_bytes()).decode()}
    answer = json.loads(grpcurl("semscene.v1.SceneClassifier/Classify", request=request))
    assert answer["model"] == "outdoor" and len(answer["classes"]) == 6


def test_the_manuals_python_examples(server: harness.Server, photo: Path, tmp_path: Path) -> None:
    manual = (harness.ROOT / "docs/api.md").read_text()
    (tmp_path / "proto").symlink_to(harness.ROOT / "proto")
    shutil.copy(photo, tmp_path / "photo.jpg")
    generate = re.search(r"^python( -m grpc_tools.*)$", manual, re.M)[1]
    subprocess.run(sys.executable + generate, shell=True, cwd=tmp_path, check=True)
    answer = callers.client(server.address).Classify(api.ClassifyRequest(image=photo.read_bytes()))
    examples = re.findall(r"```python\n(.*?)```", manual, re.S)
    assert len(examples) == 2
    for example in examples:
        code = example.replace("127.0.0.1:50051", server.address)
        environment = {**os.environ, "PYTHONPATH": ""}
        printed = subprocess.check_output(
            [sys.executable, "-c", code], cwd=tmp_path, env=environment
        )
        assert answer.label in printed.decode()
