"""One farm that never changes, and a few numbers that stand for each of a family's inputs on it.

`python -m tests.models.fixed_farm` adds the pins of any edition that has none. It never replaces one.
"""

import json
import tempfile
from copy import copy
from functools import partial
from pathlib import Path

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view

from herdline.domain.time import DAY_US, HOUR_US, MINUTE_US, SECOND_US
from herdline.models import tags
from herdline.models.families.intake import engineered
from herdline.models.family import all_families
from herdline.models.forecasting.design import design
from herdline.models.forecasting.family import ForecastFamily
from tests.rig import NOW_US, Rig, iso, us

PINS = Path(__file__).with_name("editions.json")
END_US = us("2026-04-02T12:00")
"""The clocks in Berlin went forward four days earlier."""
DAYS = 18


def _rows(seed, period_us, days, names, **ranges):
    """Rows with a daily wave and noise, of which a twentieth is lost. NumPy promises this generator's numbers."""
    random = np.random.RandomState(seed)
    return [
        {
            **name,
            "time": iso(time_us),
            **{
                column: round(low + (high - low) * (wave + random.rand()) / 2, 2)
                for column, (low, high) in ranges.items()
            },
        }
        for name in names
        for time_us in range(END_US - days * DAY_US, END_US - period_us + 1, period_us)
        if (wave := (1 + np.sin(time_us / DAY_US * 2 * np.pi)) / 2) >= 0 and random.rand() > 0.05
    ]


def fill(rig):
    farm, cows = rig.farm(timezone="Europe/Berlin"), [{"animal": name} for name in "abc"]
    tag = {"feeding_min": (0, 25), "rumination_min": (30, 5), "steps": (0, 300), "body_temp_c": (38, 39.5)}
    hourly, slow = [cow | {"period_s": 3600} for cow in cows[:2]], [cows[2] | {"period_s": 7200}]
    air = {"temp_c": (10, 25), "rh_pct": (90, 50), "co2_ppm": (600, 1500), "air_speed_ms": (0, 2)}
    start, second_us = iso(END_US - 30 * DAY_US), END_US - MINUTE_US
    shaking = np.random.RandomState(9).normal(0, 0.2, (3, 600)).round(3) + np.array([[0], [0], [1]])
    farm.send(
        drain=False,
        animals=[cow | {"barn": "east", "species": "cattle", "time": start} for cow in cows],
        activity=_rows(1, HOUR_US, DAYS, hourly[:1], **tag)
        + _rows(2, HOUR_US, 5, hourly[1:], **tag)
        + _rows(3, 2 * HOUR_US, DAYS, slow, **tag),
        climate=_rows(4, 10 * MINUTE_US, 3, [{"barn": "east"}], **air),
        weather=_rows(5, 6 * HOUR_US, DAYS, [{"period_s": 21600}], temp_c=(0, 15), rh_pct=(95, 60)),
        water=_rows(6, 7 * HOUR_US, DAYS, cows, water_l=(5, 30)),
        feed=_rows(7, 9 * HOUR_US, DAYS, cows, dmi_kg=(4, 10)),
        weights=_rows(8, 2 * DAY_US, DAYS, cows, weight_kg=(600, 620)),
        events=[{"barn": "east", "time": iso(END_US - 2 * DAY_US), "event": "feeding"}],
        acceleration=[
            {"animal": "a", "time": iso(second_us), "rate_hz": 20}
            | dict(zip(("x_g", "y_g", "z_g"), shaking.tolist(), strict=True))
        ],
        labels=[
            {"animal": "a", "time": iso(start_us), "end": iso(start_us + 15 * SECOND_US), "behavior": name}
            for name, start_us in (("feeding", second_us), ("resting", second_us + 15 * SECOND_US))
        ],
    )
    return farm.data()


def _made_from(inputs, params):
    """What architectures work out from the inputs before their weights see them."""
    if "own" in inputs:
        return {f"design {name}": values for name, values in vars(design(inputs)).items()}
    if "habits" in inputs:
        traits = engineered.Vocabulary.of(inputs["traits"])
        return {"week": engineered.week(inputs, params), "flat": engineered.flat(inputs, params, traits)}
    return {}


def _with_gaps(family, data, params, ids, start, end):
    """A forecaster's pins also cover the steps in a gap, while the window holds a reading."""
    anchored = family.anchored(data, params, ids, start - params["window"] + 1, end)
    near = sliding_window_view(anchored, params["window"], axis=1).any(axis=2)
    if family.name != "animal_state":
        return near
    ended, covered = tags.reported(data, params, params["variables"], ids, start, end)
    return near & (ended | ~covered)


def figures(family, data, params):
    """For each input: its shape, how many values are known, their mean size, and a sum in which each place counts."""
    if isinstance(family, ForecastFamily):
        family = copy(family)
        family.askable = partial(_with_gaps, family)
    examples = family.examples(data, params)
    examples = examples[np.lexsort((examples.origin_us, examples.subject_id))]
    found, inputs = {}, examples[:: 1 + len(examples) // 200].inputs()
    for name, values in {**inputs, **_made_from(inputs, params), "truth": examples.truth}.items():
        # Logarithms keep a large input from hiding a change in a small one.
        flat = np.arcsinh(values.astype(float).ravel())
        known = flat[~np.isnan(flat)]
        mixed = np.nansum(flat * np.sin(np.arange(len(flat)))) / np.sqrt(max(len(flat), 1))
        found[name] = [
            *values.shape,
            len(known),
            round(np.abs(known).sum() / max(len(known), 1), 6),
            round(mixed, 6),
        ]
    return found


if __name__ == "__main__":
    pins = json.loads(PINS.read_text()) if PINS.exists() else {}
    with tempfile.TemporaryDirectory() as folder, Rig(Path(folder), NOW_US) as made:
        fixed = fill(made)
        for one in all_families().values():
            newest = one.configure(fixed, dict(one.options))
            pinned = {"params": newest, "inputs": figures(one, fixed, newest)}
            pins.setdefault(f"{one.name} {newest.get('edition', 1)}", pinned)
    lines = (f"{json.dumps(name)}: {json.dumps(pinned)}" for name, pinned in sorted(pins.items()))
    PINS.write_text("{\n" + ",\n".join(lines) + "\n}\n")
