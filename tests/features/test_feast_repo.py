"""`feature_repo/` with Feast's own command and SDK."""

import runpy
import shutil
import statistics
import sys
from datetime import UTC, date, datetime, timedelta
from pathlib import Path
from zoneinfo import ZoneInfo

import numpy as np
import pandas as pd
import pytest

from herdline.domain.errors import InvalidError, NotFoundError
from herdline.domain.progress import silent
from herdline.domain.time import DAY_US
from herdline.features.views import ANIMAL_DAILY
from herdline.service.features.point_in_time import features_at
from herdline.service.readings import exports
from tests.features.test_declarations import add, declare
from tests.rig import NOW_US

ROOT = Path(__file__).parents[2]
OWN_VIEW = """
from feast import Field, FeatureView, FileSource
from feast.types import Float64

prices = FeatureView(
    name="prices",
    entities=[globals()["farm_entity"]],
    schema=[Field(name="price", dtype=Float64)],
    source=FileSource(path="prices.parquet", timestamp_field="time"),
)
"""


@pytest.fixture
def repo(rig, tmp_path, monkeypatch):
    """A copy of `feature_repo/`, with the examples beside it."""
    shutil.copytree(ROOT / "examples", tmp_path / "examples")
    folder = shutil.copytree(ROOT / "feature_repo", tmp_path / "feature_repo")
    monkeypatch.setenv("HERDLINE_DATA_DIR", str(rig.settings.data_dir))
    monkeypatch.chdir(folder)
    monkeypatch.delitem(sys.modules, "features", raising=False)
    monkeypatch.syspath_prepend(folder)
    yield folder
    sys.modules.pop("features", None)


def apply(repo):
    from click.testing import CliRunner
    from feast import FeatureStore
    from feast.cli.cli import cli

    applied = CliRunner().invoke(cli, ["apply"], catch_exceptions=False)
    assert applied.exit_code == 0, applied.output
    return FeatureStore(str(repo))


@pytest.mark.parametrize("offline_store", ["herdline", "file"])
def test_stock_feast_reads_features_online_and_at_a_point_in_time(rig, farm, repo, offline_store):
    farm.send(
        water=[{"animal": "007", "time": f"2026-06-{day}T08:00:00Z", "water_l": day} for day in (12, 13, 14)],
        milk=[{"animal": "007", "time": f"2026-06-{day}T05:00:00Z", "milk_kg": 2 * day} for day in (12, 14)],
    )
    if offline_store == "file":
        exports.offline_features(farm.history, rig.pipeline.around.schedule, rig.settings.data_dir, silent)
        text = (repo / "feature_store.yaml").read_text()
        ours = "herdline.feast_plugin.offline_store.HerdlineOfflineStore"
        (repo / "feature_store.yaml").write_text(text.replace(ours, "file"))
    pd.DataFrame([{"farm": "north", "time": datetime(2026, 6, 1, tzinfo=UTC), "price": 0.4}]).to_parquet(
        repo / "prices.parquet"
    )
    (repo / "features.py").write_text((repo / "features.py").read_text() + OWN_VIEW)
    store, cow = apply(repo), {"tenant": "default", "farm": "north", "animal": "007"}
    features = ["animal_daily:water_l", "animal_daily:water_l_mean_3d"]

    online = store.get_online_features([*features, "animal_daily:step_start"], [cow]).to_dict()
    assert (online["water_l"], online["water_l_mean_3d"]) == ([14], [13])
    assert online["step_start"] == [datetime(2026, 6, 14, tzinfo=UTC)]

    milk = ["animal_daily:milk_kg_mean_3d"]
    assert store.get_online_features(milk, [cow]).to_dict()["milk_kg_mean_3d"] == [26]

    moments = [datetime(2026, 6, 13, 23, tzinfo=UTC), datetime(2026, 6, 14, 0, tzinfo=UTC)]
    asked = pd.DataFrame([{**cow, "event_timestamp": moment} for moment in moments])
    past = store.get_historical_features(asked, features).to_df().sort_values("event_timestamp")
    assert past[["water_l", "water_l_mean_3d"]].to_numpy().tolist() == [[12, 12], [13, 12.5]]
    mixed = store.get_historical_features(asked, [*milk, "prices:price"], full_feature_names=True).to_df()
    assert mixed[["animal_daily__milk_kg_mean_3d", "prices__price"]].to_numpy().tolist() == [[24, 0.4]] * 2


