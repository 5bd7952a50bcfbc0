"""`feature_repo/` with Feast's own command and SDK."""

import shutil
import sys
from datetime import UTC, datetime
from pathlib import Path

import pandas as pd

from herdline.domain.progress import silent
from herdline.service.readings import exports


def test_stock_feast_reads_features_online_and_at_a_point_in_time(rig, farm, tmp_path, monkeypatch):
    farm.send(
        water=[{"animal": "007", "time": f"2026-06-{day}T08:00:00Z", "water_l": day} for day in (12, 13, 14)],
        milk=[{"animal": "007", "time": f"2026-06-{day}T05:00:00Z", "milk_kg": 2 * day} for day in (12, 14)],
    )
    exports.offline_features(farm.history, rig.pipeline.around.schedule, rig.settings.data_dir, silent)
    from click.testing import CliRunner
    from feast import FeatureStore
    from feast.cli.cli import cli

    repo = shutil.copytree(Path(__file__).parents[2] / "feature_repo", tmp_path / "feature_repo")
    monkeypatch.setenv("HERDLINE_DATA_DIR", str(rig.settings.data_dir))
    monkeypatch.chdir(repo)
    monkeypatch.delitem(sys.modules, "features", raising=False)
    monkeypatch.syspath_prepend(repo)
    applied = CliRunner().invoke(cli, ["apply"], catch_exceptions=False)
    assert applied.exit_code == 0, applied.output
    store, cow = FeatureStore(str(repo)), {"tenant": "default", "farm": "north", "animal": "007"}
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
    assert store.get_historical_features(asked, milk).to_df()["milk_kg_mean_3d"].to_list() == [24, 24]
