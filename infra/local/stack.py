"""The whole cluster profile on this machine. Use it under `python -m infra.local`."""

import os
import re
import secrets
import shutil
import socket
import subprocess
import sys
import tempfile
from collections.abc import Callable
from pathlib import Path

from herdline.runtime.settings import PREFIX, Settings
from infra.local import servers
from infra.local.process import Process, listening

HTTP_PORT, GRPC_PORT = 8080, 8081


class Stack:
    """Starts what it is asked for, and ends all of it when its block ends."""

    def __init__(self) -> None:
        # Beside loopback, the local Kubernetes node has a bridge and its pods' links.
        if not all(re.fullmatch(r"lo|cni0|veth\w+", name) for _, name in socket.if_nameindex()):
            raise RuntimeError("start this under `python -m infra.local`, where there is no route out")
        self.folder = Path(tempfile.mkdtemp(prefix="hl-"))
        self.processes: dict[str, Process] = {}
        self.env = {
            "HERDLINE_PROFILE": "cluster",
            "HERDLINE_DATA_DIR": str(self.folder / "data"),
            "HERDLINE_DATABASE_URL": f"postgresql://postgres@127.0.0.1:{servers.POSTGRES_PORT}/postgres",
            "HERDLINE_REDIS_URL": f"redis://127.0.0.1:{servers.REDIS_PORT}",
            "HERDLINE_ENCRYPTION_KEY": secrets.token_hex(32),
            "HERDLINE_KAFKA_SERVERS": f"127.0.0.1:{servers.KAFKA_PORT}",
            "HERDLINE_MODEL_SERVER": f"127.0.0.1:{servers.MODEL_PORT}",
        }

    def __enter__(self) -> "Stack":
        return self

    def __exit__(self, *_: object) -> None:
        for process in reversed(self.processes.values()):
            process.stop(timeout_s=3)
        for folder in (self.folder, servers.postgres_dir(self.folder)):
            shutil.rmtree(folder, ignore_errors=True)

    @property
    def settings(self) -> Settings:
        return Settings.model_validate({name.removeprefix(PREFIX).lower(): v for name, v in self.env.items()})

    def add(self, name: str, process: Process) -> Process:
        self.processes[name] = process.start()
        return process

    def start_servers(self) -> None:
        """Kafka, Redis and TimescaleDB."""
        made: dict[str, Callable[[Path], Process]] = {
            "kafka": servers.kafka,
            "redis": servers.redis,
            "postgres": servers.postgres,
        }
        for process in [self.add(name, make(self.folder)) for name, make in made.items()]:
            process.wait_ready()

    def start_ray(self, *families: str, cpus: int = 2) -> None:
        """Ray Serve with these families, or all."""
        self.add("ray", servers.ray(self.folder, self.env, cpus=cpus)).wait_ready()
        self.command(
            "run", "model-server", *(f"--family={name}" for name in families), **servers.ray_env(self.folder)
        )

    def run(self, role: str, name: str = "", **env: str) -> Process:
        """Start `herdline run ROLE`."""
        ready: Callable[[], bool] = listening(GRPC_PORT) if role == "gateway" else lambda: True
        command, log = [sys.executable, "-m", "herdline", "run", role], self.folder / f"{name or role}.log"
        return self.add(name or role, Process(command, log, ready, {**self.env, **env}))

    def command(self, *arguments: object, **env: str) -> str:
        """Run a `herdline` command to its end, and give what it printed."""
        command = [sys.executable, "-m", "herdline", *map(str, arguments)]
        done = subprocess.run(command, env={**os.environ, **self.env, **env}, capture_output=True, text=True)
        if done.returncode:
            raise RuntimeError(f"herdline {arguments[0]} failed:\n{done.stdout}{done.stderr[-4000:]}")
        return done.stdout

    def logs(self, chars: int = 2000) -> str:
        paths = sorted({*self.folder.glob("*.log"), *(process.log for process in self.processes.values())})
        return "\n".join(f"--- {path.stem}\n{path.read_text()[-chars:]}" for path in paths)
