"""The commands that take things back."""

import getpass

import pytest
from typer.testing import CliRunner

from herdline.cli import compose
from herdline.cli.main import create_app
from herdline.service.core import Call
from tests.corrections.farms import ago, stored


@pytest.fixture
def run(rig, farm, monkeypatch):
    monkeypatch.setattr(compose, "operator", lambda: Call(rig.service, farm.caller))

    def run(line, typed=None):
        return CliRunner().invoke(create_app(), line.split(), input=typed)

    return run


def test_imports_are_listed_and_undone_only_on_a_yes(run, farm, tmp_path):
    for name, weight_kg in (("first", 500), ("second", 5)):
        (tmp_path / f"{name}.csv").write_text(f"animal,time,weight_kg\nbella,2026-06-14 08:00,{weight_kg}\n")
        assert run(f"import --farm north {tmp_path / name}.csv").exit_code == 0

    declined = run("undo --farm north", "n\n")
    assert "This will undo import 2 (second.csv): put back 1 row of weights as before." in declined.output
    assert (declined.exit_code, stored(farm, "weights", "weight_kg")) == (1, [(5,)])
    assert run("undo --farm north", "y\n").exit_code == 0
    assert farm.online("animal_daily")["bella"][1]["weight_kg"] == 500

    first, second = run("imports --farm north").output.strip().splitlines()[1:]
    assert ("first.csv" in first, getpass.getuser() in first, "undone" in first) == (True, True, False)
    assert second.endswith("undone")
    assert "undid import 2" in run("corrections --farm north").output


def test_remove_takes_local_times_and_refuses_an_empty_name(run, farm):
    farm.send(water=[{"animal": "bella", "time": ago(h), "water_l": h} for h in (1, 2, 3)], drain=False)
    assert run("farm set north --timezone Europe/Rome --yes").exit_code == 0
    assert run("remove --farm north --kind water --animal= --yes").exit_code == 1
    run("remove --farm north --kind water --animal bella --from 2026-06-15T12:00 --to 2026-06-15T13:00 --yes")
    assert stored(farm, "water", "water_l") == [(1,), (3,)]


def test_an_event_is_edited_column_by_column_and_deleted(run, farm):
    farm.send(events=[{"animal": "bella", "time": ago(4), "event": "treatment", "note": "a", "dose": "1"}])
    which = "treatment --farm north --animal bella --yes --time 2026-06-15T"
    run(f"event edit {which}08:00 --set dose= --set milk_withheld_days=3 --set time=2026-06-15T09:00")
    assert stored(farm, "events", "note", "dose", "milk_withheld_days") == [("a", None, 3)]
    run(f"event delete {which}09:00")
    assert stored(farm, "events") == []
