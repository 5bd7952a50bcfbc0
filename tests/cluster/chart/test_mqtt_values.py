"""The chart's MQTT bridges."""

import pytest

from tests.cluster.chart.manifests import render

pytestmark = pytest.mark.cluster

BRIDGE = {"name": "north", "tenant": "acme", "farm": "north", "existingSecret": "broker", "topics": ["a/+/#"]}


def test_a_bridge_is_one_pod_with_its_own_tenant_and_its_brokers_secret():
    values = {"mqtt": {"bridges": [{**BRIDGE, "caSecret": "authority"}]}, "settings": {"tenant": "other"}}
    spec = render("production", values=values)["Deployment", "herdline-mqtt-north"]["spec"]
    pod = spec["template"]["spec"]
    (container,) = pod["containers"]
    assert (spec["replicas"], spec["strategy"]) == (1, {"type": "Recreate"})
    assert container["command"] == ["herdline", "mqtt", "--farm", "north", "--topic", "a/+/#"]
    env = {variable["name"]: variable for variable in container["env"]}
    assert (len(env), env["HERDLINE_TENANT"]["value"]) == (len(container["env"]), "acme")
    assert env["HERDLINE_MQTT_URL"]["valueFrom"] == {"secretKeyRef": {"name": "broker", "key": "url"}}
    assert {"name": "mqtt", "secret": {"secretName": "authority"}} in pod["volumes"]
    with pytest.raises(RuntimeError, match="topics"):
        render("production", values={"mqtt": {"bridges": [{**BRIDGE, "topics": []}]}})
