"""An install of 0.1.0's chart and image, with data, becomes today's."""

import time

import grpc
import pytest

from infra.local.node.images import RELEASE
from tests.cluster.client import eventually
from tests.pods.farm import Farm
from tests.pods.release import PATIENCE_S, component, tags_of

pytestmark = pytest.mark.pods

# That chart has no value for the database's authority, and gives its migration none of extraEnv.
URL = "postgresql://postgres@10.244.0.1/postgres?sslmode=require"


def test_an_upgrade_from_0_1_0_keeps_its_data_and_loses_no_reading(release):
    release.kubectl("create", "secret", "generic", "old-database", f"--from-literal=url={URL}")
    old = ["--set=database.existingSecret=old-database"]
    release.deploy("install", "release", *old, chart=RELEASE / "charts/herdline")
    release.wait_for("release", workers=1)
    farm = Farm(release)
    farm.send_past()
    alert, activity = farm.alert_for_a_fever("patient"), farm.get("/readings/activity")["batch"]["activity"]

    old_gateways = release.pods(component("gateway"))
    with farm.traffic(predict_may_fail=True) as predictions:
        # KubeRay owns a part of that chart's RayService, so this one upgrade must take it back.
        release.deploy("upgrade", "current", "--force-conflicts")
        eventually(lambda: tags_of(release.pods(component("gateway"))) == {"current"}, PATIENCE_S, every_s=2)
        old_gone_s = time.time()
        release.wait_for("current")
    # A gateway of 0.1.0 keeps its gRPC clients until it stops, and cancels a call that arrives at that moment.
    assert len(predictions.failures) <= len(old_gateways), predictions.failures
    for failed_s, error in predictions.failures:
        assert failed_s < old_gone_s and error.code() is grpc.StatusCode.CANCELLED, error
    assert farm.get("/readings/activity")["batch"]["activity"] == activity
    assert farm.get(f"/alerts/{alert['id']}")["kind"] == alert["kind"]
    assert farm.behavior_of_a_new_collar("collared") == "still"
    release.helm("test")
    release.deploy("upgrade", "next", "--dry-run=server")
