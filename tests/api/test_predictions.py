"""Features, answers now, and answers from history, over both transports."""

import pytest

from herdline.domain.time import HOUR_US, SECOND_US
from herdline.models.family import all_families
from herdline.service.models.training import train_model
from herdline.training.recipe import Recipe
from tests.api.clients import refused
from tests.api.running import hours_ago, shaking, steps
from tests.rig import NOW_US
from tests.toy_family import Toy


@pytest.fixture(autouse=True)
def toy(monkeypatch):
    monkeypatch.setitem(all_families(), "toy", Toy())


def test_features_are_each_animals_newest_closed_step_a_page_at_a_time(site, api):
    site.feed(
        api,
        activity=[*steps([10, 30], animal="a"), *steps([5, 6], animal="b")[:1]],
        animals=[{"animal": "c"}],
    )
    asked = {"farm": "north", "view": "animal_hourly", "features": ["steps", "steps_delta_1h"]}
    pages = list(api.pages("Features.GetFeatures", **asked, page_size=2))
    assert [len(page.rows) for page in pages] == [2, 1]
    assert {row.subject: (row.age_s, dict(row.values)) for page in pages for row in page.rows} == {
        "a": (0, {"steps": 30, "steps_delta_1h": 20}),
        "b": (3600, {"steps": 5}),
        "c": (0, {}),
    }
    with refused("INVALID_ARGUMENT", "no feature 'stpes'"):
        api.call("Features.GetFeatures", **asked | {"features": ["stpes"]})


def test_predict_names_its_model_and_gives_a_reason_where_it_has_no_answer(site, api):
    site.feed(
        api, activity=[*steps([1, 2, 30], animal="a"), *steps([4], animal="b")], animals=[{"animal": "c"}]
    )
    a, b, c = api.call(
        "Predictions.Predict", farm="north", family="toy", subjects=["a", "b", "c"]
    ).predictions
    (estimate,) = a.estimates
    assert (estimate.target, estimate.value) == ("steps", pytest.approx(30, abs=0.01))
    assert (a.origin.ToMicroseconds(), estimate.time.ToMicroseconds()) == (NOW_US - HOUR_US, NOW_US)
    assert (a.model.architecture, a.model.baseline, a.not_enough_data) == ("same", True, "")
    assert (b.not_enough_data, list(b.estimates)) == ("needs three hours in a row", [])
    assert "has closed yet" in c.not_enough_data


def test_stored_answers_come_once_each_even_when_a_page_ends_within_an_hour(site, api):
    hours = {name: steps(range(6), animal=name) for name in "abc"}
    site.feed(api, activity=[reading for own in hours.values() for reading in own[:3]])
    site.feed(api, activity=[reading for own in hours.values() for reading in own[3:]])

    def listed(**fields):
        pages = list(api.pages("Predictions.ListPredictions", farm="north", family="toy", **fields))
        assert all(0 < len(page.predictions) <= fields.get("page_size", 1000) for page in pages[:-1])
        return [
            ((NOW_US - p.origin.ToMicroseconds()) // HOUR_US, p.subject) for g in pages for p in g.predictions
        ]

    everything = [(ago, name) for ago in (4, 3, 2, 1) for name in "abc"]
    assert listed() == listed(page_size=2) == listed(page_size=3) == listed(page_size=7) == everything
    assert listed(start=hours_ago(3), end=hours_ago(1), subjects=["b"], page_size=1) == [(3, "b"), (2, "b")]


def test_behavior_is_answered_for_every_second_and_predict_gives_the_last(site, api):
    site.feed(api, acceleration=[shaking(5, 30, animal="a"), shaking(3, 30, animal="b")])
    pages = list(api.pages("Predictions.ListBehavior", farm="north", page_size=4))
    frames = [frame for page in pages for frame in page.frames]
    ago_s = [(NOW_US - frame.time.ToMicroseconds()) // SECOND_US for frame in frames]
    assert len(pages) > 1
    assert (ago_s, ["".join(f.animals) for f in frames]) == (
        [30, 29, 28, 27, 26],
        ["ab", "ab", "ab", "a", "a"],
    )
    a, b = api.call("Predictions.Predict", farm="north", family="behavior").predictions
    assert (a.input_age_s, b.input_age_s, a.estimates[0].label) == (25, 27, frames[-1].behaviors[0])


def test_a_model_that_one_tenant_trained_never_answers_for_another(site, api, transport):
    other = site.tenant(transport)
    for client in (api, other):
        site.feed(client, activity=[r for name in "abcd" for r in steps(range(0, 2400, 10), animal=name)])
    assert train_model(site.history.tenant(api.tenant).farm("north"), Recipe.of("toy")).live
    site.drain(api)
    trained, plain = (
        c.call("Predictions.Predict", farm="north", family="toy").predictions[0] for c in (api, other)
    )
    assert (trained.model.architecture, plain.model.architecture) == ("rising", "same")
    assert trained.estimates[0].value > plain.estimates[0].value + 5
    with refused("NOT_FOUND"):
        other.call("Models.PromoteModel", farm="north", family="toy", version=trained.model.version)
