"""Simulated cows beside recorded ones. `pytest -s` prints the table of docs/simulator.md."""

import json

import polars as pl
import pytest

from herdline.domain.time import DAY_US
from herdline.simulator import farm as simulated
from herdline.simulator.plan import Plan
from tests.rig import us
from tests.simulator.variation import variation

pytestmark = pytest.mark.real_data
MILK = ("milk_kg", "conductivity_mscm", "fat_pct", "protein_pct", "lactose_pct")
# The simulated kind, column and reports a day, then the same of each recording.
PAIRS = {
    ("activity", "feeding_min", 24): [
        ("dairy-pen/activity", "feeding_min", 24),
        ("estrus-alleys/activity", "feeding_min", 24),
    ],
    ("activity", "rumination_min", 24): [("calving/activity", "rumination_min", 1)],
    ("activity", "active_min", 24): [("estrus-alleys/activity", "active_min", 24)],
    ("activity", "steps", 24): [
        ("estrus-collars/activity", "activity_index", 12),
        ("mastitis/activity", "steps", 1),
        ("calving/activity", "steps", 1),
    ],
    ("activity", "lying_min", 24): [
        ("estrus-alleys/activity", "resting_min", 24),
        ("calving/activity", "lying_min", 1),
    ],
    ("activity", "lying_bouts", 24): [("calving/activity", "lying_bouts", 1)],
    ("water", "water_l", None): [("dairy-pen/water", "water_l", None)],
    ("feed", "dmi_kg", 1): [("dairy-pen/feed", "feed_kg", None)],
    **{("milk", name, 1): [("mastitis/milk", name, 1)] for name in MILK},
}


@pytest.fixture(scope="module")
def sent():
    start_us = us("2026-10-01")
    tables = simulated.sensors(Plan(animals=100), start_us, start_us + 112 * DAY_US, DAY_US)
    return {kind.name: table for kind, table in tables.items()}


def recorded(real_data, name, column, reports_a_day):
    table = pl.read_parquet(real_data / f"data/{name}.parquet")
    if name.startswith("mastitis"):
        # Half of this set was chosen for ending in a case. The rest are its ordinary cows.
        cases = json.loads((real_data / "exams/mastitis.json").read_text())["events"]
        table = table.filter(~pl.col("animal").is_in([animal for animal, *_ in cases]))
    if name.startswith("calving"):
        table = table.filter(pl.col("period_s") == 86_400)
    return variation(table.with_columns(time_us=pl.col("time").dt.epoch("us")), column, reports_a_day)


@pytest.mark.parametrize("ours", PAIRS, ids=lambda ours: ours[1])
def test_simulated_cows_are_as_irregular_as_recorded_ones(real_data, sent, ours):
    kind, column, reports_a_day = ours
    found = variation(sent[kind], column, reports_a_day)
    herds = [recorded(real_data, *theirs) for theirs in PAIRS[ours]]
    # Scatter shrinks with a longer period, so only that of hourly reports compares.
    herds = [h if t[2] == 24 else h._replace(scatter=None) for h, t in zip(herds, PAIRS[ours], strict=True)]
    print(f"\n{column}", *([f and round(f, 3) for f in figures] for figures in (found, *herds)))
    for name, value in found._asdict().items():
        if real := [getattr(herd, name) for herd in herds if getattr(herd, name) is not None]:
            margin = 0.15 * min(real) if name in ("daily_cv", "scatter") else 0.1
            assert min(real) - margin <= value <= max(real) + margin, name
