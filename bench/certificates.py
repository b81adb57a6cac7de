"""Creates TLS certificates for the benchmarks and the tests."""

import subprocess
from pathlib import Path


def create_certificate(
    directory: Path, name: str, alt_names: str = "IP:127.0.0.1"
) -> tuple[Path, Path]:
    """Returns the paths of a self-signed certificate for `alt_names`, and of its key."""
    cert, key = directory / f"{name}.pem", directory / f"{name}.key"
    command = "openssl req -x509 -newkey ec -pkeyopt ec_paramgen_curve:P-256 -nodes"
    command += f" -subj /CN={name} -addext subjectAltName={alt_names}"
    subprocess.run(
        [*command.split(), "-out", cert, "-keyout", key], check=True, capture_output=True
    )
    return cert, key
