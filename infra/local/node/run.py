"""`run STATE_FOLDER COMMAND...`: what `python -m infra.local.node` does inside its namespaces."""

import os
import socket
import subprocess
import sys
from pathlib import Path

from infra.local.node import install, services
from infra.local.node.services import ADDRESS, BRIDGE, SERVICE_NETWORK


def _isolate(state: Path) -> None:
    if os.getppid() != 1 or [name for _, name in socket.if_nameindex()] != ["lo"]:
        sys.exit("start this with `python -m infra.local.node`")
    # The machine's cgroups and kernel settings are not ours to change. So no pod's limits are enforced.
    shared = [
        *Path("/sys/fs/cgroup").glob("*/"),
        *(Path("/proc/sys", name) for name in ("vm", "kernel", "fs")),
    ]
    if Path("/sys/fs/cgroup/cgroup.controllers").exists():
        shared.append(Path("/sys/fs/cgroup"))
    for path in shared:
        _run("mount", "--bind", path, path)
        _run("mount", "-o", "remount,bind,ro,nosuid,nodev,noexec", path)
    _run("mount", "-t", "tmpfs", "tmpfs", "/run")
    for name in ("lib", "log"):
        (state / name).mkdir()
        _run("mount", "--bind", state / name, f"/var/{name}")
    _run("mount", "--make-rshared", "/")
    socket.sethostname("node")


def _make_network() -> None:
    _run("ip", "link", "set", "lo", "up")
    _run("ip", "link", "add", BRIDGE, "up", "type", "bridge")
    _run("ip", "address", "add", f"{ADDRESS}/24", "dev", BRIDGE)
    _run("ip", "route", "add", SERVICE_NETWORK, "dev", BRIDGE)
    # These two belong to our network namespace.
    for setting in ("ipv4/ip_forward", "bridge/bridge-nf-call-iptables"):
        Path("/proc/sys/net", setting).write_text("1")


def _run(*command: object) -> None:
    subprocess.run([str(part) for part in command], check=True)


if __name__ == "__main__":
    state = Path(sys.argv[1])
    _isolate(state)
    _make_network()
    os.environ["PATH"] = f"{install.PATH}{os.pathsep}{os.environ['PATH']}"
    os.environ["KUBECONFIG"] = str(state / "super-admin.conf")
    services.start(state)
    os.execvp(sys.argv[2], sys.argv[2:])
