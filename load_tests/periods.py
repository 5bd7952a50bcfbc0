"""What tags of any period cost, and what a misdated row costs training: `python -m load_tests.periods`."""

import tempfile
import time
import tracemalloc
from collections.abc import Callable
from pathlib import Path

import numpy as np
import polars as pl
import typer

from herdline.cli.compose import build_service
from herdline.cli.terminal import parse_time, show_table
from herdline.domain import kinds
from herdline.domain.time import HOUR_US
from herdline.features.farm_data import FarmData
from herdline.features.views import ANIMAL_HOURLY
from herdline.history.readings import reader
from herdline.runtime.settings import Settings
from herdline.simulator.farm import checked
from herdline.training.recipe import Recipe

_NAME = "rumination_min"
_END = parse_time("2026-06-01", "UTC") // HOUR_US


def main(animals: int = 10_000, days: int = 4, trained_animals: int = 500, trained_days: int = 10) -> None:
    rows: list[list[object]] = []
    with tempfile.TemporaryDirectory() as folder:
        pipeline = build_service(Settings(data_dir=Path(folder))).pipeline

        def farm_of(name: str, table: pl.DataFrame) -> Callable[[], FarmData]:
            farm = pipeline.history.tenant("default").create_farm(name, "UTC", simulated=True)
            pipeline.ingest(farm, checked({kinds.ACTIVITY: table}))

            def fresh() -> FarmData:
                with farm.read() as tx:
                    return reader.farm_data(tx)

            return fresh

        ids, start = np.arange(1, animals + 1), _END - 24 * days
        hourly, slow = (farm_of(f"every-{hours}", _tags(animals, days, hours)) for hours in (1, 2))
        for title, fresh, read in (
            ("hourly view", hourly, lambda data: data.view(ANIMAL_HOURLY).get(_NAME, ids, start, _END)),
            ("hours, hourly tags", hourly, lambda data: data.hours.read(_NAME, ids, start, _END)),
            ("hours, two-hourly tags", slow, lambda data: data.hours.read(_NAME, ids, start, _END)),
        ):
            data = fresh()
            rows += [[f"{title}, from history", *_cost(read, data)], ["  again", *_cost(read, data)]]
            data.changed(kinds.ACTIVITY, ids, np.full(animals, (_END - 1) * HOUR_US))
            rows.append(["  after everyone's next report", *_cost(read, data)])

        tags = _tags(trained_animals, trained_days, 1)
        stray = tags.head(1).with_columns(time_us=pl.lit(parse_time("2000-01-01", "UTC"), pl.Int64))
        _train(farm_of("warm-up", _tags(5, trained_days, 1))())
        for title, table in (("as-sent", tags), ("with-a-row-from-2000", pl.concat([tags, stray]))):
            rows.append([f"fit ridge, {title}", *_cost(_train, farm_of(title, table)(), memory=True)])
    show_table("Made-up tags", ["work", "CPU seconds", "peak MB"], rows)


def _tags(animals: int, days: int, period_h: int) -> pl.DataFrame:
    hours = np.arange(_END - 24 * days, _END, period_h)
    columns = {
        "animal": np.repeat([f"cow-{number}" for number in range(animals)], len(hours)),
        "time_us": np.tile(hours * HOUR_US, animals),
        _NAME: np.random.default_rng(0).uniform(10, 30, animals * len(hours)) * period_h,
    }
    return pl.DataFrame(columns).with_columns(period_s=3600 * period_h)


def _train(data: FarmData) -> None:
    recipe = Recipe.of("animal_state", "ridge")
    params = recipe.params(data)
    recipe.fit(recipe.family.examples(data, params), params)


def _cost(work: Callable[[FarmData], object], data: FarmData, memory: bool = False) -> list[str]:
    """Tracing memory slows the work."""
    if memory:
        tracemalloc.start()
    began = time.process_time()
    work(data)
    seconds, peak = time.process_time() - began, tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    return [f"{seconds:.3f}", f"{peak / 1e6:.0f}" if memory else ""]


if __name__ == "__main__":
    typer.run(main)
