"""The lists, and the stage in the API, on the pages and as features."""

import json

import pytest
from typer.testing import CliRunner

from herdline.cli import compose
from herdline.cli.commands.life import app
from herdline.domain.alerts import Alert, AlertKind, Change, Severity, Sign, State
from herdline.domain.errors import InvalidError
from herdline.domain.farm import Subject
from herdline.domain.time import DAY_US, HOUR_US
from herdline.history.alerts import alert_rows
from herdline.history.herd import herds
from herdline.service.core import Call
from herdline.wire.times import stamp, stamp_us
from tests.life.records import day, event, midnight_us
from tests.pages.visiting import open_site
from tests.rig import NOW_US

ONSET_US = NOW_US - 5 * HOUR_US


def raise_heat(farm, animal, handled=State.OPEN):
    window = ONSET_US + 8 * HOUR_US, ONSET_US + 16 * HOUR_US
    sign = Sign("estrus", "in heat", "Steps doubled.", 2, NOW_US, onset_us=ONSET_US, inseminate_us=window)
    with farm.history.write() as tx:
        animal_id = herds.load(tx).names[Subject.ANIMAL].ids[animal]
        kind = AlertKind.ESTRUS
        alert = Alert(
            alert_rows.next_id(tx),
            kind,
            animal_id,
            0,
            Severity.WARNING,
            (sign,),
            NOW_US,
            NOW_US,
            None,
            handled,
        )
        alert_rows.record(tx, [Change("opened", alert)])


def stock(farm):
    farm.send(
        animals=[
            *(
                {"animal": name, "barn": "east"}
                for name in ("sensed", "served", "mistaken", "<b>seen", "late")
            ),
            {"animal": "soon", "barn": "west", "due_date": day(6), "parity": 2},
            {"animal": "sold", "time": f"{day(-90)}T00:00:00Z", "left": f"{day(-1)}T00:00:00Z"},
        ],
        events=[
            event("served", 0, "AI", at="00:00"),
            event("<b>seen", -1, "heat", at="18:00"),
            event("seen too long ago", -1, "heat", at="11:00"),
            event("late", -283, "AI"),
            event("new", -3, "calving"),
            event("new", -2, "treatment", note="mastitis", milk_withheld_days=4, meat_withheld_days=7),
            event("wormed", -20, "treatment", meat_withheld_days=28),
            event("cured", -20, "treatment", milk_withheld_days=4),
            event("sold", -2, "calving"),
        ],
    )
    raise_heat(farm, "sensed")
    raise_heat(farm, "served")
    raise_heat(farm, "mistaken", State.FALSE)


def names(farm, **asked):
    found = farm.call("Lives.GetLists", **asked)
    return {
        f.name: [one.animal for one in listed.animals] for f, listed in found.ListFields() if listed.total
    }


def test_the_lists_hold_who_is_in_heat_due_fresh_or_treated(farm):
    stock(farm)
    assert names(farm) == {
        "in_heat": ["<b>seen", "sensed"],
        "due": ["late", "soon"],
        "fresh": ["new"],
        "under_treatment": ["new", "wormed"],
    }
    assert names(farm, barn="west") == {"due": ["soon"]}
    lists = farm.call("Lives.GetLists")
    assert stamp_us(lists.in_heat.animals[1].heat.inseminate_from) == ONSET_US + 8 * HOUR_US
    assert [one.days_to_due for one in lists.due.animals] == [-3, 6]
    assert stamp_us(lists.under_treatment.animals[0].milk_withheld_until) == midnight_us(3)
    assert farm.call("Lives.GetLists", page_size=1).due.total == 2


def test_the_lists_follow_new_events_and_the_calendar(farm):
    stock(farm)
    names(farm)
    farm.send(events=[event("sensed", 0, "insemination", at="11:00"), event("late", -1, "calving")])
    assert (names(farm)["in_heat"], names(farm)["fresh"]) == (["<b>seen"], ["late", "new"])
    # More changes than the farm's state lists, of which only the first reaches back.
    farm.send(events=[event("old", -10, "calving")], drain=False)
    for hour in range(10):
        farm.send(events=[event(None, 0, "feeding", at=f"0{hour}:00", barn="east")], drain=False)
    assert names(farm)["fresh"] == ["late", "new", "old"]
    farm.rig.clock.now_us += 9 * DAY_US
    assert "under_treatment" not in names(farm)


def test_a_corrected_check_corrects_the_stage_and_the_features(farm):
    farm.send(
        weights=[{"animal": "a", "time": f"{day(days)}T09:00:00Z", "weight_kg": 600} for days in (-36, -1)],
        events=[
            event("a", -100, "calving"),
            event("a", -40, "AI"),
            event("a", -5, "Preg check", "open"),
        ],
    )

    def told():
        features = farm.online("animal_daily")["a"][1]
        asked = ("parity", "days_in_milk", "days_to_due", "pregnant", "under_treatment")
        return farm.call("Overview.SearchHerd").rows[0].stage, *map(features.get, asked)

    assert told() == ("open", 1, 99, None, 0, None)
    farm.send(events=[event("a", -5, "Preg check", "pregnant")])
    assert told() == ("pregnant", 1, 99, 241, 1, None)
    exported = farm.features("animal_daily")
    assert exported.select("days_to_due", "pregnant").rows() == [(276, 0), (241, 1)]
    asked = {"view": "animal_daily", "subjects": ["a"], "features": ["days_in_milk"]}
    (series,) = farm.call("Features.ListFeatures", **asked, start=stamp(midnight_us(-1))).series
    assert [bucket.mean for bucket in series.buckets] == [99]
    then = farm.call("Lives.ListLives", subjects=["a"], time=stamp(midnight_us(-20))).lives[0]
    assert (then.stage, then.days_in_milk, then.due_date) == ("bred", 80, day(240))


