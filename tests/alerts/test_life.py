"""Heats, births and the changes that people log."""

import pytest

from herdline.alerts.episodes import _severity
from herdline.domain.alerts import Severity, Sign
from tests.alerts.tagged import COWS, Tagged, hours_ago
from tests.rig import iso

HEAT = {"steps": 3, "rumination_min": 0.6, "feeding_min": 0.5}
LABOR = {"lying_bouts": 4, "rumination_min": 0.2, "feeding_min": 0.2, "steps": 2}


def test_a_heat_gives_its_onset_and_the_hours_to_inseminate_and_is_no_illness(farm):
    herd = Tagged(farm)
    herd.report(("c1", 8, 0, HEAT))
    (alert,) = herd.raised(hours=12).values()
    assert (alert.kind, alert.signs[0].onset_us) == ("estrus", hours_ago(8))
    assert alert.reason.startswith(
        "The step count was 2,600 in the 10 h to 12:00 on 15 Jun, 160% above the usual 1,000."
    )
    farm.drain()
    (live,) = farm.call("Alerts.GetWorklist").alerts
    assert [t.ToMicroseconds() for t in (live.inseminate_from, live.inseminate_until)] == [
        hours_ago(2),
        hours_ago(-10),
    ]
    herd.log("c1", "insemination", 0)
    farm.drain()
    assert [(a.state, a.withdrawn) for a in farm.call("Alerts.ListAlerts").alerts] == [("cleared", False)]


def test_a_restless_spell_on_the_day_before_is_not_the_onset(farm):
    herd = Tagged(farm)
    herd.report(("c1", 22, 17, {"steps": 5}), ("c1", 8, 0, HEAT))
    assert herd.raised()["c1"].signs[0].onset_us == hours_ago(8)


def test_what_a_rise_in_activity_means_depends_on_her_life(farm):
    herd = Tagged(farm, [f"c{number}" for number in range(12)], c4={"sex": "male"})
    herd.log("c1", "pregnancy_check", 30 * 24, state="pregnant")
    herd.log("c2", "calving", 8 * 24)
    herd.log("c5", "estrus", 21 * 24)
    herd.log("c6", "estrus", 10 * 24)
    herd.report(("c1 c2 c4", 10, 0, {"steps": 3}), ("c5 c6", 10, 0, {"steps": 1.42}), columns=("steps",))
    raised = herd.raised()
    assert {cow: alert.title for cow, alert in raised.items()} == {
        "c1": "Heat in a pregnant animal",
        "c5": "In heat",
    }
    assert "pregnancy check" in raised["c1"].reason and not raised["c1"].signs[0].inseminate_us
    assert "Her last heat was 21 days before." in raised["c5"].reason


def test_restlessness_near_the_due_date_is_a_calving_until_the_birth_is_logged(farm):
    herd = Tagged(farm, c1={"due_date": "2026-06-18"}, c2={"due_date": "2026-09-18"})
    herd.report(("c1", 6, 0, LABOR), ("c2", 6, 0, {"lying_bouts": 4}))
    farm.drain()
    (alert,) = farm.call("Alerts.GetWorklist").alerts
    assert (alert.animal, alert.kind) == ("c1", "calving")
    assert "lying bouts was 12 in the 6 h to 12:00 on 15 Jun, 300% above the usual 3.0." in alert.reason
    herd.log("c1", "calving", 0)
    farm.drain()
    assert not farm.call("Alerts.GetWorklist").alerts


@pytest.mark.parametrize("event", ["dry_off", "regrouping", "calving", "move"])
def test_a_logged_change_raises_nothing_and_her_usual_adapts(farm, event):
    herd, change = Tagged(farm), {"feeding_min": 0.5, "rumination_min": 0.8, "steps": 2}
    # Half the feeding time of her herd mates is an illness in a fresh cow, and nothing after another change.
    farm.call("Alerts.SetAlertRule", name="fresh", stage="fresh", enabled=False)
    herd.report(("c1 c2", 7 * 24, 0, change), ("c2", 12, 0, {"feeding_min": 0.3}), days=14)
    for cow in ("c1", "c2"):
        if event == "move":
            farm.send(False, animals=[{"animal": cow, "barn": "pasture", "time": iso(hours_ago(7 * 24))}])
        else:
            herd.log(cow, event, 7 * 24)
    raised = herd.raised(hours=8 * 24)
    assert list(raised) == ["c2"] and raised["c2"].opened_us > hours_ago(12)
    assert raised["c2"].reason.startswith(
        "Feeding time was 18 min in the 12 h to 12:00 on 15 Jun, 70% below the usual 60."
    )


def test_in_a_barn_that_was_moved_a_sick_cow_still_stands_out(farm):
    herd = Tagged(farm)
    herd.report((" ".join(COWS), 40, 0, {"rumination_min": 0.7}), ("c2", 12, 0, {"rumination_min": 0.3}))
    farm.send(False, events=[{"barn": "main", "event": "regrouping", "time": iso(hours_ago(40))}])
    assert list(herd.raised(hours=48)) == ["c2"]


