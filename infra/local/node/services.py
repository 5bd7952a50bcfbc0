"""The node's own programs and the operators, as processes. Each logs to a file beside KUBECONFIG."""

import json
import os
import subprocess
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

from infra.local.install import CACHE
from infra.local.node import images, install
from infra.local.process import Process, listening

BRIDGE, ADDRESS = "cni0", "10.244.0.1"
POD_NETWORK, SERVICE_NETWORK = "10.244.0.0/24", "10.96.0.0/16"
_CONTAINERD = "/run/containerd/containerd.sock"


def start(state: Path) -> None:
    print(f"starting the node, with its logs in {state}", flush=True)
    _start_containerd(state)
    with ThreadPoolExecutor() as pool:
        loading = pool.submit(_load_images)
        _start_control_plane(state)
        _start_kuberay(state)
        loading.result()
    _start_kubelet(state)
    _start_networking(state)


def _start(state: Path, program: str, *options: str, ready: Callable[[], bool] = lambda: True) -> None:
    Process([program, *options], state / f"{program}.log", ready).start().wait_ready()


def _succeeds(*command: str) -> Callable[[], bool]:
    return lambda: subprocess.run(command, capture_output=True).returncode == 0


def _written(path: Path, text: str) -> Path:
    path.parent.mkdir(exist_ok=True)
    path.write_text(text)
    return path


def _start_containerd(state: Path) -> None:
    bridge = {"type": "bridge", "bridge": BRIDGE, "isDefaultGateway": True, "hairpinMode": True}
    bridge["ipam"] = {"type": "host-local", "subnet": POD_NETWORK}
    _written(
        state / "cni/10.conflist", json.dumps({"cniVersion": "0.4.0", "name": "pods", "plugins": [bridge]})
    )
    config = f"""
        version = 2
        root = "{CACHE}/containerd"
        disabled_plugins = ["io.containerd.internal.v1.opt"]
        [plugins."io.containerd.grpc.v1.cri"]
        sandbox_image = "{images.PAUSE}"
        disable_cgroup = true
        disable_apparmor = true
        disable_hugetlb_controller = true
        restrict_oom_score_adj = true
        cni = {{bin_dir = "{install.CNI_PLUGINS}", conf_dir = "{state}/cni"}}
    """
    path = _written(state / "containerd.toml", config)
    _start(state, "containerd", f"--config={path}", ready=Path(_CONTAINERD).exists)


def _load_images() -> None:
    """Only the layers that containerd has not kept from an earlier run."""
    ctr = ["ctr", f"--address={_CONTAINERD}", "--namespace=k8s.io"]
    kept = subprocess.run([*ctr, "content", "list", "--quiet"], check=True, capture_output=True, text=True)
    left_out = [f"--exclude={images.blob(digest).name}" for digest in kept.stdout.split()]
    pack = ["tar", "--create", f"--directory={images.LAYOUT}", *left_out, "."]
    with subprocess.Popen(pack, stdout=subprocess.PIPE) as tar:
        subprocess.run(
            [*ctr, "images", "import", "-"], stdin=tar.stdout, stdout=subprocess.DEVNULL, check=True
        )


