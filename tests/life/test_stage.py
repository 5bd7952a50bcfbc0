"""An animal's stage, from her record and her events."""

import numpy as np
import pytest

from herdline.domain.farm import Subject
from herdline.domain.time import HOUR_US
from herdline.features.life import STAGES, changes, life_at
from tests.life.records import day, event, midnight_us
from tests.rig import NOW_US, Rig, us

CHECK = "pregnancy_check"
# Her record, her events as (day, name, state), and then her stage today and the day on which she is due.
LIVES = {
    "nothing known": ({}, [], "unknown", None),
    "calf": ({"birth_date": day(-100)}, [], "young", None),
    "bull": ({"sex": "M"}, [(-30, "mating")], "male", None),
    "fresh": ({}, [(-21, "calving")], "fresh", None),
    "no longer fresh": ({}, [(-22, "calving")], "open", None),
    "heifer in heat": ({}, [(-5, "In Heat")], "open", None),
    "bred": ({}, [(-90, "Calved"), (-10, "A.I.")], "bred", 270),
    "heat logged after its insemination": ({}, [(-10, "AI"), (-9, "heat")], "bred", 270),
    "back in heat": ({}, [(-30, "AI"), (-9, "oestrus")], "open", None),
    "bred again": ({}, [(-30, "AI"), (-9, "heat"), (-9, "insemination")], "bred", 271),
    "found open": ({}, [(-40, "AI"), (-5, "preg check", "Negative")], "open", None),
    "found open and bred that day": ({}, [(-40, "AI"), (-5, "PD", "-"), (-5, "AI")], "bred", 275),
    "confirmed": ({}, [(-40, "AI"), (-5, " Preg-Check ", "positive")], "pregnant", 240),
    "confirmed, and in heat": ({}, [(-80, "AI"), (-40, CHECK, "pregnant"), (-2, "heat")], "pregnant", 200),
    "confirmed, then bred": ({}, [(-80, "AI"), (-40, CHECK, "pregnant"), (-2, "AI")], "bred", 278),
    "bred when already in calf": ({}, [(-45, "AI"), (-10, "AI"), (-3, CHECK, "yes")], "pregnant", 235),
    "by the bull": ({}, [(-3, "confirmed pregnant")], "pregnant", None),
    "aborted": ({}, [(-140, "AI"), (-100, CHECK, "pregnant"), (-4, "abortion")], "open", None),
    "dry": ({}, [(-330, "calving"), (-230, "AI"), (-190, CHECK, "pregnant"), (-10, "Dry off")], "dry", 50),
    "due": ({}, [(-266, "AI"), (-40, "dry_off")], "due", 14),
    "overdue": ({}, [(-290, "AI"), (-250, CHECK, "pregnant")], "due", -10),
    "has calved": ({}, [(-283, "AI"), (-240, CHECK, "+"), (-60, "dry-off"), (-2, "calving")], "fresh", None),
    "the record's date wins": ({"due_date": day(100)}, [(-175, "AI")], "pregnant", 100),
    "calved early": ({"due_date": day(12)}, [(-1, "calving")], "fresh", None),
    "old date, no events": ({"due_date": day(-200)}, [], "unknown", None),
    "old date, bred since": ({"due_date": day(-100)}, [(-20, "AI")], "bred", 260),
    "old date, confirmed since": ({"due_date": day(-200)}, [(-20, CHECK, "pregnant")], "pregnant", None),
    "date, but found open": ({"due_date": day(150)}, [(-20, CHECK, "open")], "open", None),
    "missed calving": ({}, [(-420, "calving"), (-330, "AI"), (-110, "dry_off")], "unknown", None),
    "missed calving, in heat": ({}, [(-330, "AI"), (-110, "dry_off"), (-4, "heat")], "open", None),
    "missed calving, bred": ({}, [(-330, "AI"), (-110, "dry_off"), (-1, "AI")], "bred", 279),
    "missed calving, never bred": ({}, [(-500, "calving"), (-200, "dry_off")], "unknown", None),
    "logged twice": ({}, [(-23, "calving"), (-20, "calved")], "open", None),
    "another cow's calving": ({}, [(-60, "calving"), (-2, "calving")], "fresh", None),
    "ewe": ({"species": "Ewe"}, [(-140, "mated")], "due", 7),
    "sow": ({"species": "pig"}, [(-40, "farrowing"), (-10, "served")], "bred", 105),
    "doe": ({"species": "rabbit"}, [(-45, "kindling"), (-34, "AI"), (-3, "kindling")], "fresh", None),
}


@pytest.fixture(scope="module")
def data(tmp_path_factory):
    with Rig(tmp_path_factory.mktemp("life")) as rig:
        farm = rig.farm()
        farm.send(
            animals=[{"animal": name, "species": "cattle", **life[0]} for name, life in LIVES.items()],
            events=[event(name, *one) for name, life in LIVES.items() for one in life[1]],
        )
        yield farm.data()


