"""What a farm's own variables and features cost, and the joins and exports that read them:
`python -m load_tests.own_features`.

Each animal has a daily water total, and two values a day of a declared variable.
"""

import json
import tempfile
import time
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

import numpy as np
import polars as pl
import typer

from herdline.cli.compose import build_service
from herdline.cli.terminal import parse_time, show_table
from herdline.domain.access import Caller
from herdline.domain.time import DAY_US, HOUR_US
from herdline.features.views import ANIMAL_DAILY
from herdline.runtime.clock import ManualClock
from herdline.runtime.settings import Settings
from herdline.service.core import Call
from herdline.service.features.point_in_time import features_at
from herdline.wire.times import stamp

_MIDNIGHT_US = parse_time("2026-06-15", "UTC")
_BATCH_ROWS = 5000


def main(small: int = 100, large: int = 1000, days: int = 30) -> None:
    _measure(3, 2)  # The first call of each kind pays for imports.
    results = [_measure(animals, days) for animals in (small, large)]
    rows = [(task, *(result[task] for result in results)) for task in results[0]]
    show_table(f"CPU seconds, {days} days", ["", f"{small:,} animals", f"{large:,} animals"], rows)


def _measure(animals: int, days: int) -> dict[str, float]:
    spent: dict[str, float] = {}

    @contextmanager
    def timed(task: str) -> Iterator[None]:
        began = time.process_time()
        yield
        spent[task] = time.process_time() - began

    names = np.repeat([f"cow-{number}" for number in range(animals)], days).tolist()
    day_us = np.tile(_MIDNIGHT_US - DAY_US * np.arange(1, days + 1), animals)

    def rows(hour: int, column: str) -> pl.DataFrame:
        times = pl.Series(day_us + hour * HOUR_US).cast(pl.Datetime("us")).dt.strftime("%FT%TZ")
        values = np.random.default_rng(hour).uniform(60, 90, len(names)).round(1)
        return pl.DataFrame({"animal": names, "time": times, column: values})

    with tempfile.TemporaryDirectory() as folder:
        clock = ManualClock(_MIDNIGHT_US + 12 * HOUR_US)
        call = Call(build_service(Settings.model_construct(data_dir=Path(folder)), clock), Caller("default"))
        pipeline, farm = call.service.pipeline, call.tenant.create_farm("north", "UTC")
        call.ask(
            "Imports.ImportFile", farm="north", name="w.csv", encoded=rows(0, "water_l").write_csv().encode()
        )
        call.ask("Declarations.SetVariable", farm="north", name="methane_g", type="amount")
        sent = rows(8, "value").with_columns(variable=pl.lit("methane_g")).iter_slices(_BATCH_ROWS)
        batches = [json.dumps({"animal_values": part.to_dicts()}).encode() for part in sent]
        with timed("send a value an animal and day, as JSON"):
            assert not any(call.ask("Readings.Ingest", farm="north", encoded=one).rejected for one in batches)
        file = rows(16, "methane_g").write_csv().encode()
        with timed("import as many from a file"):
            imported = call.ask(
                "Imports.ImportFile", farm="north", name="m.csv", encoded=file, period="visits"
            )
        assert imported.accepted == len(names)
        pipeline.drain(farm)
        with timed("add a feature, until it is online"):
            terms = {"view": "animal_daily", "variable": "methane_g", "transform": "mean", "window": "14d"}
            feature = call.ask("Declarations.AddFeature", farm="north", **terms).name
            pipeline.drain(farm)
        for task, most in (("join every animal and day", len(names)), ("join one animal's days", days)):
            with timed(task):
                asked = [feature, "water_l_mean_7d"], names[:most], day_us[:most] + DAY_US
                assert np.isfinite(
                    features_at(farm, ANIMAL_DAILY, pipeline.around.schedule, *asked).values
                ).all()
        with timed("ExportFeatures of animal_daily"):
            assert list(call.ask("Features.ExportFeatures", farm="north", views=["animal_daily"]))
        with timed("ReplayAlerts of the last three days"):
            call.ask("AlertEvaluation.ReplayAlerts", farm="north", start=stamp(_MIDNIGHT_US - 3 * DAY_US))
        pipeline.history.close()
    return spent


if __name__ == "__main__":
    typer.run(main)
