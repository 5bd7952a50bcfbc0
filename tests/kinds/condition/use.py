"""What a farm can do with the kind `condition`. It runs in a copy of Herdline that has that kind."""

import sys
from pathlib import Path

import pytest

from herdline.domain.kinds import KINDS
from herdline.service.readings import stored_readings
from tests.pages.visiting import hours_ago, open_site

with open_site(Path(sys.argv[1])) as site:
    farm = site.farm()
    visitor = site.visitor(farm)

    text = f"Cow,Time,BCS,Backfat (cm)\na,{hours_ago(60)},3.5,1.2\na,{hours_ago(59)},9,1.4\n"
    report = farm.call("Imports.ImportFile", name="camera.csv", encoded=text.encode())
    assert (report.kind, report.accepted) == ("condition", 2)
    assert report.rejects[0].reason.startswith("condition_score 9.0 is outside 1 to 5")

    scored = {"animal": "a", "device": "camera", "time": hours_ago(36), "battery_pct": 40}
    farm.send(condition=[{**scored, "condition_score": 3, "backfat_mm": 11}])
    features = farm.online("animal_daily")["a"][1]
    assert (features["condition_score_mean_7d"], features["backfat_mm_lag_1d"]) == pytest.approx((3.25, 13))

    assert len(farm.call("Readings.ListReadings", kind="condition").batch.condition) == 3
    with farm.history.read() as tx:
        ((exported, _),) = stored_readings.every(tx, KINDS["condition"])
    assert exported["backfat_mm"].to_list() == [12, 14, 11]

    assert "Body condition" in visitor.text("animal", animal="a")
    assert visitor.chart("animal", "backfat_mm", animal="a")["data"][0]["y"] == [13, 11]
    assert all(words in visitor.text("sensors") for words in ("Condition cameras", "40%"))
