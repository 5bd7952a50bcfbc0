"""Training's peak memory against the herd's size: `python -m load_tests.training_memory FOLDER`."""

import multiprocessing
import resource
import time
from concurrent.futures import ProcessPoolExecutor
from pathlib import Path
from typing import Annotated

import typer

from herdline.training.recipe import Recipe
from herdline.training.train import train
from load_tests.hourly_inputs import simulated_farm

_ARCHITECTURES = {"stress": "circadian_trees", "animal_state": "ridge"}
"""The trees of `animal_state`'s default take minutes, and learn from the same rows as its ridge."""


def main(
    folder: Path,
    animals: Annotated[list[int] | None, typer.Option()] = None,
    family: Annotated[list[str] | None, typer.Option()] = None,
) -> None:
    """Train on 28 days of hourly tags. The farms are made in FOLDER the first time, and kept."""
    # A process for each step, since a process's peak never falls.
    with ProcessPoolExecutor(1, multiprocessing.get_context("spawn"), max_tasks_per_child=1) as pool:
        for count in animals or (500, 2000, 10_000):
            pool.submit(_prepare, folder, count).result()
            for name in family or _ARCHITECTURES:
                typer.echo(f"{name}, {count:,} animals: {pool.submit(_train, folder, count, name).result()}")


def _prepare(folder: Path, animals: int) -> None:
    with simulated_farm(folder / str(animals), animals):
        pass


def _train(folder: Path, animals: int, family: str) -> str:
    with simulated_farm(folder / str(animals), animals) as data:
        metrics = train(data, Recipe.of(family, _ARCHITECTURES[family])).bundle.manifest.metrics
    peak_mb = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss // 1024
    return f"{metrics['examples']:,} examples, {peak_mb:,} MB at the peak, {time.process_time():.0f} CPU s"


if __name__ == "__main__":
    typer.run(main)
