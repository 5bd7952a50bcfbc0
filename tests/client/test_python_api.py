"""The Python API gives the same for a data folder and for a running gateway."""

import runpy
import subprocess
import sys
import threading
from contextlib import contextmanager
from datetime import date
from pathlib import Path

import numpy as np
import pandas as pd
import polars as pl
import pytest
from polars.testing import assert_frame_equal

import herdline
from herdline.cli import compose
from herdline.client import folder
from herdline.domain import errors
from herdline.models.untrusted import trial
from herdline.worker import trainer
from herdline.worker.chores import training
from tests.api.running import running
from tests.intake.herds import steers

ROOT = Path(__file__).parents[2]
DAYS = pd.date_range(end="2026-06-14", periods=16)


@pytest.fixture(scope="module")
def site(tmp_path_factory):
    with running(tmp_path_factory.mktemp("server"), train_automatically=False) as made:
        yield made


@pytest.fixture(autouse=True)
def _all_in_this_process(monkeypatch):
    monkeypatch.setenv("no_proxy", "*")
    monkeypatch.setattr(trial, "try_apart", trial.try_here)


@pytest.fixture(params=["folder", "server"])
def herds(request, site, tmp_path, monkeypatch):
    with opened(request.param, site, tmp_path, monkeypatch)[0] as connection:
        yield connection


def opened(where, site, tmp_path, monkeypatch, **options):
    """A connection, and what brings its farm's answers up to date."""
    if where == "folder":
        monkeypatch.setattr(
            folder, "build_service", lambda given: compose.build_service(given, site.rig.clock)
        )
        return herdline.connect(tmp_path / "data", **options), lambda: None
    api = site.tenant()
    return herdline.connect(site.addresses.http, api.key, **options), lambda: site.drain(api, "steers")


@contextmanager
def worker(site):
    def work():
        with trainer.in_this_process():
            while not stop.wait(0.1):
                training.run(site.rig.service, stop)

    thread, stop = threading.Thread(target=work), threading.Event()
    thread.start()
    try:
        yield
    finally:
        stop.set()
        thread.join()


def study(herds, settle, file):
    farm, found = herds.create_farm("steers", "Europe/Rome"), {}
    index = pd.MultiIndex.from_product([[f"00{n}" for n in range(8)], DAYS], names=["animal", "time"])
    herd = pd.DataFrame({name: values.ravel() for name, values in steers(8, len(DAYS)).items()}, index)
    assert farm.send(herd[["weight_kg"]]).accepted == len(herd)
    farm.send(
        pl.from_pandas(herd.reset_index()).select("animal", "time", litres="water_l"),
        map={"litres": "water_l"},
        period="1d",
    )
    farm.send(herd[["dmi_kg"]], period="1d")
    hours = pd.date_range(end="2026-06-15 13:00", periods=6, freq="h")
    farm.send(pd.DataFrame({"body_temp_c": 40.6 + np.arange(6) / 10}, hours), animal="001", period="1h")
    second = pd.Timestamp("2026-06-15 13:00") + pd.to_timedelta(np.arange(50) * 100, "ms")
    farm.send(pd.DataFrame({"x_g": 0.0, "y_g": 0.0, "z_g": 1.0}, second), animal="002")
    settle()

    weights = farm.readings("weights", "007", date(2026, 6, 10), "2026-06-12")
    assert weights["weight_kg"].to_list() == pytest.approx(
        herd.loc["007", "weight_kg"]["2026-06-10":"2026-06-11"]
    )
    assert str(weights["time"][0]) == "2026-06-10 00:00:00+02:00"
    daily = farm.features("animal_daily", ["003"], "2026-06-13", "2026-06-14")
    assert daily.select("animal", "water_l_mean_3d").rows() == [
        ("003", pytest.approx(herd.loc["003", "water_l"]["2026-06-11":"2026-06-13"].mean()))
    ]
    assert farm.predictions("behavior", "002", end="2026-06-15T13:00:03")["value"].to_list() == ["still"] * 3
    assert farm.alerts(kind="health").select("animal", "state").rows() == [("001", "open")]

    evaluated = farm.evaluate("intake", settings={"trees": np.int64(4)}, keep_predictions=True)
    assert len(evaluated.predictions) == len(herd)
    trained = farm.train("intake", settings={"trees": 4})
    assert trained.live and trained.error < trained.baseline_error
    settle()
    answers = farm.predictions("intake", start="2026-06-14").filter(version=trained.version)
    assert answers.sort("subject")["value"].to_list() == pytest.approx(
        herd["dmi_kg"][:, DAYS[-1]].to_list(), abs=1.5
    )
    farm.export_model("intake", file)
    assert herds.create_farm("ranch", "UTC").import_model(file).model.live
    found |= {kind: farm.readings(kind) for kind in ("water", "animals", "acceleration", "milk")}
    found |= {"features": farm.features("animal_daily"), "none": farm.predictions("barn_climate")}
    return found | evaluated.tables | {"answers": answers, "alerts": farm.alerts(animal="001", kind="health")}


