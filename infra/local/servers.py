"""Each server as a process that is ready to start, with its files in a folder."""

import base64
import shutil
import signal
import subprocess
import sys
import uuid
from collections.abc import Mapping
from pathlib import Path

from infra.local.install import KAFKA_LIBS, POSTGRES_ROOT
from infra.local.process import Process, listening

KAFKA_PORT, REDIS_PORT, POSTGRES_PORT, RAY_PORT, MODEL_PORT = 9092, 6390, 5432, 6379, 9000
MQTT_PORT = 1883
BIN = Path(sys.executable).parent


def kafka(
    folder: Path, port: int = KAFKA_PORT, properties: Mapping[str, str] | None = None, *format_options: str
) -> Process:
    """One KRaft node; its controller takes the next port."""
    folder.mkdir(parents=True, exist_ok=True)
    settings = {
        "process.roles": "broker,controller",
        "node.id": "1",
        "controller.quorum.voters": f"1@127.0.0.1:{port + 1}",
        "listeners": f"PLAINTEXT://127.0.0.1:{port},CONTROLLER://127.0.0.1:{port + 1}",
        "controller.listener.names": "CONTROLLER",
        "log.dirs": str(folder / "kafka"),
        "auto.create.topics.enable": "false",
        "offsets.topic.replication.factor": "1",
        "offsets.topic.num.partitions": "1",
        "transaction.state.log.replication.factor": "1",
        "transaction.state.log.min.isr": "1",
        "group.initial.rebalance.delay.ms": "0",
        "log.cleaner.dedupe.buffer.size": str(8 << 20),
        **(properties or {}),
    }
    (config := folder / "kafka.properties").write_text("".join(f"{k}={v}\n" for k, v in settings.items()))
    # The quick compiler alone: on two cores the optimizing one costs more than it gives back.
    java = ["java", "-Xmx512m", "-XX:+UseSerialGC", "-XX:TieredStopAtLevel=1", "-cp", f"{KAFKA_LIBS}/*"]
    cluster_id = base64.urlsafe_b64encode(b"h" + uuid.uuid4().bytes[1:]).decode().rstrip("=")
    storage = ["kafka.tools.StorageTool", "format", "-t", cluster_id, "-c", str(config), *format_options]
    subprocess.run([*java, *storage], check=True, capture_output=True)
    log = folder / "kafka.log"

    def ready() -> bool:
        return (
            log.read_text().rpartition("Starting controller")[2].count("Kafka Server started") > 0
            and listening(port)()
        )

    return Process([*java, "kafka.Kafka", config], log, ready)


def redis(folder: Path, *options: str) -> Process:
    command = ["redis-server", "--bind", "127.0.0.1", "--port", REDIS_PORT, "--save", "", "--dir", folder]
    return Process([*command, *options], folder / "redis.log", listening(REDIS_PORT))


def mosquitto(folder: Path, *options: str) -> Process:
    """`options` are lines of its configuration. It keeps its sessions from one start to the next."""
    lines = ["user root", "persistence true", f"persistence_location {folder}/", "set_tcp_nodelay true"]
    lines += [f"listener {MQTT_PORT} 127.0.0.1", *(options or ["allow_anonymous true"])]
    (config := folder / "mosquitto.conf").write_text("".join(f"{line}\n" for line in lines))
    return Process(["mosquitto", "-c", config], folder / "mosquitto.log", listening(MQTT_PORT))


def postgres_tool(name: str, *arguments: object) -> list[str]:
    """A PostgreSQL program's command line. It sees only the files under POSTGRES_ROOT."""
    chroot = ["chroot", "--userspec=postgres:postgres", POSTGRES_ROOT, "env", "LC_ALL=C.UTF-8"]
    return [str(part) for part in (*chroot, f"/usr/lib/postgresql/17/bin/{name}", *arguments)]


def postgres_dir(folder: Path) -> Path:
    return POSTGRES_ROOT / "tmp" / folder.name


def postgres(folder: Path, **more: str) -> Process:
    shutil.rmtree(postgres_dir(folder), ignore_errors=True)
    data = f"/tmp/{folder.name}"
    subprocess.run(
        postgres_tool("initdb", "-D", data, "-A", "trust", "--no-sync"), check=True, capture_output=True
    )
    settings = {
        "port": POSTGRES_PORT,
        "listen_addresses": "127.0.0.1",
        "unix_socket_directories": "",
        "shared_preload_libraries": "timescaledb",
        "timescaledb.telemetry_level": "off",
        "dynamic_shared_memory_type": "mmap",
        "max_wal_size": "4GB",
        **more,
    }
    command = postgres_tool(
        "postgres", "-D", data, *(f"--{name}={value}" for name, value in settings.items())
    )

    def ready() -> bool:
        return subprocess.run(postgres_tool("pg_isready", "-q", "-h", "127.0.0.1")).returncode == 0

    return Process(command, folder / "postgres.log", ready, stop_signal=signal.SIGINT)


def ray_settings() -> dict[str, str]:
    lines = (Path(__file__).parents[2] / "charts/herdline/files/ray.env").read_text().splitlines()
    return dict(line.split("=", 1) for line in lines if line and not line.startswith("#"))


def ray_env(folder: Path) -> dict[str, str]:
    """Without this file in HOME, Ray asks cloud metadata addresses at start, even with usage stats off."""
    (home := folder / "home").mkdir(exist_ok=True)
    (home / "ray_bootstrap_config.yaml").write_text("max_workers: 0\n")
    if not (token := home / "ray-token").exists():
        token.write_text(uuid.uuid4().hex)
    return {
        **ray_settings(),
        "HOME": str(home),
        "RAY_ADDRESS": f"127.0.0.1:{RAY_PORT}",
        "RAY_raylet_start_wait_time_s": "240",
        "RAY_AUTH_MODE": "token",
        "RAY_AUTH_TOKEN_PATH": str(token),
        # One machine: take loopback, rather than look for a route to a public address.
        "RAY_ENABLE_WINDOWS_OR_OSX_CLUSTER": "0",
    }


def ray(folder: Path, env: Mapping[str, str], dashboard: bool = False, cpus: int = 2) -> Process:
    options = {
        "node-ip-address": "127.0.0.1",
        "port": RAY_PORT,
        "num-cpus": cpus,
        "object-store-memory": 200_000_000,
        "include-dashboard": dashboard,
        "include-log-monitor": False,
        "temp-dir": folder / "ray",
    }
    # `ray start --block` would stay too, with all that it has imported.
    command = [sys.executable, "-I", Path(__file__).with_name("adopt.py"), BIN / "ray", "start", "--head"]
    command += ["--no-monitor", "--disable-usage-stats"]
    command += [f"--{name}={value}" for name, value in options.items()]
    log = folder / "ray.log"

    def ready() -> bool:
        return (
            "Ray runtime started" in log.read_text().rpartition("Local node IP")[2] and listening(RAY_PORT)()
        )

    return Process(command, log, ready, {**env, **ray_env(folder), "PYTHONUNBUFFERED": "1"})
