"""What the chart renders from its values."""

import pytest
import yaml
from kubernetes.utils import parse_quantity

from herdline.models.family import all_families
from herdline.runtime.settings import Settings
from tests.cluster.chart.manifests import pods_in, render

pytestmark = pytest.mark.cluster


@pytest.mark.parametrize(
    ("values", "complaint"),
    [
        ({"gatway": {}}, "gatway"),
        ({"inference": {"families": {"behavior": {"gpuShar": 1}}}}, "gpuShar"),
        ({"inference": {"families": {"behaviour": {}}}}, "behaviour"),
        ({"stream": {"resources": {"requests": {"memroy": "1Gi"}}}}, "memroy"),
        ({"settings": {"keep_aceleration_days": 3}}, "keep_aceleration_days"),
        ({"settings": {"kafka_password": "in the clear"}}, "kafka_password"),
        ({"database": {"existingSecret": ""}}, "database.existingSecret is required"),
        ({"ingress": {"host": "a.example.com"}}, "ingress.tlsSecret is required"),
        ({"routes": {"host": "https://a.example.com"}}, "routes/host"),
        ({"routes": {"listener": ""}}, "must name an HTTPS listener"),
        ({"routes": {"grpcHost": "herdline.example.com"}}, "must differ"),
        ({"mail": {"existingSecret": "mail"}}, "needs settings.mail_from"),
        ({"strimzi": {"quotas": {"acme": 1}}}, "acme, which is not in strimzi.tenants"),
        ({"gateway": {"service": {"type": "LoadBalancer"}}}, "needs gateway.tlsSecret"),
        ({"inference": {"families": {"stress": {"cpus": 3}}}}, "stress needs more cpus"),
    ],
)
def test_wrong_values_are_refused_by_name(values, complaint):
    with pytest.raises(RuntimeError, match=complaint):
        render("production", values=values)


def test_no_two_trials_share_a_password():
    first, second = (render("trial")["Secret", "herdline-trial"]["data"] for _ in range(2))
    assert not set(first.values()) & set(second.values())


def test_each_family_has_a_deployment_and_gpus_only_where_asked():
    def groups(*examples):
        ray = render(*examples)["RayService", "herdline-models"]
        applications = yaml.safe_load(ray["spec"]["serveConfigV2"])["applications"]
        assert {application["name"] for application in applications} == set(all_families())
        containers = [spec["containers"][0] for _, spec in pods_in(ray)[1:]]
        return [(c["image"], c["resources"]["limits"].get("nvidia.com/gpu")) for c in containers]

    assert groups("trial") == [("herdline:0.1.0", None)]
    assert groups("trial", "gpu") == [("herdline:0.1.0", None), ("herdline:0.1.0-cuda", 1)]
    served = [name for kind, name in render("trial", "kserve") if kind in ("InferenceService", "RayService")]
    assert sorted(served) == sorted(f"herdline-{name.replace('_', '-')}" for name in all_families())


def test_the_trial_and_its_operators_request_under_8_gb_and_2_cores():
    made = render("trial")
    resources = [
        container["resources"]
        for own in made.values()
        for _, spec in pods_in(own)
        for container in spec["containers"]
    ]
    resources += [
        made["RayService", "herdline-models"]["spec"]["rayClusterConfig"]["autoscalerOptions"]["resources"],
        made["KafkaNodePool", "herdline"]["spec"]["resources"],
        made["Kafka", "herdline-trial"]["spec"]["entityOperator"]["userOperator"]["resources"],
    ]
    kuberay, strimzi = {"cpu": "100m", "memory": "512Mi"}, {"cpu": "200m", "memory": "384Mi"}
    requests = [*(own["requests"] for own in resources), kuberay, strimzi]
    assert sum(parse_quantity(own["memory"]) for own in requests) < 8e9
    assert sum(parse_quantity(own["cpu"]) for own in requests) < 2


@pytest.mark.parametrize("runtime", ["ray", "kserve"])
def test_every_container_gets_extra_variables_and_the_databases_authority(runtime):
    extra = {"name": "PGCONNECT_TIMEOUT", "value": "9"}
    made = render("production", values={"extraEnv": [extra], "inference": {"runtime": runtime}})
    assert ("Job", "herdline-migration") in made
    for _, spec in (pod for own in made.values() for pod in pods_in(own)):
        (container,) = spec["containers"]
        assert extra in container["env"]
        assert {"name": "PGSSLROOTCERT", "value": "/database/ca.crt"} in container["env"]
        assert {"name": "database", "mountPath": "/database", "readOnly": True} in container["volumeMounts"]
        assert {"name": "database", "secret": {"secretName": "herdline-database-ca"}} in spec["volumes"]


def test_an_extra_variable_replaces_the_charts_own():
    extra = {"name": "HERDLINE_ENCRYPTION_KEY", "value": "own"}
    _, gateway = pods_in(render("trial", values={"extraEnv": [extra]})["Deployment", "herdline-gateway"])[0]
    assert [own for own in gateway["containers"][0]["env"] if own["name"] == extra["name"]] == [extra]


def test_a_strimzi_tenant_has_its_own_quota_or_the_usual_one():
    def rates(**values):
        made = render("trial", values={"strimzi": {"tenants": ["a", "b"], "quotas": {"b": 0.5}}, **values})
        return [
            made["KafkaUser", f"herdline-tenant-{name}"]["spec"]["quotas"]["producerByteRate"]
            for name in "ab"
        ]

    assert rates() == [Settings().tenant_ingest_mb_per_s * 10**6, 500_000]
    assert rates(settings={"tenant_ingest_mb_per_s": 3000}) == [3 * 10**9, 500_000]


def test_helm_sets_kuberays_finalizer_so_that_the_operator_never_rewrites_the_spec():
    ray = render("production")["RayService", "herdline-models"]
    assert ray["metadata"]["finalizers"] == ["ray.io/rayservice-finalizer"]


def test_a_fraction_of_a_core_reaches_an_operator_as_text():
    values = {"inference": {"ray": {"head": {"resources": {"requests": {"cpu": 0.5}}}}}}
    _, head = pods_in(render("production", values=values)["RayService", "herdline-models"])[0]
    assert head["containers"][0]["resources"]["requests"]["cpu"] == "0.5"
