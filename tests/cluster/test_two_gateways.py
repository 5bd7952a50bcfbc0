"""People at two gateway processes that share nothing but the servers."""

import json
import math
import time
import uuid
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack
from types import SimpleNamespace

import pytest

from herdline.domain.time import MINUTE_US
from herdline.service.models.training import train_model
from herdline.training.recipe import Recipe
from infra.local.process import listening
from infra.local.stack import HTTP_PORT
from tests.cluster.client import Tenant, eventually
from tests.pages.visiting import Site, words
from tests.people.joining import at_other_gateway, is_in, log_in, post, use_link
from tests.rig import iso

pytestmark = pytest.mark.cluster
SECOND_PORT = HTTP_PORT + 100


@pytest.fixture(scope="module")
def gateways(cluster):
    ports = {"HERDLINE_HTTP_PORT": str(SECOND_PORT), "HERDLINE_GRPC_PORT": str(SECOND_PORT + 1)}
    second = cluster.run("gateway", "second-gateway", **ports)
    eventually(listening(SECOND_PORT + 1))
    with ExitStack() as stack:
        stack.callback(second.stop)
        yield [Site(None, f"http://127.0.0.1:{port}", stack) for port in (HTTP_PORT, SECOND_PORT)]


@pytest.fixture
def tenant(cluster):
    made = Tenant(cluster, uuid.uuid4().hex[:8])
    made.call("Farms.CreateFarm", name="north", timezone="UTC")
    return made


def invite(tenant, name, role):
    return tenant.call("People.InvitePerson", name=name, email=f"{name}@{tenant.name}.test", role=role)


def join(site, person):
    visitor = site.stranger(SimpleNamespace(name="north"))
    assert use_link(visitor, person.link.url).status_code == 303
    return visitor


def at_once(work, browsers):
    with ThreadPoolExecutor(len(browsers)) as pool:
        return sorted(pool.map(lambda browser: work(browser).status_code, browsers))


def test_a_login_at_one_gateway_holds_at_the_other_and_so_does_its_end(gateways, tenant):
    first, second = gateways
    ann, ben = join(first, invite(tenant, "ann", "owner")), invite(tenant, "ben", "staff")
    assert is_in(at_other_gateway(ann, second))

    assert at_once(lambda one: use_link(one, ben.link.url), [s.stranger() for s in gateways * 2]) == [
        303,
        *[404] * 3,
    ]
    log_in(at_second := second.stranger(), ben.email)
    assert is_in(at_second)
    post(ann, "/people", action="remove", id=ben.id)
    assert not is_in(at_second)


def test_guesses_at_both_gateways_count_together(gateways, tenant):
    join(gateways[0], ann := invite(tenant, "ann", "owner"))
    browsers = [site.stranger() for site in gateways * 5]
    assert at_once(lambda one: log_in(one, ann.email, "a wrong guess"), browsers) == [401] * 5 + [429] * 5
    assert [log_in(site.stranger(), ann.email).status_code for site in gateways] == [429, 429]


def test_changes_at_both_gateways_at_once_are_all_logged(gateways, tenant):
    ann = join(gateways[0], invite(tenant, "ann", "owner"))
    browsers = [at_other_gateway(ann, site) for site in gateways * 4]
    assert at_once(lambda one: one.post("setup/barn", name=f"barn-{id(one)}"), browsers) == [303] * 8
    logged = tenant.call("Changes.ListChanges", farm="north").changes
    assert len({change.what for change in logged if change.finished and change.author == "ann"}) == 8


def test_a_model_switched_at_one_gateway_answers_at_the_other_and_the_log_says_who(gateways, tenant):
    step_us, now_us = 10 * MINUTE_US, time.time_ns() // 1000
    climate = [
        {
            "barn": "east",
            "time": iso(now_us - step * step_us),
            "temp_c": 20 + 5 * math.sin(step / 5),
            "rh_pct": 60,
        }
        for step in range(1, 4 * 144)
    ]
    tenant.call("Readings.Ingest", farm="north", encoded=json.dumps({"climate": climate}).encode())

    def answers(site):
        path, key = "/v1/farms/north/predict/barn_climate", {"Authorization": f"Bearer {tenant.key}"}
        found = site.stranger().http.get(path, headers=key, timeout=60).json().get("predictions", [])
        return [
            (one["model"]["version"], one["estimates"][-1]["value"]) for one in found if one.get("estimates")
        ]

    (baseline,) = eventually(lambda: answers(gateways[1]))
    farm = tenant.history.tenant(tenant.name).farm("north")
    version = train_model(farm, Recipe.of("barn_climate", "ridge")).model.key.version
    ann, ben = (
        join(site, invite(tenant, name, "owner")) for site, name in zip(gateways, ("ann", "ben"), strict=True)
    )
    eventually(lambda: all(answers(site)[0][0] == version for site in gateways))

    assert ann.post("models", family="barn_climate", live=version).status_code == 303
    eventually(lambda: answers(gateways[1])[0][0] == baseline[0])
    assert ben.post("models", family="barn_climate", version=version).status_code == 303
    eventually(lambda: answers(gateways[0])[0][0] == version)
    assert answers(gateways[0]) == answers(gateways[1]) and answers(gateways[0])[0][1] != baseline[1]

    logged = tenant.call("Changes.ListChanges", topic="models").changes
    assert [(c.author, c.method) for c in logged] == [
        ("ben", "Models.PromoteModel"),
        ("ann", "Models.RollBackModel"),
        ("Herdline", "Models.TrainModel"),
    ]
    assert f"Promote model: family barn_climate, version {version}. ben" in words(ann.http.get("/changes"))
