"""A farm's readings, features and predictions as tables, a bounded part at a time."""

from collections.abc import Iterator
from pathlib import Path

import numpy as np
import polars as pl

from herdline.domain.farm import Subject
from herdline.domain.herd import Herd
from herdline.domain.kinds import Kind
from herdline.domain.predictions import Behaviors, Predictions, Second
from herdline.domain.progress import Progress, silent
from herdline.domain.time import DAY_US, FOREVER_US, Ints, Steps
from herdline.feature_store import offline
from herdline.features.views import VIEWS, View
from herdline.history import marks
from herdline.history.farm_history import FarmHistory
from herdline.history.herd import herds
from herdline.history.models import predictions, versions
from herdline.history.readings import reader
from herdline.history.readings.tracks import BEHAVIOR
from herdline.models.family import Family
from herdline.models.step_family import StepFamily, timed_answers
from herdline.pipeline.schedule import Schedule
from herdline.service import paging
from herdline.service.readings import stored_readings

Parts = Iterator[tuple[pl.DataFrame, float]]
"""At least one table, all with the same columns, each with the share of the work then done."""
_VALUES_PER_PART = 8_000_000
ROWS_PER_PART = 250_000
_VALUES_AFTER_US = 3 * DAY_US
"""A visit is followed by up to a day of zeros, and a long day has 25 hours."""
NO_STEP_ANSWERS = pl.DataFrame(
    schema={
        **{"subject": pl.String, "origin_us": pl.Int64, "time_us": pl.Int64, "target": pl.String},
        **dict.fromkeys(("value", "lower", "upper"), pl.Float32),
        **{"architecture": pl.String, "version": pl.Int32},
    }
)


def reporting(parts: Parts, task: str, progress: Progress) -> Iterator[pl.DataFrame]:
    for table, done in parts:
        yield table
        progress(task, done, 1)
    progress(task, 1, 1)


def readings(farm: FarmHistory, kind: Kind) -> Parts:
    with farm.read() as tx:
        yield from stored_readings.every(tx, kind, ROWS_PER_PART)


