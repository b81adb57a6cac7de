import socket
import ssl
from pathlib import Path

import callers
import grpc
import harness
import pytest
from callers import api, fetch
from certificates import create_certificate
from grpc_health.v1 import health_pb2, health_pb2_grpc


def works(server: harness.Server, ca: Path, cert: Path | None = None) -> tuple[bool, bool]:
    """Whether a TLS caller gets the list of models, over gRPC and over HTTP."""
    own = (cert.with_suffix(".key").read_bytes(), cert.read_bytes()) if cert else ()
    client = callers.client(server.address, grpc.ssl_channel_credentials(ca.read_bytes(), *own))
    over_grpc = callers.outcome(client.ListModels.future(api.ListModelsRequest())) == "OK"
    context = ssl.create_default_context(cafile=ca)
    if cert:
        context.load_cert_chain(cert, cert.with_suffix(".key"))
    try:
        return over_grpc, fetch(server.http_address, "/v1/models", tls=context).status == 200
    except OSError:
        return over_grpc, False


def refusal(*flags: object) -> str:
    ended = harness.run("serve", *flags)
    assert ended.returncode == 2
    return ended.stderr


def test_will_not_listen_beyond_loopback_unprotected(tmp_path: Path) -> None:
    cert, key = create_certificate(tmp_path, "server")
    assert "--allow-anonymous" in refusal("--listen", "0.0.0.0:0", "--http", "off")
    assert "--http [::]:0" in refusal("--listen", "127.0.0.1:0", "--http", "[::]:0")
    # TLS alone lets anyone in.
    assert "--token-file" in refusal("--listen", "0.0.0.0:0", "--tls-cert", cert, "--tls-key", key)


def test_bad_settings_name_their_cause(tmp_path: Path, server: harness.Server) -> None:
    cert, key = create_certificate(tmp_path, "server")
    other_key = create_certificate(tmp_path, "other")[1]
    (empty := tmp_path / "empty").write_text("\n")
    (comment := tmp_path / "comment").write_text("# the team's tokens\nsecret\n")
    for message, flags in {
        "holds no token": ["--token-file", empty],
        "one token": ["--token-file", comment],
        "the value is empty": ["--token-file", ""],
        "No such file": ["--token-file", tmp_path / "missing"],
        "go together": ["--tls-cert", cert],
        "needs --tls-cert": ["--tls-client-ca", cert],
        "not the key of": ["--tls-cert", cert, "--tls-key", other_key],
        "not a private key": ["--tls-cert", key, "--tls-key", cert],
        "not a list of certificates": [
            "--tls-cert",
            cert,
            "--tls-key",
            key,
            "--tls-client-ca",
            empty,
        ],
        "HOST:PORT": ["--listen", "50051"],
        "already in use": ["--listen", server.address],
    }.items():
        assert message in refusal(*flags)


def test_tokens_guard_everything_but_probes_and_can_be_replaced(
    tmp_path: Path, photo: Path
) -> None:
    tokens = tmp_path / "tokens"
    tokens.write_text("\ufefffirst-secret\r\n\r\n second-secret \r\n")
    with harness.Server("--log-level", "debug", env={"SEMSCENE_TOKEN_FILE": str(tokens)}) as server:
        client, image = callers.client(server.address), photo.read_bytes()

        def answers(header: str) -> tuple[str, int]:
            headers = {"authorization": header} if header else {}
            call = client.Classify.future(
                api.ClassifyRequest(image=image), metadata=[*headers.items()]
            )
            return call.code().name, fetch(
                server.http_address, "/v1/classify", image, headers
            ).status

        for header in "Bearer first-secret", "bearer second-secret":
            assert answers(header) == ("OK", 200)
        for header in "", "Bearer", "Bearer first-secre", "Bearer first-secret2", "first-secret":
            assert answers(header) == ("UNAUTHENTICATED", 401)

        channel = callers.channel(server.address)
        for method in (
            "/semscene.v1.SceneClassifier/ClassifyStream",
            "/semscene.v1.SceneClassifier/ListModels",
            "/inference.GRPCInferenceService/ModelInfer",
            "/inference.GRPCInferenceService/ModelMetadata",
            "/grpc.reflection.v1.ServerReflection/ServerReflectionInfo",
        ):
            assert channel.unary_unary(method).future(b"").code() == grpc.StatusCode.UNAUTHENTICATED
        assert (
            health_pb2_grpc.HealthStub(channel).Check(health_pb2.HealthCheckRequest()).status == 1
        )
        statuses = {"/healthz": 200, "/readyz": 200, "/": 200, "/metrics": 401, "/v1/models": 401}
        assert {path: fetch(server.http_address, path).status for path in statuses} == statuses

        tokens.write_text("")
        harness.wait_until(lambda: "kept the old tokens" in server.log())
        assert answers("Bearer first-secret") == ("OK", 200)
        tokens.write_text("third-secret")
        harness.wait_until(lambda: answers("Bearer third-secret") == ("OK", 200))
        assert answers("Bearer first-secret") == ("UNAUTHENTICATED", 401)
        assert "-secre" not in server.log()


def test_a_renewed_certificate_is_picked_up_once_its_key_is_there(tmp_path: Path) -> None:
    cert, key = create_certificate(tmp_path, "server")
    new_cert, new_key = create_certificate(tmp_path, "renewed")
    (old_cert := tmp_path / "old.pem").write_bytes(cert.read_bytes())
    with harness.Server("--tls-cert", cert, "--tls-key", key) as server:
        assert works(server, old_cert) == (True, True)
        plain = callers.client(server.address).ListModels.future(api.ListModelsRequest())
        assert plain.code() == grpc.StatusCode.UNAVAILABLE
        assert b"use https://" in fetch(server.http_address, "/v1/models").body

        cert.write_bytes(new_cert.read_bytes())
        harness.wait_until(lambda: "kept the old certificates" in server.log())
        assert works(server, old_cert) == (True, True)
        key.write_bytes(new_key.read_bytes())
        harness.wait_until(lambda: "reloaded the certificates" in server.log())
        assert works(server, new_cert) == (True, True)
        assert works(server, old_cert) == (False, False)


def test_mutual_tls_guards_both_ports_but_not_the_probes(tmp_path: Path, photo: Path) -> None:
    cert, key = create_certificate(tmp_path, "server")
    friend, stranger = (
        create_certificate(tmp_path, "friend")[0],
        create_certificate(tmp_path, "stranger")[0],
    )
    with harness.Server("--tls-cert", cert, "--tls-key", key, "--tls-client-ca", friend) as server:
        assert works(server, cert, friend) == (True, True)
        assert works(server, cert, stranger) == works(server, cert) == (False, False)
        context = ssl.create_default_context(cafile=cert)
        for tls in None, context:
            assert fetch(server.http_address, "/readyz", tls=tls).status == 200
            assert fetch(server.http_address, "/metrics", tls=tls).status == 403
        context.load_cert_chain(friend, friend.with_suffix(".key"))
        large = callers.padded(photo.read_bytes(), 3)
        assert fetch(server.http_address, "/v1/classify", large, tls=context).status == 200


def test_ipv6_callers_are_told_apart(photo: Path) -> None:
    try:
        socket.create_server(("::1", 0), family=socket.AF_INET6).close()
    except OSError:
        pytest.skip("this machine has no IPv6 loopback")
    with harness.Server("--listen", "[::1]:0", "--log-level", "debug") as server:
        callers.client(server.address).Classify(api.ClassifyRequest(image=photo.read_bytes()))
        assert 'peer="[::1]:' in server.log()
