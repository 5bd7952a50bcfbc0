"""The life of the production example, in order: each test leaves the release as the next one needs it."""

import re
import ssl
import threading
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress

import grpc
import httpx
import pytest

from herdline.models.family import all_families
from herdline.models.remote import RemoteRunner
from infra.local.kubernetes import CHART
from infra.local.node.services import ADDRESS
from tests.cluster.client import eventually
from tests.pages.visiting import csrf_in, words
from tests.pods import proxy
from tests.pods.farm import Farm
from tests.pods.release import HEAD, PATIENCE_S, RAY_WORKERS, component, is_ready
from tests.pods.servers import GRPC_HOST, HOST

pytestmark = pytest.mark.pods


@pytest.fixture(scope="module")
def farm(release):
    release.deploy("install", "current", "--set=inference.ray.autoscaler.idleSeconds=5")
    release.wait_for("current")
    made = Farm(release)
    made.send_past()
    return made


def log_in(browser, key):
    form = {"csrf": csrf_in(browser.get("/login")), "key": key}
    return browser.post("/login", data=form)


def test_helm_test_passes(release, farm):
    said = release.helm("test", "--logs")
    for family in all_families():
        assert re.search(f"ok +{family} models", said), said
    assert release.restarts() == []


def test_readings_become_a_prediction_an_alert_and_a_page(farm):
    assert farm.behavior_of_a_new_collar("collared") == "still"
    assert farm.alert_for_a_fever("patient")["kind"] == "health"
    with httpx.Client(base_url=f"http://{farm.address}:8080", timeout=60) as browser:
        log_in(browser, farm.key)
        assert "patient" in words(browser.get("/farms/north/today"))


def test_a_gateway_api_proxy_carries_rest_and_grpc_over_tls(release, farm):
    certificate = release.stack.folder / "server.crt"
    with proxy.running(release):
        trust, headers = ssl.create_default_context(cafile=certificate), {"host": HOST}
        with httpx.Client(
            base_url=f"https://{ADDRESS}:{proxy.PORT}", verify=trust, headers=headers
        ) as client:

            def asked():
                name = {"sni_hostname": HOST}
                # Until the proxy has read the Gateway, it shows a certificate of its own.
                with suppress(httpx.ConnectError):
                    answer = client.get("/v1/farms/north", headers=farm.authorization, extensions=name)
                    return answer.is_success and answer.json()

            assert eventually(asked, 120)["name"] == "north"
        credentials = grpc.ssl_channel_credentials(certificate.read_bytes())
        name = [("grpc.ssl_target_name_override", GRPC_HOST)]
        with grpc.secure_channel(f"{ADDRESS}:{proxy.PORT}", credentials, name) as channel:
            assert eventually(lambda: farm.predict(channel), 120).subject == "bella"


def test_an_upgrade_and_its_rollback_fail_no_call(release, farm):
    with farm.traffic():
        release.helm("upgrade", CHART, "--reuse-values", "--set=image.tag=next")
        release.wait_for("next")
        release.helm("rollback")
        release.wait_for("current")
        release.wait_for_old_models_to_go()
    assert release.restarts() == []


def test_deleting_a_gateway_a_stream_service_and_the_worker_fails_no_call(release, farm):
    with farm.traffic():
        # One after the other, so that one of them has the gRPC connection, and one the farm.
        for turn in zip(release.pods(component("gateway")), release.pods(component("stream")), strict=True):
            release.kubectl("delete", "pods", *(pod["metadata"]["name"] for pod in turn), "--wait=false")
            release.kubectl("delete", "pods", f"--selector={component('worker')}", "--wait=false")
            release.wait_for_deployments("current")
        assert farm.alert_for_a_fever("second-patient")["kind"] == "health"


@pytest.mark.parametrize("grace_s", [60, 1], ids=["drained", "killed"])
def test_deleting_a_ray_worker_fails_no_call(release, farm, grace_s):
    oldest = min(release.pods(RAY_WORKERS), key=lambda pod: pod["metadata"]["creationTimestamp"])
    assert oldest["spec"]["restartPolicy"] == "Never"
    with farm.traffic():
        release.kubectl("delete", "pod", oldest["metadata"]["name"], f"--grace-period={grace_s}")
        release.wait_for_models("current")
        assert farm.behavior_of_a_new_collar(f"collared-{grace_s}") == "still"


def test_after_rays_head_is_deleted_the_models_come_back_and_no_reading_is_lost(release, farm):
    with farm.traffic(predict_may_fail=True) as predictions:
        release.kubectl("delete", "pods", f"--selector={HEAD}", "--now")
        assert farm.behavior_of_a_new_collar("collared-meanwhile") == "still"
        release.wait_for_models("current")
        eventually(farm.predict, PATIENCE_S)
    assert {error.code() for _, error in predictions.failures} <= {grpc.StatusCode.UNAVAILABLE}


def test_under_load_ray_adds_a_worker_pod_and_later_removes_it(release, farm):
    stop, models = threading.Event(), RemoteRunner(f"{release.address('herdline-models-serve-svc')}:9000")

    def press():
        while not stop.is_set():
            models.ping("behavior")

    with farm.traffic():
        with ThreadPoolExecutor(16) as pool:
            callers = [pool.submit(press) for _ in range(16)]
            try:
                eventually(lambda: sum(map(is_ready, release.pods(RAY_WORKERS))) == 3, PATIENCE_S, every_s=2)
            finally:
                stop.set()
        assert [caller.result() for caller in callers] == [None] * 16
        release.wait_for_models("current", workers=2)


def test_an_uninstall_leaves_no_pod_running(release, farm):
    release.helm("uninstall")
    eventually(lambda: not any(map(is_ready, release.get("pods")["items"])), PATIENCE_S, every_s=2)
    eventually(lambda: not release.get("rayservices,rayclusters")["items"], PATIENCE_S, every_s=2)
