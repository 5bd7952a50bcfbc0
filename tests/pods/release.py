"""A Helm release on the local node, handled as an operator would: with `helm` and `kubectl`."""

import json
import os
import subprocess
from pathlib import Path

from infra.local.kubernetes import CHART, helm
from tests.cluster.client import eventually

PATIENCE_S = 900
HEAD, RAY_WORKERS = "ray.io/node-type=head", "ray.io/node-type=worker"


def component(name):
    return f"app.kubernetes.io/component={name}"


def is_ready(made):
    conditions = made["status"].get("conditions", [])
    ready = any(own["type"] == "Ready" and own["status"] == "True" for own in conditions)
    return ready and "deletionTimestamp" not in made["metadata"]


def tags_of(pods):
    return {pod["spec"]["containers"][0]["image"].rpartition(":")[2] for pod in pods}


class Release:
    def __init__(self, namespace, stack, secrets):
        self.namespace, self.stack = namespace, stack
        self.kubectl("create", "namespace", namespace)
        self.kubectl("label", "namespace", namespace, "pod-security.kubernetes.io/enforce=restricted")
        for name, data in secrets.items():
            self.create(
                {"apiVersion": "v1", "kind": "Secret", "metadata": {"name": name}, "stringData": data}
            )

    def kubectl(self, *arguments, stdin=None):
        command = ["kubectl", f"--namespace={self.namespace}", *arguments]
        done = subprocess.run(command, input=stdin, capture_output=True, text=True)
        assert done.returncode == 0, done.stdout + done.stderr
        return done.stdout

    def create(self, made):
        self.kubectl("create", "--filename=-", stdin=json.dumps(made))

    def get(self, *what):
        return json.loads(self.kubectl("get", *what, "--output=json"))

    def pods(self, selector):
        return self.get("pods", f"--selector={selector}")["items"]

    def address(self, service):
        return self.get("service", service)["spec"]["clusterIP"]

    def herdline(self, *arguments):
        return self.kubectl("exec", "deployment/herdline-gateway", "--", "herdline", *arguments).strip()

    def helm(self, verb, *arguments):
        options = [f"--namespace={self.namespace}", f"--timeout={PATIENCE_S}s"]
        return helm(verb, "herdline", *arguments, *options, kubeconfig=Path(os.environ["KUBECONFIG"]))

    def deploy(self, verb, tag, *more, chart=CHART):
        """Install or upgrade the production example."""
        files = [chart / "examples/production.yaml", Path(__file__).with_name("values.yaml")]
        self.helm(verb, chart, *(f"--values={path}" for path in files), f"--set=image.tag={tag}", *more)

    def wait_for_deployments(self, tag):
        """Until each has all its pods ready on this image, and no other pod."""

        def rolled_out():
            for deployment in self.get("deployments")["items"]:
                labels = deployment["spec"]["selector"]["matchLabels"]
                pods = self.pods(",".join(f"{name}={value}" for name, value in labels.items()))
                assert len(pods) == deployment["spec"]["replicas"] and all(map(is_ready, pods))
                assert tags_of(pods) == {tag}
            return True

        eventually(rolled_out, PATIENCE_S, every_s=2)

    def wait_for_models(self, tag, workers=2):
        """Until the Ray cluster that gets the calls is on this image, with every replica running."""

        def serving():
            active = self.get("rayservice/herdline-models").get("status", {}).get("activeServiceStatus", {})
            pods = self.pods(f"ray.io/cluster={active.get('rayClusterName', 'none')}")
            assert len(pods) == 1 + workers and all(map(is_ready, pods)) and tags_of(pods) == {tag}
            families = active.get("applicationStatuses", {})
            states = {
                own["serveDeploymentStatuses"][name]["status"]
                for name, own in families.items()
                if own["status"] == "RUNNING"
            }
            return states == {"HEALTHY"} and {own["status"] for own in families.values()} == {"RUNNING"}

        eventually(serving, PATIENCE_S, every_s=2)

    def wait_for(self, tag, workers=2):
        self.wait_for_deployments(tag)
        self.wait_for_models(tag, workers)

    def wait_for_old_models_to_go(self):
        eventually(lambda: len(tags_of(self.pods(component("models")))) == 1, PATIENCE_S, every_s=2)

    def restarts(self):
        """The pods in which a container has been restarted."""
        return [
            pod["metadata"]["name"]
            for pod in self.get("pods")["items"]
            if any(own["restartCount"] for own in pod["status"].get("containerStatuses", []))
        ]

    def describe(self):
        logs = ["logs", "--selector=app.kubernetes.io/part-of", "--all-containers", "--prefix", "--tail=15"]
        commands = (["get", "pods"], ["events", "--types=Warning"], [*logs, "--ignore-errors"])
        return "\n".join(self.kubectl(*command) for command in commands)

    def remove(self):
        self.kubectl("delete", "namespace", self.namespace, "--wait=false")
        self.kubectl("delete", "pods", "--all", "--now", "--wait=false")
