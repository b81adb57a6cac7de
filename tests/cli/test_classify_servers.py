"""`semscene classify` against real servers that come and go, or want credentials."""

import shutil
import socket
import subprocess
import time
from pathlib import Path

import batch_job
import callers
import harness
import pytest


def test_every_photo_once_through_kills_of_a_server_and_the_client(
    photo: Path, tmp_path: Path
) -> None:
    paths = batch_job.link_photos(tmp_path / "photos", [photo], 4000)
    assert "from earlier runs" in batch_job.ride_out_kills(paths, tmp_path / "r.csv")


def test_waits_for_its_only_server_to_restart(photo: Path, tmp_path: Path) -> None:
    paths = batch_job.link_photos(tmp_path / "photos", [photo], 1500)
    with harness.Server() as first:
        job = batch_job.start(
            tmp_path / "photos", "--server", first.address, "-o", tmp_path / "r.csv"
        )
        batch_job.wait_for_rows(job, tmp_path / "r.csv", 50)
        first.process.kill()
    assert "trying again" in job.stderr.readline()
    with harness.Server("--listen", first.address):
        assert "is back" in job.stderr.readline()
        batch_job.check_exactly_once(job, tmp_path / "r.csv", paths)


def test_says_so_when_no_server_can_be_reached(photo: Path, tmp_path: Path) -> None:
    with socket.socket() as unused:
        unused.bind(("127.0.0.1", 0))
        address = f"127.0.0.1:{unused.getsockname()[1]}"
        done = harness.run("classify", photo, "--server", address, "-o", tmp_path / "r.csv")
    assert done.returncode == 2
    assert done.stderr.startswith(f"error: {address}: cannot reach the server")
    assert not list(tmp_path.iterdir())


def test_names_the_models_that_a_server_has(server: harness.Server, photo: Path) -> None:
    done = harness.run("classify", photo, "--server", server.address, "--model", "indoor")
    assert done.returncode == 2 and "it has outdoor" in done.stderr


def test_follows_a_name_through_a_rolling_update(photo: Path, tmp_path: Path) -> None:
    paths = batch_job.link_photos(tmp_path / "photos", [photo], 900)
    hosts, output = tmp_path / "hosts", tmp_path / "r.csv"
    hosts.write_text("127.0.0.1 pool\n127.0.0.2 pool\n")
    flags = ("--workers", 1, "--max-connection-age", 1, "--drain-delay", 0.2)
    with harness.Server(*flags) as first:
        port = first.address.split(":")[1]
        with harness.Server(*flags, "--listen", f"127.0.0.2:{port}") as second:
            args = ("-", "--server", f"pool:{port}", "-o", output)
            job = batch_job.start(*args, env=batch_job.hosts_from(hosts))
            batch_job.feed(job, paths[:300])
            batch_job.wait_for_rows(job, output, 300)
            assert all(callers.metric(each, "semscene_images_total") for each in (first, second))
            time.sleep(1.5)
            batch_job.feed(job, paths[300:600])
    hosts.write_text("127.0.0.3 pool\n")
    with harness.Server(*flags, "--listen", f"127.0.0.3:{port}"):
        batch_job.feed(job, paths[600:])
        batch_job.check_exactly_once(job, output, paths)


def test_rides_out_a_full_queue(tmp_path: Path) -> None:
    # A stream is throttled at --max-queue, and rejected only when queued requests fill the request
    # memory. Two of these 32 MB images exceed it, and ASCII samples decode slower than they arrive.
    photo = tmp_path / "large.ppm"
    photo.write_bytes(b"P3 2400 2304 9\n" + b"1 5 9 9 5 1\n" * (1200 * 2304))
    paths = batch_job.link_photos(tmp_path / "photos", [photo], 3)
    with harness.Server("--workers", 1, "--max-queue", 2, "--max-request-memory", 80) as server:
        args = ("--server", server.address, "-o", tmp_path / "r.csv")
        job = batch_job.start(tmp_path / "photos", *args)
        batch_job.check_exactly_once(job, tmp_path / "r.csv", paths)
        assert callers.metric(server, "semscene_images_total", code="RESOURCE_EXHAUSTED") > 0


def test_replaced_model_error_says_how_to_resume(photo: Path, tmp_path: Path) -> None:
    paths = batch_job.link_photos(tmp_path / "photos", [photo], 2)
    output = tmp_path / "r.csv"
    with harness.Server("--workers", 1) as first:
        job = batch_job.start("-", "--server", first.address, "--retry-for", 1, "-o", output)
        batch_job.feed(job, paths[:1])
        batch_job.wait_for_rows(job, output, 1)
        first.process.kill()
    other_model = tmp_path / "outdoor.semscene"
    shutil.copy(harness.ROOT / "tests/fixtures/released/classic.semscene", other_model)
    with harness.Server("--model", other_model, "--listen", first.address):
        batch_job.feed(job, paths[1:])
        assert "restore it or choose another -o" in job.communicate()[1]
    assert job.returncode == 2


def test_tokens_and_tls(photo: Path, tmp_path: Path, monkeypatch: pytest.MonkeyPatch) -> None:
    monkeypatch.chdir(tmp_path)
    for name in ("server", "client"):
        make = f"openssl req -x509 -newkey rsa:2048 -nodes -keyout {name}.key -out {name}.pem"
        make += f" -subj /CN={name} -addext subjectAltName=DNS:localhost"
        subprocess.run(make.split(), check=True, capture_output=True)
    Path("token").write_text("\ufeffsesame \r\nolder\r\n")
    secured = "--token-file token --tls-cert server.pem --tls-key server.key"
    with harness.Server(*secured.split(), "--tls-client-ca", "client.pem") as server:
        name = server.address.replace("127.0.0.1", "localhost")
        identity = "--tls-cert client.pem --tls-key client.key"
        mutual = f"--server {name} --tls-ca server.pem {identity}"
        cases = [
            (f"{mutual} --token-file token", "", ""),
            (mutual, "sesame", ""),
            (mutual, "", "needs a token"),
            (mutual, "wrong", "not one that this server accepts"),
            (mutual, "caf\u00e9", "not printable ASCII"),
            (f"--server {name}", "sesame", "cannot reach"),
            (f"--server {name} --tls-ca server.pem", "sesame", "cannot reach"),
            (f"--server {name} --tls {identity}", "sesame", "--tls-ca"),
            (mutual.replace(name, server.address), "sesame", "for another name"),
            (mutual.replace("server.pem", "token"), "sesame", "no certificate in PEM form"),
            (mutual.replace("client.key", "server.key"), "sesame", "does not belong"),
        ]
        jobs = [
            batch_job.start(photo, *flags.split(), env={"SEMSCENE_TOKEN": token})
            for flags, token, _ in cases
        ]
        for job, (flags, _, cause) in zip(jobs, cases, strict=True):
            log = job.communicate()[1]
            assert cause in log and job.returncode == (2 if cause else 0), f"{flags}: {log}"
