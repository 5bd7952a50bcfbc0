"""The chart's own commands, environment, probes and Serve config, as real processes."""

import asyncio
import json
import re
import time
import uuid
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path

import grpc
import httpx
import numpy as np
import pytest
import yaml
from prometheus_client.parser import text_string_to_metric_families

from herdline.cli.compose import build_service
from herdline.domain.access import Caller
from herdline.history.access import keys
from herdline.history.models import versions
from herdline.history.readings import reader
from herdline.models.bundle import Bundle
from herdline.models.family import all_families
from herdline.models.inference_messages import METHOD, SERVICE, ModelInferRequest
from herdline.models.model import Model
from herdline.runtime.telemetry import metrics
from herdline.service.models.training import train_model
from herdline.simulator import farm as simulated
from herdline.simulator.plan import Plan
from herdline.training.recipe import Recipe
from infra.local import servers as local
from infra.local.kubernetes import CHART
from tests.cluster.chart.collector import collecting
from tests.cluster.chart.manifests import Container, pods_in, render
from tests.cluster.client import eventually
from tests.rig import iso

pytestmark = pytest.mark.cluster
PATIENCE_S = 900
SERVE_API = "http://127.0.0.1:8265/api/serve/applications/"
HOARDER = "barn_climate"
"""A family whose replicas send spans only as they end."""


@pytest.fixture(scope="module")
def collector():
    with collecting() as made:
        yield made


@pytest.fixture(scope="module")
def values(servers, collector):
    idle = {name: {"minReplicas": 0} for name in all_families()}
    delays = {"upscaleDelaySeconds": 1, "downscaleDelaySeconds": 5, "lookBackSeconds": 3}
    return {
        "database": {"caSecret": ""},
        "kafka": {"servers": servers.settings.kafka_servers, "securityProtocol": "PLAINTEXT", "caSecret": ""},
        "settings": {"kafka_replicas": 1, "train_automatically": False, "kafka_retention_mb": 1_000_000},
        "monitoring": {"otlpEndpoint": collector.url},
        "inference": {"ray": delays, "families": {**idle, "behavior": {"cpus": 0.4, "maxReplicas": 1}}},
    }


@dataclass
class Trained:
    api: httpx.Client
    key: object
    inputs: dict
    expected: np.ndarray


@pytest.fixture(scope="module")
def trained(servers, values):
    """A farm with a behavior network, some inputs for it, and what it answers in this process."""
    migration = Container(
        servers, render("production", values=values)["Job", "herdline-migration"], "127.0.0.9"
    )
    assert (done := migration.run()).returncode == 0, done.stderr
    service, now_s = build_service(servers.settings), int(time.time())
    history = service.pipeline.history
    farm = history.tenant("chart").create_farm("north", "UTC", True, service.inlet.open)
    service.pipeline.ingest(
        farm, simulated.collar_readings(Plan(), 4, now_s - 900, now_s - 300, labelled=True)
    )
    train_model(farm, recipe := Recipe.of("behavior"))
    with farm.read() as tx:
        live, data = versions.live(tx, "behavior"), reader.farm_data(tx)
        model = Model(Bundle.from_bytes(versions.bundle(tx, live.key)))
    inputs = recipe.family.examples(data, model.params).inputs()
    headers = {"Authorization": f"Bearer {keys.create(history, Caller('chart'), 'test')}"}
    with httpx.Client(base_url="http://127.0.0.1:8080/v1/farms/north", headers=headers, timeout=60) as api:
        yield Trained(api, live.key, inputs, model.predict(inputs))


@contextmanager
def herdline(stack, made, *roles):
    """The Deployments' containers, which must all end well on SIGTERM."""
    own = {
        r: Container(stack, made["Deployment", f"herdline-{r}"], f"127.0.0.{i}")
        for i, r in enumerate(roles, 1)
    }
    try:
        yield {role: container.start() for role, container in own.items()}
    finally:
        statuses = [container.process.stop(60) for container in own.values()]
    assert statuses == [0] * len(roles)


def carry_a_reading(trained, collector, containers):
    """One call, followed to its stored prediction, and through every span of its trace."""
    for container in containers.values():
        container.process.wait_ready()
        assert container.passes("startupProbe") and container.passes("livenessProbe")
    trace_id, second = uuid.uuid4().hex, int(time.time()) - 5
    block = {"animal": trace_id[:8], "time": iso(second * 10**6), "rate_hz": 20}
    block |= {"x_g": [0] * 20, "y_g": [0] * 20, "z_g": [1] * 20}
    batch = {
        "acceleration": [block],
        "weights": [{"animal": "a", "time": iso(second * 10**6), "weight_kg": -1}],
    }
    headers = {"traceparent": f"00-{trace_id}-00f067aa0ba902b7-01"}
    assert (sent := trained.api.post("/readings", json=batch, headers=headers)).is_success, sent.text

    def answered():
        found = trained.api.get("/predict/behavior", params={"subjects": block["animal"]}).json()
        return [answer for answer in found.get("predictions", []) if answer.get("estimates")]

    (answer,) = eventually(answered, PATIENCE_S)
    assert answer["model"]["version"] == trained.key.version
    stored = ("herdline-gateway:Readings.Ingest", "herdline-stream:consume", "herdline-stream:store")
    after = [("features",), ("models", "infer"), ("commit",)]
    whole = {
        (*stored, *(f"herdline-{'models' if n == 'infer' else 'stream'}:{n}" for n in names))
        for names in after
    }

    def traced():
        assert whole <= collector.paths(trace_id)
        return True

    eventually(traced, PATIENCE_S)


