"""Kafka, Redis and TimescaleDB beside the node, where its pods can reach them."""

import shutil
import subprocess
import uuid

from infra.local import servers
from infra.local.node.services import ADDRESS

HOST, GRPC_HOST = "herdline.example.com", "grpc.herdline.example.com"


def start_servers(stack):
    """The Secrets that the production example names. The database accepts pods only over TLS."""
    folder, password = stack.folder, uuid.uuid4().hex
    certificate, key = folder / "server.crt", folder / "server.key"
    names = f"subjectAltName=IP:{ADDRESS},DNS:{HOST},DNS:{GRPC_HOST}"
    request = [
        "openssl",
        "req",
        "-x509",
        "-newkey",
        "rsa:2048",
        "-nodes",
        "-subj",
        "/CN=node",
        "-addext",
        names,
    ]
    subprocess.run([*request, "-out", certificate, "-keyout", key], check=True, capture_output=True)

    postgres, data = servers.postgres(folder, listen_addresses="*", ssl="on"), servers.postgres_dir(folder)
    for path in (certificate, key):
        shutil.chown(shutil.copy(path, data), data.stat().st_uid)
    with (data / "pg_hba.conf").open("a") as rules:
        rules.write("hostssl all all all trust\n")
    listeners = f"PLAINTEXT://0.0.0.0:{servers.KAFKA_PORT},CONTROLLER://127.0.0.1:{servers.KAFKA_PORT + 1}"
    advertised = f"PLAINTEXT://{ADDRESS}:{servers.KAFKA_PORT}"
    made = {
        "postgres": postgres,
        "redis": servers.redis(folder, "--bind", "0.0.0.0", "--requirepass", password),
        "kafka": servers.kafka(
            folder, properties={"listeners": listeners, "advertised.listeners": advertised}
        ),
    }
    for process in [stack.add(name, process) for name, process in made.items()]:
        process.wait_ready()
    return {
        "herdline-database": {"url": f"postgresql://postgres@{ADDRESS}/postgres?sslmode=verify-full"},
        "herdline-database-ca": {"ca.crt": certificate.read_text()},
        "herdline-redis": {"url": f"redis://:{password}@{ADDRESS}:{servers.REDIS_PORT}"},
        "herdline-encryption": {"key": uuid.uuid4().hex},
    }