def test_the_join_sees_no_future_and_the_example_trains_on_it_and_scores_online(
    rig, repo, monkeypatch, capsys
):
    zone, random = ZoneInfo("Europe/Rome"), np.random.default_rng(0)
    farm, other = rig.farm("north", zone.key), rig.farm("north", zone.key, "acme")

    def midnight(day):
        return datetime(day.year, day.month, day.day, tzinfo=zone).astimezone(UTC)

    # Summer time begins on 29 March, and some gaps are longer than a row lasts.
    days = [date(2026, 3, 10) + timedelta(count) for count in range(40)]
    sent = {
        a: {day: int(random.integers(100, 500)) for day in days if random.random() < 0.6}
        for a in ("007", "7")
    }
    declare(farm), add(farm, "methane_g", "mean", "4d")
    farm.send(
        animal_values=[
            {"animal": animal, "time": (midnight(day) + timedelta(hours=hours)).isoformat()}
            | {"variable": "methane_g", "value": total / 2}
            for animal, totals in sent.items()
            for day, total in totals.items()
            for hours in (0, 22)
        ]
    )
    other.send(weights=[{"animal": "007", "time": midnight(days[5]).isoformat(), "weight_kg": 500}])

    def mean_4d(animal, day):
        return statistics.fmean(total for d, total in sent[animal].items() if 0 <= (day - d).days < 4)

    def known_at(animal, moment):
        """From the readings alone: the mean as of her last day that had ended, within two days."""
        ends = {day: midnight(day + timedelta(1)) for day in sent.get(animal, ())}
        ended = [day for day, end in ends.items() if moment - timedelta(2) <= end <= moment]
        return mean_4d(animal, max(ended)) if ended else np.nan

    offsets = (timedelta(0), timedelta(microseconds=-1), timedelta(hours=13))
    rows = [
        (a, midnight(day) + offset) for a in ("7", "007", "unknown") for day in days for offset in offsets
    ]
    asked = pd.DataFrame(rows, columns=["animal", "event_timestamp"]).assign(tenant="default", farm="north")
    expected, store, names = [known_at(*row) for row in rows], apply(repo), ["animal_daily:methane_g_mean_4d"]
    assert 150 < np.isfinite(expected).sum() < 240
    joined = store.get_historical_features(pd.concat([asked, asked.assign(tenant="acme")]), names).to_df()
    np.testing.assert_allclose(joined["methane_g_mean_4d"], expected + [np.nan] * len(rows))
    with pytest.raises(NotFoundError, match="no farm 'south'"):
        store.get_historical_features(asked.assign(farm="south"), names)
    with pytest.raises(InvalidError, match="must be text"):
        store.get_historical_features(asked.assign(animal=7), names)

    labels = asked.rename(columns={"event_timestamp": "time"}).assign(score=2 * np.array(expected) + 1)
    labels.to_csv("labels.csv")
    monkeypatch.setattr(sys, "argv", ["", "default", "north", "labels.csv", "score", "methane_g_mean_4d"])
    capsys.readouterr()
    runpy.run_path(str(repo.parent / "examples/train_own_model.py"))
    judged, *scores = capsys.readouterr().out.splitlines()
    assert "the model misses by 0.00" in judged
    assert scores == [
        f"{a}: {2 * mean_4d(a, max(sent[a])) + 1:.2f}, from the day that began at {midnight(max(sent[a])).isoformat()}"
        for a in ("7", "007")
    ]


def test_a_step_that_is_still_open_is_in_no_join(rig, farm):
    farm.send(
        weights=[
            {"animal": "a", "time": f"2026-06-{day}T08:00:00Z", "weight_kg": day * 40} for day in (14, 15)
        ]
    )
    tomorrow_us, schedule = np.array([NOW_US + DAY_US]), rig.pipeline.around.schedule
    assert features_at(farm.history, ANIMAL_DAILY, schedule, ["weight_kg"], ["a"], tomorrow_us).values == 560