def test_the_same_calls_give_the_same_frames_from_a_folder_and_from_a_server(site, tmp_path, monkeypatch):
    found = []
    with worker(site):
        for where in ("folder", "server"):
            connection, settle = opened(where, site, tmp_path, monkeypatch)
            with connection:
                found.append(study(connection, settle, tmp_path / "model.zip"))
    assert found[0].keys() == found[1].keys()
    for name, frame in found[0].items():
        assert_frame_equal(frame, found[1][name])


def test_a_mistake_raises_the_same_error_from_both_and_a_bad_row_is_named(herds):
    farm = herds.create_farm("steers", "UTC")
    rows = {"animal": ["a", 7, "c"], "time": ["2026-06-01 08:00"] * 3, "weight_kg": [500, 510, -3]}
    with pytest.warns(UserWarning, match="row 2: .*weight_kg"):
        sent = farm.send(pd.DataFrame(rows))
    assert (sent.accepted, sent.rejects["row"].to_list()) == (2, [2])
    assert sorted(farm.readings("weights")["animal"]) == ["7", "a"]
    mistakes = [
        (errors.NotFoundError, "no farm 'south'", lambda: herds.farm("south")),
        (errors.ConflictError, "already exists", lambda: herds.create_farm("steers", "UTC")),
        (errors.NotFoundError, "no animal 'b'", lambda: farm.features("animal_daily", "b")),
        (errors.InvalidError, "choose from", lambda: farm.readings("wieghts")),
        (errors.InvalidError, "is not a time", lambda: farm.readings("weights", start="June")),
        (errors.InvalidError, "subjects is empty", lambda: farm.readings("weights", [])),
        (errors.InvalidError, "not a dict", lambda: farm.send(rows)),
        (errors.InvalidError, "epochs", lambda: farm.train("intake", epochs=3)),
        (errors.InvalidError, "no setting 'epochs'", lambda: farm.train("intake", settings={"epochs": 3})),
    ]
    for error, message, mistake in mistakes:
        with pytest.raises(error, match=message):
            mistake()


def test_ids_may_be_numbers_one_name_is_a_list_and_each_time_keeps_its_own_clock(tmp_path):
    with herdline.connect(tmp_path) as herds:
        farm = herds.create_farm("steers", "America/Chicago")
        times = [pd.Timestamp("2026-01-05T12:00+02:00"), pd.Timestamp("2026-01-06T12:00")]
        farm.send(pd.DataFrame({"time": times, "weight_kg": 400}), animal=7)
        farm.send(pd.DataFrame({"weight_kg": 401}, pd.period_range("2026-01-07", periods=1)), animal=7)
        for subjects in (7, np.int64(7), pd.Series([7.0, 7.0]), np.array(["7"])):
            found = farm.readings("weights", subjects)["time"]
            assert found.dt.strftime("%d %H").to_list() == ["05 04", "06 12", "07 00"]
        assert farm.alerts(animal=7, states="closed").is_empty()
        with pytest.raises(errors.NotFoundError, match="no farm 'north'"):
            farm.train("behavior", with_farms="north")
        with pytest.raises(errors.InvalidError, match=r"no option 'sed': choose from .*seed"):
            farm.train("behavior", sed=1)
        with pytest.raises(errors.InvalidError, match=r"none\.zip: No such file"):
            farm.import_model(tmp_path / "none.zip")


def test_a_training_with_nothing_to_learn_from_raises(tmp_path):
    with herdline.connect(tmp_path) as herds, pytest.raises(errors.NotEnoughDataError, match="two labels"):
        herds.create_farm("north", "UTC").train("behavior")


def test_a_wrong_key_or_address_is_named(site):
    with pytest.raises(errors.UnauthenticatedError):
        herdline.connect(site.addresses.http, "wrong").farms()
    with pytest.raises(errors.UnavailableError, match="no answer from"):
        herdline.connect(f"http://{site.addresses.grpc}", site.tenant().key).farms()
    with pytest.raises(herdline.HerdlineError, match="starts with http"):
        herdline.connect(site.addresses.grpc)


def test_the_example(tmp_path, monkeypatch, capsys):
    monkeypatch.setattr(sys, "argv", ["python_api.py", str(tmp_path)])
    runpy.run_path(str(ROOT / "examples/python_api.py"))
    printed = capsys.readouterr().out
    assert "(mixed_trees) is now live" in printed
    assert [line.split()[1] for line in printed.splitlines()[-4:] if " 110 " in line or " 109 " in line] == [
        "109",
        "110",
    ]


def test_importing_herdline_loads_nothing_and_a_server_needs_none_of_the_service():
    code = (
        "import sys, herdline; print('numpy' in sys.modules); herdline.connect; import herdline.client.server;"
        " print({'feast', 'sqlalchemy', 'onnxruntime', 'pandas', 'herdline.service'} & set(sys.modules))"
    )
    done = subprocess.run([sys.executable, "-c", code], cwd=ROOT / "services", capture_output=True, text=True)
    assert done.stdout.split() == ["False", "set()"], done.stderr
