"""A real Kubernetes API server, and Helm. With no kubelet and no controllers, it checks objects and runs none."""

import json
import os
import ssl
import subprocess
import uuid
from contextlib import suppress
from pathlib import Path

import httpx

from infra.local.install import CACHE, install_from_conda
from infra.local.process import Process, listening
from infra.local.stack import Stack

PACKAGES = ("kubernetes-helm=4.2.0", "kubernetes-server=1.34.3", "etcd=3.4.16")
PROGRAMS = CACHE / "kubernetes-1.34" / "bin"
CHART = Path(__file__).parents[2] / "charts" / "herdline"
_ETCD_PORT, _API_PORT = 2379, 6443


def install() -> None:
    """From conda-forge, since Debian has none of the three that is recent."""
    install_from_conda(PROGRAMS.parent, *PACKAGES)


def helm(*arguments: object, kubeconfig: Path = Path(os.devnull)) -> str:
    """It never sees the user's own clusters."""
    environment = {name: value for name, value in os.environ.items() if not name.startswith("HELM_")}
    command = [str(part) for part in (PROGRAMS / "helm", *arguments, "--kubeconfig", kubeconfig)]
    done = subprocess.run(command, capture_output=True, text=True, env=environment)
    if done.returncode:
        raise RuntimeError(f"helm {arguments[0]} failed:\n{done.stderr}")
    return done.stdout


def start(stack: Stack) -> tuple[httpx.Client, Path]:
    """An administrator's client, and a kubeconfig with the same rights."""
    folder, token, address = stack.folder, uuid.uuid4().hex, f"https://127.0.0.1:{_API_PORT}"
    etcd_url, key = f"http://127.0.0.1:{_ETCD_PORT}", folder / "accounts.key"
    etcd = [PROGRAMS / "etcd", f"--data-dir={folder}/etcd"]
    etcd += [f"--listen-client-urls={etcd_url}", f"--advertise-client-urls={etcd_url}"]
    stack.add("etcd", Process(etcd, folder / "etcd.log", listening(_ETCD_PORT))).wait_ready()
    (folder / "tokens.csv").write_text(f"{token},admin,admin,system:masters\n")
    subprocess.run(["openssl", "genrsa", "-out", key, "2048"], check=True, capture_output=True)
    options = {
        "etcd-servers": etcd_url,
        "cert-dir": folder,
        "secure-port": _API_PORT,
        "bind-address": "127.0.0.1",
        "advertise-address": "127.0.0.1",
        "endpoint-reconciler-type": "none",
        "service-cluster-ip-range": "10.96.0.0/16",
        "token-auth-file": folder / "tokens.csv",
        "service-account-issuer": address,
        "service-account-key-file": key,
        "service-account-signing-key-file": key,
        # No controller makes a namespace's default account.
        "disable-admission-plugins": "ServiceAccount",
    }
    command = [PROGRAMS / "kube-apiserver", *(f"--{name}={value}" for name, value in options.items())]
    authority = folder / "apiserver.crt"

    def client() -> httpx.Client:
        trust, headers = ssl.create_default_context(cafile=authority), {"Authorization": f"Bearer {token}"}
        return httpx.Client(base_url=address, verify=trust, headers=headers, timeout=120, trust_env=False)

    def ready() -> bool:
        with suppress(OSError, httpx.TransportError), client() as asking:
            return asking.get("/readyz").is_success
        return False

    stack.add("kube-apiserver", Process(command, folder / "kube-apiserver.log", ready)).wait_ready()
    config = {
        "apiVersion": "v1",
        "kind": "Config",
        "clusters": [
            {"name": "local", "cluster": {"server": address, "certificate-authority": str(authority)}}
        ],
        "users": [{"name": "admin", "user": {"token": token}}],
        "contexts": [{"name": "local", "context": {"cluster": "local", "user": "admin"}}],
        "current-context": "local",
    }
    (kubeconfig := folder / "kubeconfig").write_text(json.dumps(config))
    return client(), kubeconfig