def ask_with_kserves_client(trained):
    from kserve import InferenceGRPCClient, InferInput, InferRequest

    tensors = [
        InferInput(f"0/{name}", list(array.shape), "FP32", array) for name, array in trained.inputs.items()
    ]
    key = trained.key
    request = InferRequest("behavior", tensors, parameters={"0": f"{key.farm_id}/{key.version}/{key.digest}"})

    async def ask():
        async with InferenceGRPCClient("127.0.0.1:9000") as client:
            return await client.infer(request, headers=[("application", "behavior")])

    return asyncio.run(ask()).outputs[0].as_numpy()


@pytest.fixture(scope="class")
def on_ray(servers, values, trained):
    """Ray with a worker's environment, given the Serve config through the API that KubeRay uses."""
    made = render("production", values=values)
    service = made["RayService", "herdline-models"]
    env = Container(servers, service, "127.0.0.1", 1).env
    assert local.ray_settings().items() <= env.items()
    ray = servers.add("chart-ray", local.ray(servers.folder, env, True))
    try:
        ray.wait_ready()
        token = Path(local.ray_env(servers.folder)["RAY_AUTH_TOKEN_PATH"]).read_text()
        serve = httpx.Client(headers={"Authorization": f"Bearer {token}"}, timeout=PATIENCE_S)
        config = yaml.safe_load(service["spec"]["serveConfigV2"])
        (application,) = (own for own in config["applications"] if own["name"] == HOARDER)
        application["runtime_env"] = {"env_vars": {"OTEL_BSP_SCHEDULE_DELAY": str(10**9)}}

        def deployed():
            assert (answer := serve.put(SERVE_API, json=config)).is_success, answer.text
            return True

        eventually(deployed, 120)
        with herdline(servers, made, "gateway", "stream", "worker") as containers:

            def applications():
                return serve.get(SERVE_API).json()["applications"]

            eventually(lambda: {a["status"] for a in applications().values()} == {"RUNNING"}, PATIENCE_S)
            yield containers
    finally:
        ray.stop(10)


class TestOnRayServe:
    def test_a_reading_becomes_a_prediction_in_one_trace(self, on_ray, trained, collector):
        assert on_ray["stream"].model_server == "herdline-models-serve-svc:9000"
        carry_a_reading(trained, collector, on_ray)

    def test_kserves_client_gets_the_models_own_answer(self, on_ray, trained):
        np.testing.assert_array_equal(ask_with_kserves_client(trained), trained.expected)

    def test_every_metric_and_label_that_the_dashboard_and_rules_name_exists(
        self, on_ray, trained, collector
    ):
        carry_a_reading(trained, collector, on_ray)
        rules = yaml.safe_load((CHART / "files/alerts.yaml").read_text())["groups"][0]["rules"]
        panels = json.loads((CHART / "files/dashboard.json").read_text())["panels"]
        queries = [
            own["expr"] for own in (*rules, *(target for panel in panels for target in panel["targets"]))
        ]
        labels = {}
        for container in on_ray.values():
            for family in text_string_to_metric_families(container.get("metrics", "/metrics").text):
                for sample in family.samples:
                    labels.setdefault(sample.name, {"namespace", "pod"}).update(sample.labels)
        for query in queries:
            grouped = re.findall(r"\w+", " ".join(re.findall(r"by \((.*?)\)", query)))
            for name, filters in re.findall(r"(herdline_\w+)\{(.*?)\}", query) or [(query, "")]:
                assert {*grouped, *re.findall(r"(\w+)[=!]", filters)} <= labels[name], query
        eventually(lambda: collector.metrics == {metric.name for metric in metrics.ALL}, PATIENCE_S)

    def test_a_replica_that_is_removed_sends_its_spans_first(self, on_ray, collector):
        trace_id, request = uuid.uuid4().hex, ModelInferRequest(model_name=HOARDER)
        request.parameters["traceparents"].string_param = f"00-{trace_id}-00f067aa0ba902b7-01"
        with grpc.insecure_channel("127.0.0.1:9000") as channel:
            infer = channel.unary_unary(f"/{SERVICE}/{METHOD}")
            infer(request.SerializeToString(), PATIENCE_S, [("application", HOARDER)])
        eventually(lambda: collector.paths(trace_id) == {("herdline-models:infer",)}, PATIENCE_S)


def test_on_kserve_a_reading_becomes_the_same_prediction(servers, values, trained, collector):
    made = render("production", "kserve", values=values)
    served = made["InferenceService", "herdline-behavior"]
    models = Container(servers, served, "127.0.0.8").start()
    try:
        with herdline(servers, made, "gateway", "stream") as containers:
            name = containers["stream"].model_server.replace("{family}", "behavior").partition(":")[0]
            assert made["Service", name]["spec"]["selector"] == pods_in(served)[0][0]
            carry_a_reading(trained, collector, {**containers, "models": models})
            np.testing.assert_array_equal(ask_with_kserves_client(trained), trained.expected)
    finally:
        assert models.process.stop(60) in (0, -15)
    assert "Traceback" not in models.process.log.read_text()
