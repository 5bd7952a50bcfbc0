import numpy as np
import polars as pl
import pytest
from polars.testing import assert_frame_equal

from herdline.domain import kinds
from herdline.domain.time import DAY_US, HOUR_US
from herdline.features.life import STAGES, life_at
from herdline.simulator import animals, logbook
from herdline.simulator import farm as simulated
from herdline.simulator.episodes import episodes, with_troubles
from herdline.simulator.milk import milk
from herdline.simulator.plan import Plan, Trouble
from tests.rig import NOW_US

HERD = Plan(2, 200, episodes_per_100_animal_days=0, faults_per_100_animal_days=0)


def test_a_range_asked_for_in_pieces_equals_the_whole():
    plan = with_troubles(Plan(4, 60, 2, "Asia/Kathmandu", 10, 5), NOW_US)
    edges_us = [NOW_US + minutes * 60_000_000 for minutes in (-4000, -2501, -2500, -61, 0, 1500)]
    whole = simulated.sensors(plan, edges_us[0], edges_us[-1])
    pieces = [simulated.sensors(plan, *edges_us[at : at + 2]) for at in (3, 0, 4, 2, 1)]
    assert {kinds.MILK, kinds.EVENTS} <= set(whole)
    for kind, table in whole.items():
        joined = pl.concat(piece[kind] for piece in pieces if kind in piece)
        assert_frame_equal(joined.sort(pl.all()), table.sort(pl.all()))
    assert not simulated.checked(whole).rejects


def test_the_log_tells_a_dairy_cows_year():
    log = logbook.life_events(HERD, NOW_US - 1100 * DAY_US, NOW_US).sort("time_us")

    def days_before_calving(event):
        before = log.filter(event=event).with_columns(then_us="time_us")
        calvings = log.filter(event="calving").filter(pl.col("time_us") > NOW_US - 500 * DAY_US)
        pairs = calvings.join_asof(before, on="time_us", by="animal", check_sortedness=False)
        return (pairs["time_us"] - pairs["then_us"]) / DAY_US

    assert days_before_calving("insemination").is_between(268, 292).all()
    assert days_before_calving("dry_off").is_between(48, 72).all()
    gaps = log.filter(event="estrus").select(pl.col("time_us").diff().over("animal") / DAY_US).to_series()
    assert gaps.min() > 18
    assert 20 < gaps.filter(gaps < 30).mean() < 23


def test_the_earlier_events_spread_a_herd_over_the_stages_and_only_dry_cows_give_no_milk(farm):
    farm.ingest(simulated.checked(simulated.herd(HERD) | simulated.earlier_events(HERD, NOW_US)), drain=False)
    data = farm.data()
    life, ids = life_at(data, NOW_US), data.herd.names["animal"].find(HERD.animal_names)
    assert {STAGES[stage] for stage in life.stage[ids]} == {"fresh", "open", "bred", "pregnant", "dry", "due"}
    no_milk = np.isnan(milk(HERD, np.array([NOW_US - 12 * HOUR_US]))["milk_kg"][:, 0])
    assert (no_milk == life.dry[ids]).all()


@pytest.mark.parametrize(
    ("trouble", "column", "hours", "low", "high"),
    [
        (Trouble.ESTRUS, "steps", (0, 12), 1.6, 2.4),
        (Trouble.CALVING, "lying_bouts", (12, 24), 1.7, 2.6),
        (Trouble.CALVING, "rumination_min", (0, 24), 0.6, 0.85),
    ],
)
def test_a_heat_and_a_calving_show_about_as_much_as_in_recorded_herds(trouble, column, hours, low, high):
    start_us = NOW_US - 50 * DAY_US
    values = animals.activity(HERD, np.arange(start_us, NOW_US, HOUR_US))[column]
    ratios = []
    for episode in episodes(HERD, start_us + 8 * DAY_US, NOW_US - 2 * DAY_US, trouble):
        during = (episode.start_us - start_us) // HOUR_US + np.arange(*hours)
        before = during - 24 * np.arange(3, 7)[:, None]
        ratios.append(values[episode.subject, during].mean() / values[episode.subject, before].mean())
    assert len(ratios) >= 15
    assert low < np.median(ratios) < high


def test_a_calm_herd_has_no_life_events():
    plan = Plan(2, 50, episodes_per_100_animal_days=20, calm=True)
    sent = simulated.sensors(plan, NOW_US - 9 * DAY_US, NOW_US)
    assert set(sent[kinds.EVENTS]["event"]) == {"feeding"}
    happened = {episode.trouble for episode in episodes(plan, NOW_US - 90 * DAY_US, NOW_US)}
    assert happened == set(Trouble) - {Trouble.ESTRUS, Trouble.CALVING, Trouble.LAMENESS, Trouble.MASTITIS}
