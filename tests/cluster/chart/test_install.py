"""The chart against a real Kubernetes API server. Operators' own schemas are checked if the real data is there."""

import gzip
import os
import re
import time
from concurrent.futures import ThreadPoolExecutor
from copy import deepcopy
from datetime import UTC, datetime
from pathlib import Path

import pytest
import yaml

from infra.local import kubernetes
from infra.local.kubernetes import CHART, helm
from infra.local.stack import Stack
from tests.cluster.chart.manifests import options, pods_in, render
from tests.cluster.client import eventually

pytestmark = pytest.mark.cluster
CRDS = sorted(Path(os.environ.get("HERDLINE_TEST_DATA", os.devnull)).glob("specs/crds/*.yaml.gz"))
EXAMPLES = [("trial",), ("production", "gpu"), ("production", "kserve", "gpu")]
CHANGED = {
    "image": {"tag": "next"},
    "gateway": {"tlsSecret": "own"},
    "mountSecrets": ["authority"],
    "ingress": {"host": "a.example.com", "grpcHost": "b.example.com", "tlsSecret": "own"},
    "mail": {"existingSecret": "mail"},
    "settings": {"mail_from": "herd@example.com"},
}
UNAPPROVED = {"api-approved.kubernetes.io": "unapproved"}


def plural(kind):
    return re.sub("s$", "se", re.sub("y$", "ie", kind.lower())) + "s"


def apply(api, made, namespace="", **params):
    version = made["apiVersion"]
    within = f"/namespaces/{namespace}" if namespace else ""
    path = f"/{'apis' if '/' in version else 'api'}/{version}{within}/{plural(made['kind'])}/{made['metadata']['name']}"
    params |= {"fieldManager": "test", "fieldValidation": "Strict", "force": True}
    return api.patch(path, params=params, json=made, headers={"Content-Type": "application/apply-patch+yaml"})


def lenient_crds():
    """Definitions that take any fields, for the operators' kinds that the examples use."""
    kinds = {(*o["apiVersion"].partition("/")[::2], o["kind"]) for e in EXAMPLES for o in render(*e).values()}
    schema = {"openAPIV3Schema": {"type": "object", "x-kubernetes-preserve-unknown-fields": True}}
    for group, version, kind in kinds:
        if "." in group and group != "networking.k8s.io":
            versions = [{"name": version, "served": True, "storage": True, "schema": schema}]
            names = {"kind": kind, "plural": plural(kind)}
            yield {
                "apiVersion": "apiextensions.k8s.io/v1",
                "kind": "CustomResourceDefinition",
                "metadata": {"name": f"{plural(kind)}.{group}", "annotations": UNAPPROVED},
                "spec": {"group": group, "scope": "Namespaced", "names": names, "versions": versions},
            }


@pytest.fixture(scope="module")
def kube():
    with Stack() as stack:
        api, kubeconfig = kubernetes.start(stack)
        crds = [yaml.load(gzip.decompress(path.read_bytes()), yaml.CSafeLoader) for path in CRDS]
        named = {crd["metadata"]["name"] for crd in crds}
        for crd in (*crds, *(own for own in lenient_crds() if own["metadata"]["name"] not in named)):
            assert (answer := apply(api, crd)).is_success, answer.text
            path = f"/apis/apiextensions.k8s.io/v1/customresourcedefinitions/{crd['metadata']['name']}"
            eventually(lambda path=path: "InitialNamesAccepted" in api.get(path).text)
        yield api, kubeconfig


def restricted(api, name):
    labels = {"pod-security.kubernetes.io/enforce": "restricted"}
    apply(api, {"apiVersion": "v1", "kind": "Namespace", "metadata": {"name": name, "labels": labels}})
    return name


