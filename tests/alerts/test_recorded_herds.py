"""The default rules on real herds, through the commands that a user would run."""

import json
import runpy
from datetime import datetime

import pytest

from tests.rig import herdline

pytestmark = pytest.mark.real_data


def replayed(data_dir, folder, until):
    files = sorted(folder.iterdir(), key=lambda path: path.stem != "animals")
    herdline(data_dir, "farm", "create", "herd", "--timezone", "UTC")
    herdline(data_dir, "import", "--farm", "herd", *files)
    return json.loads(herdline(data_dir, "replay", "--farm", "herd", "--to", until, "--json").stdout)[
        "alerts"
    ]


@pytest.mark.parametrize(
    ("name", "found_min"), [("estrus-alleys", 13), ("estrus-collars", 15), ("mastitis", 57), ("calving", 25)]
)
def test_recorded_events_are_found_within_the_allowance_of_false_alerts(tmp_path, real_data, name, found_min):
    exam = json.loads((real_data / f"exams/{name}.json").read_text())
    alerts = [
        (alert["animal"], datetime.fromisoformat(alert["opened"]))
        for alert in replayed(tmp_path, real_data / "data" / name, "2020-01-01")
        if alert["kind"] == exam["kind"] and alert.get("animal")
    ]
    found, false = runpy.run_path(str(real_data / "exams/score_alerts.py"))["score"](exam, alerts)
    print(f"{name}: {found} of {len(exam['events'])} found, {false:.2f} false per 100 animal-days")
    assert found >= found_min
    assert false <= exam["false_max"]


def test_hoof_trimming_is_one_barn_alert_and_ordinary_days_are_quiet(tmp_path, real_data):
    alerts = replayed(tmp_path, real_data / "data/dairy-pen-trimming", "2021-04-11")
    that_day = [alert for alert in alerts if alert["opened"].startswith("2021-03-16")]
    assert [(alert["kind"], alert.get("animal", "")) for alert in that_day] == [("health", "")]
    assert len(alerts) - 1 <= 28
