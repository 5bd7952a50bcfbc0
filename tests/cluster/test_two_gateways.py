"""People at two gateways that share only TimescaleDB and Redis. Some tests for SQLite run here as they are."""

import math
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack

import pytest

from herdline.domain.time import MINUTE_US
from herdline.service.models.training import train_model
from herdline.training.recipe import Recipe
from tests.cluster.test_upkeep import new_database
from tests.pages.visiting import open_site, words
from tests.people.conftest import team  # noqa: F401
from tests.people.joining import at_other_gateway, is_in, log_in, post, use_link
from tests.people.test_change_log import (  # noqa: F401
    test_a_deleted_tenant_leaves_no_person_link_or_change,
    test_a_farms_export_has_its_people_and_changes_and_its_deletion_takes_them_away,
    test_corrections_from_before_the_log_move_into_it,
    test_owners_read_who_changed_records_rules_and_access,
)
from tests.people.test_roles import test_an_email_belongs_to_one_present_person  # noqa: F401
from tests.rig import NOW_US, iso

pytestmark = pytest.mark.cluster


@pytest.fixture(scope="module")
def gateways(servers, tmp_path_factory):
    stores = {"database_url": new_database(servers), "redis_url": f"{servers.env['HERDLINE_REDIS_URL']}/7"}
    with ExitStack() as stack:
        yield [stack.enter_context(open_site(tmp_path_factory.mktemp("gateway"), **stores)) for _ in range(2)]


@pytest.fixture(scope="module")
def site(gateways):
    return gateways[0]


@pytest.fixture
def empty_database(servers):
    return new_database(servers)


def at_once(work, browsers):
    for browser in browsers:
        browser.http.timeout = 60
    with ThreadPoolExecutor(len(browsers)) as pool:
        return sorted(pool.map(lambda browser: work(browser).status_code, browsers))


def test_a_login_at_one_gateway_holds_at_the_other_and_so_does_its_end(gateways, team):  # noqa: F811
    ann, ben = team.join("Ann", "owner"), team.invite("Ben")
    assert is_in(at_other_gateway(ann, gateways[1]))
    browsers = [team.browser(site) for site in gateways * 2]
    assert at_once(lambda one: use_link(one, ben.link.url), browsers) == [303, 404, 404, 404]
    log_in(at_second := team.browser(gateways[1]), ben.email)
    assert is_in(at_second)
    post(ann, "/people", action="remove", id=ben.id)
    assert not is_in(at_second)


def test_guesses_at_both_gateways_count_together(gateways, team):  # noqa: F811
    email, browsers = team.join("Ann").person.email, [site.stranger() for site in gateways * 5]
    assert at_once(lambda one: log_in(one, email, "a wrong guess"), browsers) == [401] * 5 + [429] * 5
    assert [log_in(site.stranger(), email).status_code for site in gateways] == [429, 429]


def test_changes_at_both_gateways_at_once_are_all_logged(gateways, team):  # noqa: F811
    ann = team.join("Ann")
    browsers = [at_other_gateway(ann, site) for site in gateways * 4]
    assert at_once(lambda one: one.post("setup/barn", name=f"barn-{id(one)}"), browsers) == [303] * 8
    assert set(team.changes(farm="north")) == {("Ann", f"save barn: name barn-{id(one)}") for one in browsers}


def test_a_model_switched_at_one_gateway_answers_at_the_other_and_the_log_says_who(gateways, team):  # noqa: F811
    key = {"Authorization": f"Bearer {team.site.key(team.farm)}"}

    def answers():
        """The version and its last forecast, which must be the same at both."""
        team.farm.drain()
        found = [s.stranger().http.get("/v1/farms/north/predict/barn_climate", headers=key) for s in gateways]
        (one,), (other,) = (response.json()["predictions"] for response in found)
        assert one == other
        return one["model"]["version"], one["estimates"][-1]["value"]

    times = [iso(NOW_US - step * 10 * MINUTE_US) for step in range(1, 4 * 144)]
    team.farm.send(
        climate=[{"barn": "east", "time": t, "temp_c": 20 + 5 * math.sin(n / 5)} for n, t in enumerate(times)]
    )
    baseline = answers()
    version = train_model(team.farm.history, Recipe.of("barn_climate", "ridge")).model.key.version
    trained = answers()
    assert trained[0] == version != baseline[0] and trained[1] != baseline[1]

    ann, ben = team.join("Ann", "owner"), at_other_gateway(team.join("Ben", "owner"), gateways[1])
    assert ben.post("models", family="barn_climate", live=version).status_code == 303
    assert answers() == baseline
    assert ann.post("models", family="barn_climate", version=version).status_code == 303
    assert answers() == trained

    assert [author for author, _ in team.changes(topic="models")] == ["Ann", "Ben", "Herdline"]
    assert f"Promote model: family barn_climate, version {version}. Ann" in words(ben.http.get("/changes"))