def own(data, animal, field, time_us=NOW_US):
    return getattr(life_at(data, time_us), field)[data.herd.names[Subject.ANIMAL].ids[animal]]


@pytest.mark.parametrize("animal", LIVES)
def test_the_stage_and_due_date_follow_from_the_events(data, animal):
    *_, stage, due = LIVES[animal]
    assert STAGES[own(data, animal, "stage")] == stage
    assert own(data, animal, "due_us") == (0 if due is None else midnight_us(due))


def test_a_past_time_sees_no_later_event(data):
    asked = [midnight_us(days) for days in (-331, -320, -300, -200, -100, -10, -9)]
    stages = [STAGES[own(data, "dry", "stage", time_us)] for time_us in asked]
    assert stages == ["unknown", "fresh", "open", "bred", "pregnant", "pregnant", "dry"]
    dried_us = midnight_us(-10) + 8 * HOUR_US
    assert [own(data, "dry", "dry", dried_us + offset) for offset in (-1000, 0)] == [False, True]


def test_a_birth_that_is_logged_twice_counts_once(data):
    assert [own(data, name, "parity") for name in ("logged twice", "doe", "calf", "nothing known")] == [
        1,
        2,
        0,
        -1,
    ]


def test_births_that_are_impossibly_close_add_one_to_parity(data):
    assert own(data, "another cow's calving", "parity") == 1


def test_no_later_event_changes_a_life_of_random_events(rig):
    random = np.random.default_rng(0)
    names = ["calving", "heat", "AI", "pregnant", "not pregnant", "dry_off", "treatment", "regrouping"]
    events = [
        event(str(animal), int(days), str(random.choice(names)), milk_withheld_days=int(random.integers(9)))
        for animal in range(60)
        for days in -random.choice(700, 8, replace=False)
    ]
    animals = [{"animal": str(animal), "due_date": day(20 * animal - 700)} for animal in range(60)]
    lives = []
    for name, known in (("all", events), ("past", [one for one in events if one["time"] < day(-200)])):
        (farm := rig.farm(name)).send(animals=animals, events=known, drain=False)
        lives.append(vars(life_at(farm.data(), midnight_us(-200))))
    np.testing.assert_equal(*lives)
    assert len(set(lives[0]["stage"])) >= 6


def test_withholding_ends_after_the_last_day_of_the_longest_treatment(rig):
    farm = rig.farm(timezone="Europe/Rome")
    farm.send(
        animals=[{"animal": "a", "barn": "north"}, {"animal": "b", "barn": "south"}],
        events=[
            event("a", -3, "treatment", milk_withheld_days=6.5, meat_withheld_days=8),
            event("a", -1, "treatment", at="22:30", milk_withheld_days=1, meat_withheld_days=10),
            event(None, -1, "drench", barn="south", meat_withheld_days=14),
        ],
    )
    data = farm.data()
    assert own(data, "a", "milk_withheld_until_us") == us("2026-06-20T00:00+02:00")
    assert own(data, "a", "meat_withheld_until_us") == us("2026-06-26T00:00+02:00")
    assert own(data, "b", "meat_withheld_until_us") == us("2026-06-29T00:00+02:00")
    edge_us = us("2026-06-20T00:00+02:00")
    assert [own(data, "a", "under_treatment", edge_us + offset) for offset in (-1, 0)] == [True, False]
    assert own(data, "a", "milk_withheld_until_us", edge_us) == 0


def test_changes_are_births_dry_offs_regroupings_and_moves(farm):
    def stay(animal, days, **where):
        return {"animal": animal, "time": f"{day(days)}T00:00:00Z", **where}

    farm.send(
        animals=[
            *(stay(name, -50, barn="north") for name in "abc"),
            stay("a", -4, barn="north"),
            stay("b", -9, barn="south"),
            stay("c", -2, production_system="pasture"),
            stay("new", -3, barn="north"),
        ],
        events=[event(None, -6, "Regrouping", barn="north"), event("b", -8, "dry off"), event("b", -1, "AI")],
    )
    data = farm.data()
    names = data.herd.names[Subject.ANIMAL].texts
    found = {(names[animal], what) for animal, _, what in changes(data, 0, NOW_US).rows()}
    assert found == {("a", "regrouping"), ("c", "regrouping"), ("b", "move"), ("b", "dry_off"), ("c", "move")}
    assert [own(data, name, "changed_us") for name in ("a", "b", "c", "new")] == [
        midnight_us(-6) + 8 * HOUR_US,
        midnight_us(-8) + 8 * HOUR_US,
        midnight_us(-2),
        0,
    ]
    assert len(changes(data, midnight_us(-5), midnight_us(-2))) == 0
