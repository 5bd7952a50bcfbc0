"""Installing the node's programs, once, into the cache. It needs root on Debian, micromamba and Go."""

import json
import os
import subprocess
from functools import cache
from pathlib import Path

from infra.local import kubernetes
from infra.local.install import CACHE, install_from_conda, install_from_debian

KUBERAY = "github.com/ray-project/kuberay/ray-operator@v1.7.0"
GATEWAY_API = "sigs.k8s.io/gateway-api@v1.5.1"
CNI_PLUGINS = Path("/usr/lib/cni")

_CONDA = CACHE / "node-1.34"
_GO_PROGRAMS = CACHE / "kuberay-1.7.0"
PATH = os.pathsep.join(map(str, (kubernetes.PROGRAMS, _CONDA / "bin", _GO_PROGRAMS)))


def install() -> None:
    install_from_debian(
        {
            "buildah": "buildah",
            "containerd": "containerd",
            "nft": "nftables",
            "runc": "runc",
            str(CNI_PLUGINS / "bridge"): "containernetworking-plugins",
        }
    )
    kubernetes.install()
    install_from_conda(_CONDA, "kubernetes-client=1.34.3", "coredns", "traefik=3.7.1")
    if not (_GO_PROGRAMS / "ray-operator").exists():
        environment = {**os.environ, "GOBIN": str(_GO_PROGRAMS), "CGO_ENABLED": "0"}
        subprocess.run(["go", "install", KUBERAY], env=environment, check=True)
    for module in (KUBERAY, GATEWAY_API):
        source_of(module)


@cache
def source_of(module: str) -> Path:
    """A Go module's folder, which has its CustomResourceDefinitions. Once it is downloaded this needs no network."""
    done = subprocess.run(["go", "mod", "download", "-json", module], check=True, stdout=subprocess.PIPE)
    return Path(json.loads(done.stdout)["Dir"])
