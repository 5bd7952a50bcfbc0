"""Training's peak memory against the herd's size: `python -m load_tests.training_memory FOLDER`."""

import multiprocessing
import resource
import time
from concurrent.futures import ProcessPoolExecutor
from pathlib import Path
from typing import Annotated

import typer

from herdline.cli.terminal import show_table
from herdline.training.recipe import Recipe
from herdline.training.train import train
from load_tests.hourly_inputs import simulated_farm


def main(
    folder: Path,
    animals: Annotated[list[int] | None, typer.Option()] = None,
    family: Annotated[list[str] | None, typer.Option()] = None,
) -> None:
    """Each family's default on 28 days of hourly tags. The farms are made in FOLDER the first time, and kept."""
    rows = []
    # A process for each step, since a process's peak never falls.
    with ProcessPoolExecutor(1, multiprocessing.get_context("spawn"), max_tasks_per_child=1) as pool:
        for count in animals or (500, 2000, 10_000):
            pool.submit(_prepare, folder, count).result()
            for name in family or ("stress", "animal_state"):
                rows.append([name, f"{count:,}", *pool.submit(_train, folder, count, name).result()])
    show_table("Simulated farms", ["family", "animals", "examples", "error", "peak MB", "CPU s"], rows)


def _prepare(folder: Path, animals: int) -> None:
    with simulated_farm(folder / str(animals), animals):
        pass


def _train(folder: Path, animals: int, family: str) -> list[str]:
    with simulated_farm(folder / str(animals), animals) as data:
        metrics = train(data, Recipe.of(family)).bundle.manifest.metrics
    peak_mb = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss // 1024
    return [
        f"{metrics['examples']:,}",
        f"{metrics['error']:.3f}",
        f"{peak_mb:,}",
        f"{time.process_time():.0f}",
    ]


if __name__ == "__main__":
    typer.run(main)