def test_a_recorded_parity_counts_past_births_and_later_ones_add_to_it(farm):
    farm.send(animals=[{"animal": "a", "parity": 3}], events=[event("a", -330, "calving")])

    def parity(days):
        return farm.call("Lives.ListLives", time=stamp(midnight_us(days))).lives[0].parity

    farm.rig.clock.now_us += 30 * DAY_US
    farm.send(animals=[{"animal": "a", "parity": 3}], events=[event("a", 29, "calving")])
    assert [parity(days) for days in (-331, 0, 30)] == [2, 3, 4]


def test_an_exported_parity_has_the_births_since_it_was_entered(farm):
    farm.send(animals=[{"animal": "a", "parity": 3}])
    farm.rig.clock.now_us += 30 * DAY_US
    farm.send(events=[event("a", 29, "calving"), event("b", 29, "calving")])
    copy = farm.rig.farm("copy")
    for kind in ("animals", "events"):
        exported = farm.call("Readings.ListReadings", kind=kind).batch
        for target in (copy, farm):
            target.call("Readings.Ingest", batch=exported)
    for target in (copy, farm):
        assert [life.parity for life in target.call("Lives.ListLives").lives] == [4, 1]


def test_an_event_in_full_width_letters_has_its_meaning(farm):
    def wide(text):
        return "".join(chr(ord(letter) + 0xFEE0) for letter in text)

    farm.send(events=[event("a", -60, wide("AI")), event("a", -20, wide("Preg-check"), wide("+"))])
    (life,) = farm.call("Lives.ListLives").lives
    assert (life.stage, life.due_date) == ("pregnant", day(220))


def test_the_features_follow_her_record_and_her_barns_events(farm):
    weighed = {"animal": "a", "time": f"{day(-1)}T09:00:00Z", "weight_kg": 600}
    farm.send(animals=[{"animal": "other"}, {"animal": "a", "barn": "east"}], weights=[weighed])
    farm.send(animals=[{"animal": "a", "due_date": day(9), "parity": 4}])
    features = farm.online("animal_daily")["a"][1]
    assert (features["days_to_due"], features["parity"], features.get("days_since_change")) == (10, 4, None)
    farm.send(events=[event(None, -3, "regrouping", barn="east")])
    assert farm.online("animal_daily")["a"][1]["days_since_change"] == 2


@pytest.mark.parametrize(("state", "said"), [("recheck", '"recheck"'), (None, "none")])
def test_a_pregnancy_check_that_says_neither_is_rejected(farm, state, said):
    batch = json.dumps({"events": [event("a", -1, "Preg check", state)]}).encode()
    (reject,) = farm.call("Readings.Ingest", encoded=batch).rejects
    assert "pregnant or open" in reject.reason and reject.reason.endswith(said)


def test_the_command_prints_the_last_day_of_each_withholding(farm, monkeypatch):
    stock(farm)
    monkeypatch.setattr(compose, "operator", lambda: Call(farm.rig.service, farm.caller))
    printed = " ".join(CliRunner().invoke(app, ["--farm", "north"], catch_exceptions=False).output.split())
    assert "new 2026-06-13 08:00 2026-06-17 2026-06-20" in printed
    assert printed.endswith("2 in heat, 2 due, 1 fresh, 2 under treatment.")


def test_the_pages_show_the_lists_and_the_stage(tmp_path):
    with open_site(tmp_path) as site:
        stock(farm := site.rig.farm())
        visitor = site.visitor(farm)
        for page in ("today", "lists"):
            said = visitor.text(page)
            assert "Inseminate from today, 15:00 to today, 23:00" in said and "<b>seen" in said
            assert "3 days overdue" in said and "Withhold milk to the end of Wed 17 Jun" in said
        card = "Life Fresh Under treatment Parity 1 Days in milk 3"
        assert card in visitor.text("animal", animal="new")
        assert "mastitis · milk withheld 4 d" in visitor.text("events")
        assert "2 animals" in visitor.text("herd", stage="due")
        rows = visitor.rows("herd", stage="due", sort="days_to_due", descending=1, download=1)
        assert [(row["animal"], row["stage"]) for row in rows] == [("soon", "due"), ("late", "due")]
        assert "Heat stress" in visitor.text("alerts") and "Steps doubled" in visitor.text(
            "alerts", kind="estrus"
        )
        with pytest.raises(InvalidError, match="choose from unknown, young"):
            farm.call("Overview.SearchHerd", stage="tired")
