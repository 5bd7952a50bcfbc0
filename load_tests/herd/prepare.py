"""The farms' past and their models, made in processes that then free their memory."""

import multiprocessing
import tempfile
from collections.abc import Callable
from concurrent.futures import ProcessPoolExecutor
from dataclasses import replace
from pathlib import Path

import numpy as np
import polars as pl

from herdline.cli.compose import build_service
from herdline.domain import kinds
from herdline.domain.farm import Subject
from herdline.domain.predictions import Second
from herdline.domain.records import Records
from herdline.domain.time import DAY_US, HOUR_US, MINUTE_US, SECOND_US, Grid
from herdline.history.farm_history import Tx
from herdline.history.herd import herds
from herdline.history.models import versions
from herdline.history.models.bundles import fetch_from
from herdline.history.readings import reader
from herdline.history.readings.tracks import BEHAVIOR
from herdline.models.bundle import Bundle
from herdline.models.family import all_families
from herdline.models.runner import LocalRunner
from herdline.pipeline import ingest
from herdline.pipeline.pipeline import Pipeline
from herdline.pipeline.steps import budgets
from herdline.pipeline.steps.memory import FarmMemory
from herdline.runtime.clock import ManualClock
from herdline.runtime.settings import Settings
from herdline.service.models.training import promote
from herdline.simulator import animals, collars
from herdline.simulator import farm as simulated
from herdline.training.recipe import Recipe
from herdline.training.train import train
from load_tests.herd.farms import HISTORY_US, HOUR_ENDS_US, START_US, TENANT, Farm, seconds

_TRAINING_ANIMALS, _TRAINING_DAYS = 20, 14


def each_farm(work: Callable[[Farm], None], farms: list[Farm], processes: int = 2) -> None:
    with ProcessPoolExecutor(processes, multiprocessing.get_context("spawn")) as pool:
        list(pool.map(work, farms))


def train_models(folder: Path, farm: Farm) -> None:
    """Each family's default, on an earlier fortnight of a few of the farm's animals."""
    paths = {family: folder / f"{farm.name}.{family}" for family in all_families()}
    if all(path.exists() for path in paths.values()):
        return
    plan, end_us = farm.plan(_TRAINING_ANIMALS, barns=2), START_US - HISTORY_US
    with tempfile.TemporaryDirectory() as data_dir:
        pipeline = build_service(Settings(data_dir=Path(data_dir)), ManualClock(end_us)).pipeline
        history = pipeline.history.tenant(TENANT).create_farm(farm.name, plan.timezone, simulated=True)
        tables = simulated.herd(plan) | simulated.sensors(plan, end_us - _TRAINING_DAYS * DAY_US, end_us)
        del tables[kinds.WEATHER]
        pipeline.ingest(history, simulated.checked(tables))
        end_s = seconds(end_us)
        pipeline.ingest(history, simulated.collar_readings(plan, 6, end_s - 600, end_s, labelled=True))
        for family, path in paths.items():
            with history.read() as tx:
                path.write_bytes(train(reader.farm_data(tx), Recipe.of(family)).bundle.to_bytes())


def add_tags(settings: Settings, models: Path, farm: Farm) -> None:
    """The farm, its models, and all of its history but the collars'."""
    pipeline, plan = build_service(settings, ManualClock(START_US)).pipeline, farm.plan(farm.tags)
    history = pipeline.history.tenant(TENANT).create_farm(farm.name, plan.timezone, simulated=True)
    with history.write() as tx:
        for family in all_families():
            stored = (models / f"{farm.name}.{family}").read_bytes()
            promote(tx, versions.add(tx, Bundle.from_bytes(stored).manifest, stored))
    if farm.tags:
        past = farm.sent(START_US - HISTORY_US, START_US, 10 * MINUTE_US)
        pipeline.ingest(history, simulated.checked(simulated.herd(plan) | past))


def add_collars(settings: Settings, farm: Farm) -> None:
    """What live collars would have left: hourly budgets, and the hour's behavior so far. Then all that is due."""
    stored = build_service(settings, ManualClock(START_US)).pipeline
    # The models run here and nothing is published, so that preparing needs neither Ray nor Kafka.
    runner = LocalRunner(fetch_from(stored.history), len(all_families()))
    pipeline = Pipeline(stored.history, runner, replace(stored.around, outputs=None))
    history, schedule = pipeline.history.tenant(TENANT).farm(farm.name), pipeline.around.schedule
    if farm.collars:
        plan, names = replace(farm.plan(farm.collars), seed=1000 + farm.number), farm.collar_names
        herd = simulated.herd(plan)[kinds.ANIMALS].with_columns(animal=pl.Series(names))
        pipeline.ingest(history, simulated.checked({kinds.ANIMALS: herd}))
        hour_us = np.arange(HOUR_ENDS_US - HISTORY_US - HOUR_US, HOUR_ENDS_US - HOUR_US, HOUR_US)
        minutes = {n: v.ravel() for n, v in animals.activity(plan, hour_us).items() if n in kinds.MINUTES}
        with history.write() as tx:
            sources = herds.register_sources(tx, Subject.ANIMAL, [(name, "") for name in names])
            keys = {"source_id": sources.repeat(len(hour_us)), "time_us": np.tile(hour_us, len(names))}
            same = {"period_s": 3600, "vm_g": 1.0, "delta_vm_g": 0.05, "collar_coverage": 1.0}
            table = pl.DataFrame({**keys, **minutes, **same})
            ingest.store_table(tx, FarmMemory(history), schedule, kinds.BUDGETS, table)
            last_us = np.full(len(sources), START_US - SECOND_US)
            schedule.note(
                tx, budgets.JOB, Grid.HOUR, sources, last_us, last_us + SECOND_US, last_us, live=False
            )
        for first_s in range(seconds(HOUR_ENDS_US - HOUR_US), seconds(START_US), 60):
            second = np.arange(first_s, first_s + 60)
            with history.write() as tx:
                _add_behavior(tx, sources, second, collars.behavior(plan, farm.collars, second, rare_share=0))
            BEHAVIOR.compact(history, tx.state.sequence)
    pipeline.drain(history)


def _add_behavior(tx: Tx, sources: np.ndarray, second: np.ndarray, label: np.ndarray) -> None:
    model = versions.live(tx, "behavior")
    assert model is not None
    known = np.array(
        [model.manifest.params["labels"].index(name) for name in collars.LABELS[: label.max() + 1]]
    )
    values = np.random.default_rng(0).integers(900, 1100, (label.size, len(Second)), np.int16)
    values[:, Second.VERSION], values[:, Second.LABEL] = model.key.version, known[label].ravel()
    BEHAVIOR.append(
        tx,
        Records(
            sources.astype(np.int32).repeat(len(second)), np.tile(second, len(sources)) * SECOND_US, values
        ),
    )
