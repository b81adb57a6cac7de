"""How `classify` and `explain` connect: TLS names, root certificates, timeouts and memory."""

import contextlib
import socket
import ssl
import threading
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import batch_job
import callers
import grpc
import harness
import pytest
from callers import api
from certificates import create_certificate


@pytest.mark.parametrize("host", ["localhost", "localhost."])
def test_tls_server_name_has_no_port_and_authority_has_one(
    photo: Path, tmp_path: Path, host: str
) -> None:
    cert, key = create_certificate(tmp_path, "server", "DNS:localhost")
    context = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
    context.load_cert_chain(cert, key)
    context.set_alpn_protocols(["h2"])
    server_names = []
    context.sni_callback = lambda _socket, name, _context: server_names.append(name)
    (hosts := tmp_path / "hosts").write_text("127.0.0.1 localhost\n")
    with socket.create_server(("127.0.0.1", 0)) as listener:
        listener.settimeout(60)
        port = listener.getsockname()[1]
        flags = ("--server", f"{host}:{port}", "--tls-ca", cert)
        job = batch_job.start(photo, *flags, env=batch_job.hosts_from(hosts))
        with job, contextlib.ExitStack() as stack:
            stack.callback(job.kill)
            connection = stack.enter_context(
                context.wrap_socket(listener.accept()[0], server_side=True)
            )
            connection.sendall(b"\0\0\0\4\0\0\0\0\0")  # An empty HTTP/2 SETTINGS frame.
            received = b""
            while b"ListModels" not in received and (data := connection.recv(1 << 16)):
                received += data
    assert server_names == ["localhost"]
    assert f"localhost:{port}".encode() in received


def test_tls_trusts_openssl_environment_variables(photo: Path, tmp_path: Path) -> None:
    (directory := tmp_path / "roots").mkdir()
    cert, key = create_certificate(directory, "server")
    other_cert = create_certificate(tmp_path, "other")[0]
    cases = [
        (["--tls"], {"SSL_CERT_FILE": cert}, ""),
        (["--tls"], {"SSL_CERT_DIR": f"{tmp_path}/missing:{directory}"}, ""),
        (["--tls"], {"SSL_CERT_FILE": other_cert, "SSL_CERT_DIR": directory}, ""),
        (["--tls"], {"SSL_CERT_FILE": other_cert}, "not signed by one that is trusted"),
        (
            ["--tls"],
            {"SSL_CERT_FILE": key},
            f"SSL_CERT_FILE={key}: the file has no PEM certificate",
        ),
        (["--tls"], {"SSL_CERT_FILE": tmp_path / "missing"}, "No such file"),
        (["--tls-ca", other_cert], {"SSL_CERT_FILE": cert}, "not signed by one that is trusted"),
    ]
    with harness.Server("--workers", 1, "--tls-cert", cert, "--tls-key", key) as server:
        jobs = [
            batch_job.start(
                photo,
                *("--server", server.address, *flags),
                env={"SSL_CERT_FILE": "", "SSL_CERT_DIR": ""}
                | {name: str(value) for name, value in variables.items()},
            )
            for flags, variables, _ in cases
        ]
        for job, (_, variables, error) in zip(jobs, cases, strict=True):
            log = job.communicate()[1]
            assert error in log and job.returncode == (2 if error else 0), f"{variables}: {log}"


def test_explain_times_out_on_stalled_server(photo: Path) -> None:
    test_finished = threading.Event()

    class StalledServer(callers.stubs.SceneClassifierServicer):
        def ListModels(self, *_: object) -> api.ListModelsResponse:
            return api.ListModelsResponse(models=[{"name": "outdoor"}])

        def Classify(self, *_: object) -> api.ClassifyResponse:
            test_finished.wait(60)
            return api.ClassifyResponse()

    server = grpc.server(ThreadPoolExecutor())
    callers.stubs.add_SceneClassifierServicer_to_server(StalledServer(), server)
    address = f"127.0.0.1:{server.add_insecure_port('127.0.0.1:0')}"
    server.start()
    result = harness.run("explain", photo, "--server", address, "--timeout", 1)
    test_finished.set()
    server.stop(None)
    assert result.returncode == 2 and "did not respond within 1 s" in result.stderr


def test_in_process_classify_holds_one_large_file_per_worker(photo: Path, tmp_path: Path) -> None:
    file_mb = 48
    (large := tmp_path / "large.jpg").write_bytes(callers.padded(photo.read_bytes(), file_mb))
    paths = batch_job.link_photos(tmp_path / "images", [large], 16)
    output = tmp_path / "results.csv"
    job = batch_job.start("-", "--workers", 1, "-o", output)
    batch_job.feed(job, [str(photo)])
    batch_job.wait_for_rows(job, output, 1)
    idle_mb = harness.status_megabytes(job.pid)
    batch_job.feed(job, paths)
    batch_job.wait_for_rows(job, output, 1 + len(paths))
    peak_mb = harness.status_megabytes(job.pid, "VmHWM")
    batch_job.check_exactly_once(job, output, [str(photo), *paths])
    # The file's contents and the parsed request.
    assert peak_mb - idle_mb < 2.5 * file_mb
