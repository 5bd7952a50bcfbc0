"""What the chart renders, and its containers as processes of this machine."""

import json
import os
import subprocess

import httpx
import yaml

from infra.local import servers
from infra.local.kubernetes import CHART, helm
from infra.local.process import Process


def options(examples, values=None):
    files = [f"--values={CHART}/examples/{name}.yaml" for name in examples]
    return [*files, f"--set-json={json.dumps(values)}"] if values else files


def render(*examples, values=None):
    """Each object by its kind and name."""
    rendered = helm("template", "herdline", CHART, *options(examples, values))
    return {(made["kind"], made["metadata"]["name"]): made for made in yaml.safe_load_all(rendered) if made}


def pods_in(made):
    """The labels and the spec of each pod that an object or its operator would make."""
    spec = made.get("spec", {})
    if made["kind"] == "Pod":
        return [(made["metadata"]["labels"], spec)]
    if made["kind"] == "InferenceService":
        scaling = ("labels", "minReplicas", "maxReplicas", "scaleMetric", "scaleTarget")
        return [
            (spec["predictor"]["labels"], {k: v for k, v in spec["predictor"].items() if k not in scaling})
        ]
    ray = spec.get("rayClusterConfig")
    groups = [ray["headGroupSpec"], *ray["workerGroupSpecs"]] if ray else [spec] * ("template" in spec)
    return [(group["template"]["metadata"]["labels"], group["template"]["spec"]) for group in groups]


class Container:
    """It has a loopback address of its own, as a pod has an address, and the model server's name is resolved."""

    def __init__(self, stack, made, host, pod=0):
        (self.spec,) = pods_in(made)[pod][1]["containers"]
        self.stack, self.host = stack, host
        secrets = {
            "herdline-database": {"url": stack.env["HERDLINE_DATABASE_URL"]},
            "herdline-redis": {"url": stack.env["HERDLINE_REDIS_URL"]},
            "herdline-encryption": {"key": stack.env["HERDLINE_ENCRYPTION_KEY"]},
        }
        self.env = {}
        for variable in self.spec["env"]:
            secret = variable.get("valueFrom", {}).get("secretKeyRef")
            self.env[variable["name"]] = (
                secrets[secret["name"]][secret["key"]] if secret else variable["value"]
            )
        self.model_server = self.env.get("HERDLINE_MODEL_SERVER")
        if self.model_server:
            self.env["HERDLINE_MODEL_SERVER"] = f"127.0.0.1:{self.model_server.partition(':')[2]}"
        self.env |= {"HERDLINE_HOST": host, "HERDLINE_DATA_DIR": str(stack.folder / host)}

    @property
    def command(self):
        program, *arguments = self.spec["command"]
        return [servers.BIN / program, *arguments]

    def start(self):
        name = f"chart-{self.spec['name']}"
        log, ready = self.stack.folder / f"{name}.log", lambda: self.passes("readinessProbe")
        self.process = self.stack.add(name, Process(self.command, log, ready, self.env))
        return self

    def run(self):
        return subprocess.run(self.command, env={**os.environ, **self.env}, capture_output=True, text=True)

    def get(self, port, path):
        ports = {own["name"]: own["containerPort"] for own in self.spec["ports"]}
        return httpx.get(f"http://{self.host}:{ports.get(port, port)}{path}", timeout=30, trust_env=False)

    def passes(self, probe):
        try:
            return self.get(
                self.spec[probe]["httpGet"]["port"], self.spec[probe]["httpGet"]["path"]
            ).is_success
        except httpx.TransportError:
            return False
