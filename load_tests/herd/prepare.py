"""The farms' past and their models, made in processes that then free their memory."""

import multiprocessing
import os
import tempfile
import threading
import time
from collections.abc import Iterator
from concurrent.futures import ProcessPoolExecutor
from contextlib import contextmanager
from dataclasses import replace
from functools import cache, partial
from itertools import pairwise
from pathlib import Path

import polars as pl
import typer

from herdline.cli.compose import build_service
from herdline.domain import kinds
from herdline.domain.time import DAY_US, HOUR_US
from herdline.history.database import History
from herdline.history.farm_history import FarmHistory
from herdline.history.models import versions
from herdline.history.models.bundles import fetch_from
from herdline.history.readings import reader
from herdline.models.bundle import Bundle
from herdline.models.family import all_families
from herdline.models.runner import LocalRunner
from herdline.pipeline.pipeline import Pipeline
from herdline.runtime.clock import ManualClock
from herdline.runtime.settings import Settings
from herdline.service.herd.herd_search import update_summary
from herdline.service.models.training import promote
from herdline.simulator import farm as simulated
from herdline.training.recipe import Recipe
from herdline.training.train import train
from herdline.worker.chores import packed_days
from load_tests.herd import collar_hour, old_rows
from load_tests.herd.farms import START_US, TENANT, Farm, seconds

_TRAINING_ANIMALS, _TRAINING_DAYS = 20, 14
_LAST_HOUR_US = START_US - HOUR_US


def farms(settings: Settings, herd: list[Farm], days: int, models: Path) -> None:
    history = History(settings.history_url)
    history.migrate()
    models.mkdir(parents=True, exist_ok=True)
    processes = len(os.sched_getaffinity(0)) if settings.database_url else 1
    edges_us = [*range(START_US - days * DAY_US, START_US, DAY_US), START_US]
    with (
        ProcessPoolExecutor(processes, multiprocessing.get_context("spawn")) as pool,
        old_rows.loading(history),
    ):
        with _timed("Registering the animals"):
            training = pool.submit(_train, models)
            list(pool.map(partial(_register, settings), herd))
        with _timed("Training, and writing the old days"), old_rows.without_keys(history):
            spans = [(farm, *span_us) for span_us in pairwise(edges_us) for farm in herd]
            list(pool.map(partial(_write_old, settings), *zip(*spans, strict=True)))
            training.result()
        with _timed("The last hour, with its features, answers and alerts"):
            list(pool.map(partial(_bring_up_to_date, settings, models), herd))
    history.close()


@contextmanager
def _timed(stage: str) -> Iterator[None]:
    started_s = time.monotonic()
    yield
    typer.echo(f"{stage}: {time.monotonic() - started_s:.0f} s", err=True)


@cache
def _pipeline(settings: Settings) -> Pipeline:
    """Its models run in this process and it publishes nothing, so that preparing needs neither Ray nor Kafka."""
    stored = build_service(settings, ManualClock(START_US)).pipeline
    runner = LocalRunner(fetch_from(stored.history), len(all_families()))
    return Pipeline(stored.history, runner, replace(stored.around, outputs=None))


def _history(settings: Settings, farm: Farm) -> FarmHistory:
    return _pipeline(settings).history.tenant(TENANT).farm(farm.name)


def _train(folder: Path) -> None:
    """Each family's default, on an earlier fortnight of a few animals."""
    paths = {family: folder / family for family in all_families()}
    if all(path.exists() for path in paths.values()):
        return
    plan, end_us = Farm(0, 0, 0, barns=2).plan(_TRAINING_ANIMALS), START_US - 4 * DAY_US
    with tempfile.TemporaryDirectory() as data_dir:
        pipeline = build_service(Settings(data_dir=Path(data_dir)), ManualClock(end_us)).pipeline
        history = pipeline.history.tenant(TENANT).create_farm("school", plan.timezone, simulated=True)
        tables = simulated.herd(plan) | simulated.sensors(plan, end_us - _TRAINING_DAYS * DAY_US, end_us)
        del tables[kinds.WEATHER]
        pipeline.ingest(history, simulated.checked(tables))
        end_s = seconds(end_us)
        pipeline.ingest(history, simulated.collar_readings(plan, 6, end_s - 600, end_s, labelled=True))
        for family, path in paths.items():
            with history.read() as tx:
                path.write_bytes(train(reader.farm_data(tx), Recipe.of(family)).bundle.to_bytes())


def _register(settings: Settings, farm: Farm) -> None:
    pipeline = _pipeline(settings)
    history = pipeline.history.tenant(TENANT).create_farm(farm.name, farm.tag_plan.timezone, simulated=True)
    if farm.tags:
        pipeline.ingest(history, simulated.checked(simulated.herd(farm.tag_plan)))
    if farm.collars:
        herd = simulated.herd(old_rows.collar_plan(farm))[kinds.ANIMALS]
        named = herd.with_columns(animal=pl.Series(farm.collar_names[: farm.collars]))
        pipeline.ingest(history, simulated.checked({kinds.ANIMALS: named}))


def _write_old(settings: Settings, farm: Farm, start_us: int, end_us: int) -> None:
    old_rows.write(_history(settings, farm), _sent(farm, start_us, end_us, through_pipeline=False))


def _sent(farm: Farm, start_us: int, end_us: int, through_pipeline: bool) -> simulated.Tables:
    """Enough goes through the pipeline for each animal to have the features and answers of her last hour and day.

    That is the last hour, the same hour of the day before, and a day of what comes more rarely.
    """
    sent_us, tables = pl.col("sent_us"), {}
    hours = (sent_us >= _LAST_HOUR_US) | sent_us.is_between(_LAST_HOUR_US - DAY_US, START_US - DAY_US)
    for kind, table in (farm.sent(start_us, end_us) | old_rows.budgets(farm, start_us, end_us)).items():
        recent = sent_us >= _LAST_HOUR_US - DAY_US if kind in (kinds.WATER, kinds.WEIGHTS) else hours
        tables[kind] = table.filter(recent == through_pipeline)
    return {kind: table for kind, table in tables.items() if len(table)}


def _bring_up_to_date(settings: Settings, models: Path, farm: Farm) -> None:
    pipeline, history = _pipeline(settings), _history(settings, farm)
    with history.write() as tx:
        for family in all_families():
            # The name gives each farm's copy a digest of its own, so no cache can serve several farms from one.
            bundle = Bundle.from_bytes((models / family).read_bytes())
            metrics = {**bundle.manifest.metrics, "copy": farm.name}
            own = replace(bundle, manifest=bundle.manifest.model_copy(update={"metrics": metrics}))
            promote(tx, versions.add(tx, own.manifest, own.to_bytes()))
    recent = _sent(farm, _LAST_HOUR_US - DAY_US, START_US, through_pipeline=True)
    if farm.collars:
        collar_hour.add(pipeline, history, farm, recent.pop(kinds.BUDGETS))
    pipeline.ingest(history, simulated.checked(recent))
    # As the worker of a running farm has.
    packed_days.pack(history, threading.Event())
    pipeline.drain(history)
    update_summary(history, pipeline.around.online)
    _pipeline.cache_clear()
    pipeline.history.close()