def features(
    farm: FarmHistory,
    view: View,
    schedule: Schedule,
    start_us: int = 0,
    end_us: int = FOREVER_US,
    ids: Ints | None = None,
) -> Parts:
    """subject, time_us and the farm's features, for every closed step in which a subject has a value."""
    with farm.read() as tx:
        data = reader.farm_data(tx)
        subjects = data.herd.names[view.subject]
        mark = marks.of(tx, view.name, subjects.all() if ids is None else np.unique(ids))
    series = (data if ids is None else data.on_demand()).view(view)
    names, mark = series.feature_names, mark[mark.last_us > 0]
    stop = np.minimum(schedule.first_open(series.steps, mark, tx.now_us), series.steps.at(mark.until_us) + 1)
    columns = {"subject": pl.String, "time_us": pl.Int64, **dict.fromkeys(names, pl.Float64)}
    yield pl.DataFrame(schema=columns), 0
    length = max(24, _VALUES_PER_PART // max(len(mark) * len(names), 1))
    after = _VALUES_AFTER_US // view.grid.value
    earliest, latest = series.steps.at([start_us, max(end_us - 1, 0)]).tolist()
    limit = min(int(stop.max(initial=0)), latest + 1) * (start_us < end_us)
    ranges = [
        (max(a, earliest), min(b + after, limit)) for a, b in data.reading_ranges(view, view.with_own_kinds)
    ]
    parts = [(at, min(at + length, end)) for start, end in ranges for at in range(start, end, length)]
    for done, (first, last) in enumerate(parts, 1):
        known = ~np.isnan(series.table(series.measured_names, mark.subject_id, first, last)).all(axis=2)
        known &= np.arange(first, last) < stop[:, None]
        present = np.flatnonzero(known.any(axis=1))
        for rows in np.array_split(present, 1 + len(present) * length * len(names) // _VALUES_PER_PART):
            row, step = np.nonzero(known[rows])
            values = series.table(names, mark.subject_id[rows], first, last).transpose(2, 0, 1)[:, row, step]
            keys = subjects.texts[mark.subject_id[rows]][row], series.steps.start_us(first + step)
            table = pl.DataFrame(dict(zip(columns, (*keys, *values), strict=True)), columns, nan_to_null=True)
            yield table, done / len(parts)


def offline_files(
    farm: FarmHistory,
    view: View,
    schedule: Schedule,
    start_us: int = 0,
    end_us: int = FOREVER_US,
    progress: Progress = silent,
) -> Iterator[tuple[str, pl.DataFrame]]:
    """The name and the rows of each file that Feast's file store needs for a view."""
    parts = features(farm, view, schedule, start_us, end_us)
    for part, rows in enumerate(reporting(parts, view.name, progress)):
        if len(rows):
            yield offline.file_name(farm.farm, part), offline.table(farm.farm, view, rows)


def offline_features(farm: FarmHistory, schedule: Schedule, data_dir: Path, progress: Progress) -> None:
    """Replace the farm's rows where Feast's file store reads them."""
    for view in VIEWS.values():
        stale = set(offline.farm_files(data_dir, farm.farm, view))
        for name, table in offline_files(farm, view, schedule, progress=progress):
            stale.discard(offline.write(data_dir, view, name, table))
        for path in stale:
            path.unlink()


def answers(farm: FarmHistory, family: Family) -> Parts:
    """subject, origin_us, time_us, target, value, how sure it is, and the model."""
    return step_answers(farm, family) if isinstance(family, StepFamily) else _behavior(farm)


def step_answers(farm: FarmHistory, family: StepFamily, replaced: bool = False) -> Parts:
    """With `replaced`, the answers as first issued, of those that a late reading has changed."""
    steps = Steps(family.view.grid, farm.farm.timezone)
    yield NO_STEP_ANSWERS, 0
    with farm.read() as tx:
        outputs_max = max((len(m.manifest.outputs) for m in versions.every(tx, family.name)), default=1)
        for page in predictions.pages(tx, family.name, 1 + ROWS_PER_PART // outputs_max, replaced):
            # Asked afresh, since an animal may have come while the export ran.
            herd = _present_herd(farm)
            for part in page:
                done = part.subject_id[-1] / len(herd.names[family.subject])
                yield step_table(herd, family, steps, part), done


def step_table(herd: Herd, family: StepFamily, steps: Steps, part: Predictions) -> pl.DataFrame:
    manifest = part.model.manifest
    table = timed_answers(steps, manifest.outputs, part.subject_id, part.origin_us, part.values)
    table = table.with_columns(architecture=pl.lit(manifest.architecture), version=part.model.key.version)
    return with_names(herd, family.subject, table.drop_nulls("value")).select(NO_STEP_ANSWERS.columns)


def _present_herd(farm: FarmHistory) -> Herd:
    with farm.read() as tx:
        return herds.load(tx)


def _behavior(farm: FarmHistory) -> Parts:
    with farm.read() as tx:
        herd = herds.load(tx)
        yield behavior_table(herd, predictions.behavior(tx, np.zeros(0, np.int64), 0, 0)), 0
        collars = paging.recorded(tx, BEHAVIOR, herd.sources_of(Subject.ANIMAL))
        held = herd.assigned.filter(np.isin(herd.assigned["source"], collars))
        wearers = np.union1d(herd.sources["subject_id"].to_numpy()[collars], held["subject_id"])
        wearers = wearers[wearers > 0]
        for done, ids in enumerate(wearers[:, None], 1):
            sources = herd.sources_of(Subject.ANIMAL, ids)
            for page in paging.track_pages(tx, BEHAVIOR, sources, 0, FOREVER_US, ROWS_PER_PART):
                yield behavior_table(herd, predictions.behavior(tx, ids, *page)), done / len(wearers)


def by_subject(table: pl.DataFrame, view: View) -> pl.DataFrame:
    """A part of `features` as people get it: with `animal` or `barn` for `subject`, or for the weather neither."""
    return (
        table.drop("subject")
        if view.subject is Subject.FARM
        else table.rename({"subject": view.subject.value})
    )


def with_names(herd: Herd, subject: Subject, table: pl.DataFrame) -> pl.DataFrame:
    """The table with `subject` first, in place of `subject_id`."""
    names = pl.Series("subject", herd.names[subject].texts, pl.String)
    return table.select(names[table["subject_id"]], pl.exclude("subject_id"))


def behavior_table(herd: Herd, behaviors: Behaviors) -> pl.DataFrame:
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