def test_a_fresh_cow_with_no_past_is_judged_against_her_herd_mates(farm):
    herd = Tagged(farm)
    for cow in ("c1", "c2"):
        herd.log(cow, "calving", 72)
    low, usual_for_fresh = ("c1", 72, 0, {"rumination_min": 0.5}), ("c2", 72, 0, {"rumination_min": 0.8})
    herd.report(low, usual_for_fresh, since={"c1": 72, "c2": 72})
    assert {cow: alert.reason for cow, alert in herd.raised().items()} == {
        "c1": "Rumination was 240 min in the 24 h to 12:00 on 15 Jun, 50% below her herd mates' 480. "
        "She gave birth on 12 Jun."
    }


@pytest.mark.parametrize(("title", "severity"), [("low rumination", "WARNING"), ("fever", "URGENT")])
def test_what_two_rules_both_see_is_one_of_the_three_signs_that_are_urgent(title, severity):
    seen = {"rumination": "low rumination", "feeding": "low feeding", "fresh": title}
    signs = [Sign(rule, title, "", 1, 0, severity=Severity.WARNING) for rule, title in seen.items()]
    assert _severity(signs) is Severity[severity]


def test_a_lasting_fall_in_activity_is_lameness_and_one_quiet_day_is_not(farm):
    herd = Tagged(farm)
    herd.report(("c1", 48, 0, {"steps": 0.55}), ("c2", 24, 0, {"steps": 0.2}), columns=("steps",))
    assert {cow: alert.reason for cow, alert in herd.raised().items()} == {
        "c1": "The step count was 2,640 in the 48 h to 12:00 on 15 Jun, 45% below the usual 4,800. Check for lameness."
    }


def test_less_milk_with_more_salt_is_the_udder_and_half_a_day_of_milkings_is_not(farm):
    def milkings(hours):
        return [
            {"animal": cow, "time": iso(hours_ago(12 + 24 * ago - hour))}
            | dict(
                zip(
                    ("milk_kg", "conductivity_mscm"),
                    (12, 6) if (cow, ago) == ("c1", 1) else (15, 5),
                    strict=True,
                )
            )
            for cow in COWS
            for ago, hour in hours
        ]

    farm.send(milk=milkings([*((ago, hour) for ago in range(2, 9) for hour in (6, 17)), (1, 6)]))
    assert not farm.call("Alerts.ListAlerts").alerts
    farm.send(milk=[one for one in milkings([(1, 17)]) if one["animal"] != "c2"])  # Her tag was not read.
    (alert,) = farm.call("Alerts.ListAlerts").alerts
    assert (alert.animal, alert.severity) == ("c1", "warning")
    assert alert.reason == (
        "Conductivity was 6.0 mS/cm on 14 Jun, 20% above the usual 5.0. "
        "Milk yield was 24.0 kg on 14 Jun, 20% below the usual 30.0. Check the udder."
    )


def test_a_long_illness_does_not_become_her_usual(farm):
    herd, ill = Tagged(farm), {"rumination_min": 0.4, "steps": 0.4, "body_temp_c": 40 / 38.5}
    columns = ("rumination_min", "steps", "body_temp_c")
    herd.report(("c1", 14 * 24, 0, ill), ("c2", 8 * 24, 48, ill), days=24, columns=columns)
    raised = herd.raised(hours=15 * 24)
    assert {cow: (a.kind, bool(a.cleared_us)) for cow, a in raised.items()} == {
        "c1": ("health", False),
        "c2": ("health", True),
    }


def test_a_birth_that_nobody_has_logged_is_no_illness(farm):
    herd = Tagged(farm, c1={"due_date": "2026-06-18"})
    herd.report(("c1", 30, 22, LABOR), ("c1", 22, 4, {"rumination_min": 0.4, "feeding_min": 0.5}))
    assert herd.raised(hours=36)["c1"].kind == "calving"


def test_an_event_with_only_a_date_does_not_hide_what_came_earlier_that_day(farm):
    herd = Tagged(farm, c2={"due_date": "2026-06-18"})
    herd.report(("c1", 8, 0, HEAT), ("c2", 6, 0, LABOR))
    herd.log("c1", "insemination", 12)
    herd.log("c2", "calving", 12)
    assert {cow: alert.kind for cow, alert in herd.raised().items()} == {"c1": "estrus", "c2": "calving"}


def test_milk_fever_is_urgent_on_the_day_of_calving(farm):
    herd = Tagged(farm)
    herd.log("c1", "calving", 15)
    down = {"steps": 0.02, "feeding_min": 0, "body_temp_c": 36.9 / 38.5}
    herd.report(("c1", 5, 0, down), columns=("steps", "feeding_min", "body_temp_c"))
    (alert,) = herd.raised().values()
    assert (alert.severity.name, {sign.rule for sign in alert.signs}) == ("URGENT", {"down", "body_temp"})
