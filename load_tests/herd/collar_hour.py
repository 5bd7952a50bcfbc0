"""What live collars have left when a run starts: their recent hours' budgets, and this hour's behavior so far.

Scoring an hour of acceleration would take as long as the rest of the preparation several times over, so this is the
one place that writes what the pipeline would have, with the pipeline's own functions.
"""

import numpy as np
import polars as pl

from herdline.domain import kinds
from herdline.domain.farm import Subject
from herdline.domain.predictions import Second
from herdline.domain.records import Records
from herdline.domain.time import HOUR_US, SECOND_US, Grid, Ints
from herdline.history.farm_history import FarmHistory, Tx
from herdline.history.herd import herds
from herdline.history.models import versions
from herdline.history.readings import compaction
from herdline.history.readings.tracks import BEHAVIOR
from herdline.pipeline import ingest
from herdline.pipeline.pipeline import Pipeline
from herdline.pipeline.steps import budgets
from herdline.simulator import collars
from load_tests.herd import old_rows
from load_tests.herd.farms import HOUR_ENDS_US, START_US, Farm, seconds

_COMPACTED_EVERY_S = compaction.EVERY_US // SECOND_US
"""As the stream does it, since that sets how many segments an hour has."""


def add(pipeline: Pipeline, history: FarmHistory, farm: Farm, recent_budgets: pl.DataFrame) -> None:
    schedule, plan = pipeline.around.schedule, old_rows.collar_plan(farm)
    hours = old_rows.with_sources(history, recent_budgets)
    with history.write() as tx:
        ingest.store_table(tx, schedule, kinds.BUDGETS, hours.drop("sent_us"))
        wearers = [(name, "") for name in farm.collar_names[: farm.collars]]
        sources = herds.register_sources(tx, Subject.ANIMAL, wearers)
        last_us = np.full(len(sources), START_US - SECOND_US)
        schedule.note(tx, budgets.JOB, Grid.HOUR, sources, last_us, last_us + SECOND_US, last_us, live=False)
    for first_s in range(seconds(HOUR_ENDS_US - HOUR_US), seconds(START_US), _COMPACTED_EVERY_S):
        second = np.arange(first_s, min(first_s + _COMPACTED_EVERY_S, seconds(START_US)))
        with history.write() as tx:
            _add_behavior(tx, sources, second, collars.behavior(plan, farm.collars, second, rare_share=0))
        compaction.compact(history)


def _add_behavior(tx: Tx, sources: Ints, second: Ints, label: Ints) -> None:
    model = versions.live(tx, "behavior")
    assert model is not None
    known = np.array(
        [model.manifest.params["labels"].index(name) for name in collars.LABELS[: label.max() + 1]]
    )
    values = np.random.default_rng(0).integers(900, 1100, (label.size, len(Second)), np.int16)
    values[:, Second.VERSION], values[:, Second.LABEL] = model.key.version, known[label].ravel()
    time_us = np.tile(second, len(sources)) * SECOND_US
    BEHAVIOR.append(tx, Records(sources.astype(np.int32).repeat(len(second)), time_us, values))