def release(kube, verb, namespace, *more, job="Complete"):
    """Run Helm, and end its migration Job as a controller would. test_run.py runs that Job's command."""
    api, kubeconfig = kube
    path = f"/apis/batch/v1/namespaces/{namespace}/jobs/herdline-migration"
    with ThreadPoolExecutor() as pool:
        running = pool.submit(
            helm, verb, "herdline", CHART, f"--namespace={namespace}", *more, kubeconfig=kubeconfig
        )
        while not running.done():
            if (found := api.get(path)).is_success and not found.json()["status"]:
                now, good = datetime.now(UTC).strftime("%Y-%m-%dT%H:%M:%SZ"), job == "Complete"
                conditions = [
                    {"type": t, "status": "True"}
                    for t in ("SuccessCriteriaMet" if good else "FailureTarget", job)
                ]
                status = {
                    "startTime": now,
                    "conditions": conditions,
                    **({"completionTime": now} if good else {}),
                }
                headers = {"Content-Type": "application/merge-patch+json"}
                api.patch(f"{path}/status", json={"status": status}, headers=headers).raise_for_status()
            time.sleep(0.3)
        return running.result()


def admit(api, namespace, spec):
    pod = {"apiVersion": "v1", "kind": "Pod", "metadata": {"name": "tried"}, "spec": spec}
    return apply(api, pod, namespace, dryRun="All")


def image_of(api, namespace):
    stream = api.get(f"/apis/apps/v1/namespaces/{namespace}/deployments/herdline-stream").json()
    return pods_in(stream)[0][1]["containers"][0]["image"]


@pytest.mark.parametrize("examples", EXAMPLES, ids="+".join)
def test_each_example_installs_and_upgrades_under_the_restricted_level(kube, examples):
    api, namespace = kube[0], restricted(kube[0], "-".join(examples))

    def generated():
        names = ("herdline-trial", "herdline-encryption")
        return [
            api.get(f"/api/v1/namespaces/{namespace}/secrets/{name}").json().get("data") for name in names
        ]

    release(kube, "install", namespace, *options(examples))
    passwords = generated()
    release(kube, "upgrade", namespace, *options(examples, CHANGED))
    assert image_of(api, namespace).endswith(":next")
    assert generated() == passwords
    assert list(map(bool, passwords)) == ["trial" in examples] * 2

    for made in render(*examples, values=CHANGED).values():
        made["metadata"]["namespace"] = namespace
        answer = apply(api, made, namespace, dryRun="All")
        # Rendering alone makes a new key, which must not replace the one in use.
        if made["metadata"]["name"] == "herdline-encryption":
            assert "field is immutable" in answer.text
        else:
            assert answer.is_success, answer.text
        for _, spec in pods_in(made):
            for claim in made["spec"].get("volumeClaimTemplates", []):
                spec["volumes"].append({**claim["metadata"], "persistentVolumeClaim": {"claimName": "own"}})
            assert (answer := admit(api, namespace, spec)).is_success, answer.text
            assert spec["enableServiceLinks"] is False
            for container in spec["containers"]:
                assert container["securityContext"]["readOnlyRootFilesystem"]
                assert container["resources"]["limits"]["memory"]


def test_the_server_would_refuse_root_and_an_unknown_field(kube):
    api, namespace, made = kube[0], restricted(kube[0], "control"), render("production")
    _, spec = pods_in(made["Deployment", "herdline-stream"])[0]
    assert "PodSecurity" in admit(api, namespace, {**spec, "securityContext": {}}).text
    assert "nodeSelecter" in admit(api, namespace, {**spec, "nodeSelecter": {}}).text
    ray = deepcopy(made["RayService", "herdline-models"])
    ray["metadata"]["namespace"], ray["spec"]["serveConfig"] = namespace, ""
    assert apply(api, ray, namespace, dryRun="All").is_success == (not CRDS)


def test_a_failed_migration_stops_an_upgrade_before_any_pod_changes(kube):
    namespace = restricted(kube[0], "failing")
    release(kube, "install", namespace, *options(["trial"]))
    with pytest.raises(RuntimeError, match="pre-upgrade"):
        release(kube, "upgrade", namespace, *options(["trial"], CHANGED), job="Failed")
    assert image_of(kube[0], namespace) == "herdline:0.1.0"
