"""`herdline evaluate alerts`. Most tests match alerts that they write by hand, with no replay."""

import itertools
import json

import pytest
from typer.testing import CliRunner

from herdline.alerts.evaluation import compare
from herdline.cli.main import create_app
from herdline.domain.alerts import Alert, AlertKind, Change, Severity, Sign, State
from herdline.domain.errors import BusyError, InvalidError, LimitError
from herdline.domain.farm import Subject
from herdline.domain.time import DAY_US, HOUR_US
from herdline.history.alerts import alert_rows
from herdline.service.alerts import alert_evaluation
from herdline.wire.times import stamp
from tests.pages.visiting import open_site, words
from tests.rig import NOW_US, iso

START_US = NOW_US - 40 * DAY_US
_ids = itertools.count(1)


def at(day):
    """So many days after the period's start, which is at noon."""
    return START_US + round(day * 24) * HOUR_US


class Record:
    """Cows a to d wear tags that report each day; e has none."""

    def __init__(self, farm):
        self.farm = farm
        day = {"period_s": 86_400, "steps": 3000, "lying_bouts": 10}
        farm.send(
            drain=False,
            animals=[{"animal": cow, "barn": "east"} for cow in "abcde"],
            activity=[
                {"animal": c, "time": iso(at(d - 0.5)), "rumination_min": 470 + 7 * (d % 4), **day}
                for c in "abcd"
                for d in range(40)
            ],
        )

    def log(self, *entries, **more):
        rows = [{"animal": cow, "time": iso(at(day)), "event": event, **more} for cow, day, event in entries]
        self.farm.send(drain=False, events=rows)

    def alert(self, cow, day, kind, *rules, days=1, **more):
        signs = tuple(Sign(rule, rule, "", 1, at(day)) for rule in rules or [kind])
        animal = self.farm.data().herd.names[Subject.ANIMAL].ids[cow]
        times = at(day), at(day), at(day + days)
        return Alert(next(_ids), AlertKind(kind), animal, 1, Severity.WARNING, signs, *times, **more)

    def score(self, replayed, kind, rule=""):
        scores = compare(self.farm.history, replayed, START_US, NOW_US)
        return next(score for score in scores if (score.kind, score.rule) == (kind, rule))


@pytest.fixture
def record(farm):
    return Record(farm)


def counts(score):
    return {name: n for name, n in vars(score).items() if n and name not in ("kind", "rule", "alerts")}


def test_a_heat_and_its_inseminations_are_one_case_and_a_cow_with_no_tag_is_no_miss(record):
    record.log(("a", 10, "heat"), ("a", 10.6, "AI"), ("a", 11.6, "AI"), ("a", 31, "insemination"))
    record.log(("b", 12, "estrus"), ("e", 12, "estrus"), ("c", -1, "estrus"))
    replayed = [
        record.alert("a", 9.75, "estrus"),
        record.alert("a", 30.25, "estrus"),
        record.alert("b", 9.9, "estrus"),
        record.alert("c", 0.5, "estrus"),
    ]
    assert counts(record.score(replayed, "estrus")) == {
        "found": 2,
        "missed": 1,
        "unwatched": 1,
        "false_alerts": 1,
        "lead_h": (6 + 18) / 2,
    }


def test_an_illness_counts_once_for_its_kind_and_for_each_rule_that_could_see_it(record):
    record.log(("a", 10, "diagnosis"), ("a", 10, "treatment"), ("a", 12, "treatment"), ("a", 22, "treatment"))
    record.log(("b", 20, "diagnosis"), ("c", 20, "diagnosis"))
    replayed = [
        record.alert("a", 8, "health", "rumination", "udder"),
        record.alert("a", 25, "health", "rumination"),
        record.alert("b", 22, "health", "rumination"),
        record.alert("c", 10, "health", "rumination", days=12),
    ]
    whole = {"found": 2, "missed": 1, "lead_h": (48 + 240) / 2}
    assert counts(record.score(replayed, "health")) == whole
    assert counts(record.score(replayed, "health", "rumination")) == whole
    assert counts(record.score(replayed, "health", "udder")) == {"found": 1, "unwatched": 2, "lead_h": 48}