def _start_control_plane(state: Path) -> None:
    pki, kubeconfig = state / "pki", f"--kubeconfig={os.environ['KUBECONFIG']}"
    common = [f"--cert-dir={pki}", f"--apiserver-advertise-address={ADDRESS}", "--kubernetes-version=v1.34.3"]
    for phase in (
        ["certs", "all", f"--service-cidr={SERVICE_NETWORK}"],
        ["kubeconfig", "super-admin", f"--kubeconfig-dir={state}"],
    ):
        subprocess.run(["kubeadm", "init", "phase", *phase, *common], check=True, capture_output=True)
    _start(state, "etcd", f"--data-dir={state}/etcd", ready=listening(2379))
    _start(
        state,
        "kube-apiserver",
        "--etcd-servers=http://127.0.0.1:2379",
        f"--advertise-address={ADDRESS}",
        f"--service-cluster-ip-range={SERVICE_NETWORK}",
        "--authorization-mode=RBAC",
        f"--client-ca-file={pki}/ca.crt",
        f"--tls-cert-file={pki}/apiserver.crt",
        f"--tls-private-key-file={pki}/apiserver.key",
        "--service-account-issuer=https://kubernetes.default.svc",
        f"--service-account-key-file={pki}/sa.pub",
        f"--service-account-signing-key-file={pki}/sa.key",
        "--kubelet-preferred-address-types=InternalIP",
        f"--kubelet-client-certificate={pki}/apiserver-kubelet-client.crt",
        f"--kubelet-client-key={pki}/apiserver-kubelet-client.key",
        ready=_succeeds("kubectl", "get", "--raw=/readyz"),
    )
    _start(
        state,
        "kube-controller-manager",
        kubeconfig,
        "--leader-elect=false",
        f"--service-account-private-key-file={pki}/sa.key",
        f"--root-ca-file={pki}/ca.crt",
    )
    _start(state, "kube-scheduler", kubeconfig, "--leader-elect=false")


def _start_kubelet(state: Path) -> None:
    config = {
        "apiVersion": "kubelet.config.k8s.io/v1beta1",
        "kind": "KubeletConfiguration",
        "featureGates": {"KubeletInUserNamespace": True},
        "cgroupsPerQOS": False,
        "enforceNodeAllocatable": [],
        "failSwapOn": False,
        "localStorageCapacityIsolation": False,
        "imageGCHighThresholdPercent": 100,
        "evictionHard": {"memory.available": "100Mi"},
        "authentication": {"x509": {"clientCAFile": f"{state}/pki/ca.crt"}, "webhook": {"enabled": False}},
        "authorization": {"mode": "AlwaysAllow"},
        "clusterDNS": [ADDRESS],
        "clusterDomain": "cluster.local",
        "resolvConf": "",
        "volumePluginDir": f"{state}/volume-plugins",
        "containerRuntimeEndpoint": f"unix://{_CONTAINERD}",
    }
    _start(
        state,
        "kubelet",
        f"--config={_written(state / 'kubelet.json', json.dumps(config))}",
        f"--kubeconfig={os.environ['KUBECONFIG']}",
        f"--node-ip={ADDRESS}",
        ready=_succeeds("kubectl", "wait", "--for=condition=Ready", "node/node"),
    )


def _start_networking(state: Path) -> None:
    """Services and their names."""
    kubeconfig = os.environ["KUBECONFIG"]
    _start(
        state,
        "kube-proxy",
        f"--kubeconfig={kubeconfig}",
        f"--cluster-cidr={POD_NETWORK}",
        "--proxy-mode=nftables",
        "--feature-gates=KubeletInUserNamespace=true",
        # Zero leaves each of these kernel settings alone.
        "--conntrack-max-per-core=0",
        "--conntrack-tcp-timeout-established=0",
        "--conntrack-tcp-timeout-close-wait=0",
    )
    corefile = f""".:53 {{
        bind {ADDRESS}
        kubernetes cluster.local {{
            kubeconfig {kubeconfig} kubernetes-super-admin@kubernetes
        }}
    }}"""
    _start(state, "coredns", f"-conf={_written(state / 'Corefile', corefile)}")


def _define(folder: Path) -> None:
    """Install the CustomResourceDefinitions in a folder."""
    subprocess.run(["kubectl", "create", f"--filename={folder}"], check=True, stdout=subprocess.DEVNULL)
    wait = ["kubectl", "wait", "--for=condition=Established", "--timeout=5m", "crd", "--all"]
    subprocess.run(wait, check=True, stdout=subprocess.DEVNULL)


def _start_kuberay(state: Path) -> None:
    _define(install.source_of(install.KUBERAY) / "config/crd/bases")
    _define(install.source_of(install.GATEWAY_API) / "config/crd/standard")
    # Outside a pod it cannot look up a Service's name, so it reaches Ray through the API server.
    options = ["--use-kubernetes-proxy=true", "--enable-leader-election=false"]
    _start(state, "ray-operator", *options, "--metrics-addr=0", "--health-probe-bind-address=0")
