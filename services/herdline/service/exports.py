"""A farm's readings, features and predictions as tables, a bounded part at a time."""

from collections.abc import Iterator
from pathlib import Path

import numpy as np
import polars as pl

from herdline.domain.farm import Subject
from herdline.domain.herd import Herd
from herdline.domain.kinds import Kind
from herdline.domain.predictions import Behaviors, Second
from herdline.domain.progress import Progress
from herdline.domain.time import FOREVER_US, Steps
from herdline.feature_store import offline
from herdline.features.views import VIEWS, View
from herdline.history import herds, marks, predictions, reader
from herdline.history.farm_history import FarmHistory
from herdline.history.tracks import BEHAVIOR
from herdline.models.family import Family
from herdline.models.step_family import StepFamily, timed_answers
from herdline.pipeline.schedule import Schedule
from herdline.service import paging, stored_readings

Parts = Iterator[tuple[pl.DataFrame, float]]
"""At least one table, all with the same columns, each with the share of the work then done."""
_VALUES_PER_PART = 8_000_000
_SUBJECTS_PER_PART = 200


def readings(farm: FarmHistory, kind: Kind) -> Parts:
    with farm.read() as tx:
        yield from stored_readings.every(tx, kind)


def features(farm: FarmHistory, view: View, schedule: Schedule) -> Parts:
    """subject, time_us and the farm's features, for every closed step in which a subject has a value."""
    with farm.read() as tx:
        data = reader.farm_data(tx)
        subjects = data.herd.names[view.subject]
        mark = marks.of(tx, view.name, subjects.all())
    series, (start, _) = data.view(view), data.extent(view)
    names, mark = series.feature_names, mark[mark.last_us > 0]
    stop = np.minimum(schedule.first_open(series.steps, mark, tx.now_us), series.steps.at(mark.until_us) + 1)
    end = int(stop.max(initial=start))
    columns = {"subject": pl.String, "time_us": pl.Int64, **dict.fromkeys(names, pl.Float64)}
    yield pl.DataFrame(schema=columns), 0
    length = max(24, _VALUES_PER_PART // max(len(mark) * len(names), 1))
    for first in range(start, end, length):
        last = min(first + length, end)
        known = ~np.isnan(series.table(series.measured_names, mark.subject_id, first, last)).all(axis=2)
        known &= np.arange(first, last) < stop[:, None]
        present = np.flatnonzero(known.any(axis=1))
        for rows in np.array_split(present, 1 + len(present) * length * len(names) // _VALUES_PER_PART):
            row, step = np.nonzero(known[rows])
            values = series.table(names, mark.subject_id[rows], first, last).transpose(2, 0, 1)[:, row, step]
            keys = subjects.texts[mark.subject_id[rows]][row], series.steps.start_us(first + step)
            table = pl.DataFrame(dict(zip(columns, (*keys, *values), strict=True)), columns, nan_to_null=True)
            yield table, (last - start) / (end - start)


def offline_features(farm: FarmHistory, schedule: Schedule, data_dir: Path, progress: Progress) -> None:
    """Replace the farm's rows where Feast's point-in-time joins read them."""
    for view in VIEWS.values():
        stale = set(offline.farm_files(data_dir, farm.farm, view))
        for part, (table, done) in enumerate(features(farm, view, schedule)):
            if len(table):
                stale.discard(offline.write(data_dir, farm.farm, view, part, table))
            progress(view.name, done, 1)
        for path in stale:
            path.unlink()


def answers(farm: FarmHistory, family: Family) -> Parts:
    """subject, origin_us, time_us, target, value, how sure it is, and the model."""
    with farm.read() as tx:
        herd = herds.load(tx)
        everyone = herd.names[family.subject].all()
        if not isinstance(family, StepFamily):
            yield _behavior_table(herd, predictions.behavior(tx, everyone[:0], 0, 0)), 0
            collars = paging.recorded(tx, BEHAVIOR, herd.sources_of(Subject.ANIMAL))
            held = herd.assigned.filter(np.isin(herd.assigned["source"], collars))
            wearers = np.union1d(herd.sources["subject_id"].to_numpy()[collars], held["subject_id"])
            everyone = wearers[wearers > 0]
            for done, ids in enumerate(everyone[:, None], 1):
                sources = herd.sources_of(Subject.ANIMAL, ids)
                for page in paging.track_pages(tx, BEHAVIOR, sources, 0, FOREVER_US, 500_000):
                    yield _behavior_table(herd, predictions.behavior(tx, ids, *page)), done / len(everyone)
            return
        steps = Steps(family.view.grid, farm.farm.timezone)
        keys = {"subject": pl.String, "origin_us": pl.Int64, "time_us": pl.Int64, "target": pl.String}
        numbers = dict.fromkeys(("value", "lower", "upper"), pl.Float32)
        empty = pl.DataFrame(schema={**keys, **numbers, "architecture": pl.String, "version": pl.Int32})
        yield empty, 0
        for first in range(0, len(everyone), _SUBJECTS_PER_PART):
            for part in predictions.read(tx, family.name, everyone[first : first + _SUBJECTS_PER_PART]):
                manifest = part.model.manifest
                table = timed_answers(steps, manifest.outputs, part.subject_id, part.origin_us, part.values)
                table = table.with_columns(
                    architecture=pl.lit(manifest.architecture), version=part.model.key.version
                )
                table = with_names(herd, family.subject, table.drop_nulls("value"))
                yield table.select(empty.columns), min((first + _SUBJECTS_PER_PART) / len(everyone), 1)


def with_names(herd: Herd, subject: Subject, table: pl.DataFrame) -> pl.DataFrame:
    """The table with `subject` first, in place of `subject_id`."""
    names = pl.Series("subject", herd.names[subject].texts, pl.String)
    return table.select(names[table["subject_id"]], pl.exclude("subject_id"))


def _behavior_table(herd: Herd, behaviors: Behaviors) -> pl.DataFrame:
    architectures = {number: model.manifest.architecture for number, model in behaviors.models.items()}
    version = pl.Series(behaviors.values[:, Second.VERSION], dtype=pl.Int32)
    columns = {
        "subject_id": behaviors.animal_id,
        "origin_us": behaviors.time_us,
        "time_us": behaviors.time_us,
        "target": pl.repeat("behavior", len(behaviors), eager=True),
        "value": pl.Series(behaviors.labels().tolist(), dtype=pl.String),
        "confidence": behaviors.confidence(),
        "architecture": version.replace_strict(architectures, default=None, return_dtype=pl.String).cast(
            pl.String
        ),
        "version": version,
    }
    return with_names(herd, Subject.ANIMAL, pl.DataFrame(columns))