def test_routine_care_is_no_case(record):
    record.log(("a", 10, "dry_off"), ("a", 10, "treatment"))
    record.log(("b", 10, "treatment"), note="BVD Vaccine")
    record.farm.send(drain=False, events=[{"barn": "east", "time": iso(at(20)), "event": "treatment"}])
    assert counts(record.score([], "health")) == {}
    record.log(("c", 10, "treatment"))
    assert counts(record.score([], "health")) == {"missed": 1}


def test_an_outbreak_finds_the_cases_of_its_barn(record):
    record.log(("a", 10, "diagnosis"), ("b", 11, "diagnosis"))
    replayed = [record.alert("", 9, "health", "outbreak"), record.alert("", 30, "health", "outbreak")]
    assert counts(record.score(replayed, "health")) == {"found": 2, "unconfirmed": 1, "lead_h": 36}


def test_a_birth_logged_by_its_date_may_be_at_any_time_of_that_day(record):
    record.log(("a", 9.5, "lambing"), ("b", 10, "calving"))
    replayed = [record.alert(cow, 10.25, "calving") for cow in "ab"]
    assert counts(record.score(replayed, "calving")) == {"found": 1, "missed": 1}


def test_an_unmatched_alert_is_false_only_where_the_log_or_a_person_says_so(record):
    replayed = [record.alert(cow, day, "estrus") for cow, day in (("a", 10), ("b", 20), ("c", 39))]
    record.log(("d", -100, "estrus"), ("d", 15, "calving"))
    assert counts(record.score(replayed, "estrus")) == {"unconfirmed": 3}

    marked = [record.alert(cow, 10.1, "estrus", handled=State.FALSE) for cow in "ad"]
    with record.farm.history.write() as tx:
        alert_rows.record(tx, [Change("false", alert) for alert in marked])
    assert counts(record.score(replayed, "estrus")) == {
        "false_alerts": 1,
        "unconfirmed": 2,
        "marked_false": 2,
    }

    # c's alert is too recent to refute, and d's own may yet open.
    record.log(("d", 39.9, "estrus"))
    assert counts(record.score(replayed, "estrus")) == {
        "false_alerts": 2,
        "unconfirmed": 1,
        "marked_false": 2,
    }


def test_the_call_covers_thirty_days_or_what_its_limit_allows_and_runs_one_at_a_time(record, monkeypatch):
    def days(**asked):
        found = record.farm.call("AlertEvaluation.EvaluateAlerts", **asked)
        return (found.end.ToMicroseconds() - found.start.ToMicroseconds()) / DAY_US

    monkeypatch.setattr(alert_evaluation, "evaluate", lambda *_: [])
    assert days() == 30
    monkeypatch.setattr(alert_evaluation, "ANIMAL_DAYS_MAX", 5 * 20)
    assert days() == 12
    with pytest.raises(LimitError, match="12 days of this herd"):
        days(start=stamp(at(20)))
    with record.farm.rig.service.throttle.evaluation("default"), pytest.raises(BusyError):
        days()


def test_the_page_and_the_command_find_a_planted_illness(tmp_path, monkeypatch):
    with open_site(tmp_path) as site:
        record = Record(farm := site.rig.farm())
        off_feed = {"animal": "a", "time": iso(at(37.5)), "period_s": 86_400, "rumination_min": 100}
        farm.send(drain=False, activity=[off_feed])
        record.log(("a", 38.75, "diagnosis"), ("b", 38.75, "diagnosis"))
        visitor = site.visitor(farm)
        assert "Not watched" not in visitor.text("models")
        shown = words(visitor.post("models/alerts", **{"from": "2026-06-13"}))
        assert (
            "choose 92 days at most" in words(visitor.post("models/alerts", **{"from": "2020-01-01"})).lower()
        )

    monkeypatch.setenv("HERDLINE_DATA_DIR", str(tmp_path))

    def run(*options):
        command = ["evaluate", "alerts", "--farm", "north", "--from", "2026-06-13", *options]
        return CliRunner().invoke(create_app(), command, catch_exceptions=False).output

    health = json.loads(run("--json"))["scores"][0]
    # Her day's report is over at midnight, six hours before the diagnosis.
    assert (health["kind"], health["found"], health["missed"], health["lead_h"]) == ("health", 1, 1, 6)
    row = "1 1 1 0 0 0 0 6.0"
    assert f"Health {row}" in shown
    assert f"health {row}" in " ".join(run().split())
    with pytest.raises(InvalidError, match="--to must be after --from"):
        run("--to", "2026-06-01")
