"""The forecasters on simulated farms.

python -m load_tests.forecasts farms    # three farms in HERDLINE_DATA_DIR, to leave domains out of
python -m load_tests.forecasts speed    # CPU time to train, to build inputs and to answer
"""

import tempfile
import time
from datetime import UTC, datetime
from pathlib import Path

import numpy as np
import typer

from herdline.cli.compose import build_service
from herdline.domain.time import DAY_US, to_us
from herdline.features.farm_data import FarmData
from herdline.history.readings import reader
from herdline.models.model import Model
from herdline.runtime.settings import Settings, load_settings
from herdline.simulator import farm as simulated
from herdline.simulator.plan import Plan
from herdline.training.recipe import Recipe
from herdline.training.train import train

app = typer.Typer()
_FIRST_DAYS = {"sim-winter": (2025, 1, 5), "sim-spring": (2025, 4, 1), "sim-summer": (2025, 7, 1)}


def _farm(settings: Settings, name: str, plan: Plan, start_us: int, days: int) -> FarmData:
    pipeline = build_service(settings).pipeline
    farm = pipeline.history.tenant(settings.tenant).create_farm(name, plan.timezone, simulated=True)
    sent = simulated.herd(plan) | simulated.sensors(plan, start_us, start_us + days * DAY_US)
    pipeline.ingest(farm, simulated.checked(sent))
    with farm.read() as tx:
        return reader.farm_data(tx)


@app.command()
def farms(animals: int = 10, days: int = 40) -> None:
    for seed, (name, day) in enumerate(_FIRST_DAYS.items()):
        _farm(load_settings(), name, Plan(seed, animals, calm=True), to_us(datetime(*day, tzinfo=UTC)), days)


@app.command()
def speed(animals: int = 40, days: int = 30) -> None:
    with tempfile.TemporaryDirectory() as folder:
        start_us = to_us(datetime(2025, 5, 1, tzinfo=UTC))
        data = _farm(Settings(data_dir=Path(folder)), "sim", Plan(0, animals, calm=True), start_us, days)
        for name in ("animal_state", "barn_climate"):
            recipe, times = Recipe.of(name), [time.process_time()]
            model = Model(train(data, recipe).bundle)
            times.append(time.process_time())
            examples = recipe.family.examples(data, model.params)
            newest = examples[np.sort(np.argsort(-examples.origin_us)[:256])]
            times.append(time.process_time())
            inputs = [newest.inputs() for _ in range(10)]
            times.append(time.process_time())
            for each in inputs:
                model.predict(each)
            train_s, _, inputs_s, answers_s = np.diff([*times, time.process_time()])
            typer.echo(
                f"{name}: trained in {train_s:.0f} s; {2560 / inputs_s:,.0f} inputs and {2560 / answers_s:,.0f}"
                f" answers a second; {sum(array[0].nbytes for array in inputs[0].values()):,} bytes a subject"
            )


if __name__ == "__main__":
    app()
