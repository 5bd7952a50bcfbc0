"""How many planted episodes stress sees, how soon, and how often it is wrong: `python -m load_tests.stress`."""

import tempfile
import time
from pathlib import Path

import numpy as np
import typer
from numpy.lib.stride_tricks import sliding_window_view

from herdline.cli.compose import build_service
from herdline.cli.terminal import parse_time, show_table
from herdline.domain import kinds
from herdline.domain.time import DAY_US, HOUR_US
from herdline.history.readings import reader
from herdline.models.families.stress import FAMILY
from herdline.models.families.stress.assessment import figure, level
from herdline.runtime.settings import Settings
from herdline.simulator import farm as simulated
from herdline.simulator.episodes import episodes
from herdline.simulator.plan import Plan, Trouble

_HISTORY_DAYS = 15


def main(seed: int = 0, animals: int = 300, days: int = 30, start: str = "2026-06-01") -> None:
    """An alarm is a signal after 24 hours with none. It is false unless the animal is ill or stressed at the time."""
    plan = Plan(seed, animals, calm=True)
    start_us = parse_time(start, plan.timezone)
    end_us, first = start_us + days * DAY_US, start_us // HOUR_US
    with tempfile.TemporaryDirectory() as folder:
        pipeline = build_service(Settings(data_dir=Path(folder))).pipeline
        farm = pipeline.history.tenant("default").create_farm("month", plan.timezone, simulated=True)
        tags = simulated.sensors(plan, start_us - _HISTORY_DAYS * DAY_US, end_us)[kinds.ACTIVITY]
        pipeline.ingest(farm, simulated.checked(simulated.herd(plan) | {kinds.ACTIVITY: tags}))
        with farm.read() as tx:
            data = reader.farm_data(tx)
        ids, params = data.herd.names[FAMILY.subject].find(plan.animal_names), FAMILY.baseline_params(data)
        inputs = FAMILY.inputs(
            data, params, ids.repeat(24 * days), np.tile(first + np.arange(24 * days), animals)
        )
        began = time.process_time()
        FAMILY.inputs(data, params, ids, np.full(animals, first + 24 * days - 1))
        hour_s = time.process_time() - began
    high, score = (level(inputs) == 2).reshape(animals, -1), figure(inputs, "score").reshape(animals, -1)
    signals = {
        "level high": high,
        "level high for 3 h": _hours_of(high, 3) == 3,
        "score 3 or more": score >= 3,
        "score 4 or more for 3 h": _hours_of(score >= 4, 3) == 3,
    }
    planted = [
        (episode, slice(max(episode.start_us // HOUR_US - first, 0), episode.end_us // HOUR_US - first))
        for episode in episodes(plan, start_us, end_us)
        if episode.trouble in (Trouble.STRESS, Trouble.ILLNESS)
    ]
    troubled, rows = np.zeros_like(high), []
    for episode, hours in planted:
        troubled[episode.subject, hours] = True
    for name, signal in signals.items():
        false = signal & (_hours_of(signal, 25) == 1) & ~troubled
        row: list[object] = [name]
        for trouble in (Trouble.STRESS, Trouble.ILLNESS):
            whole = [
                signal[e.subject, hours]
                for e, hours in planted
                if e.trouble is trouble and start_us <= e.start_us and e.end_us <= end_us
            ]
            delays_h = [int(hours.argmax()) + 1 for hours in whole if hours.any()]
            row += [f"{len(delays_h)} of {len(whole)}", f"{np.median(delays_h):.1f}" if delays_h else ""]
        rows.append([*row, f"{100 * false.sum() / (animals * days):.2f}"])
    columns = [
        "signal",
        "stress seen",
        "median hours",
        "illness seen",
        "median hours",
        "false per 100 animal-days",
    ]
    show_table("Simulated data", columns, rows)
    typer.echo(f"One hour of {animals:,} animals took {hour_s:.2f} s of CPU.")


def _hours_of(signal: np.ndarray, hours: int) -> np.ndarray:
    """`[animal, hour]`: in how many of the last hours it was on."""
    return sliding_window_view(np.pad(signal, ((0, 0), (hours - 1, 0))), hours, axis=1).sum(axis=2)


if __name__ == "__main__":
    typer.run(main)
