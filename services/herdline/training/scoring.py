"""Stored models against what then happened: live accuracy, and comparisons on data that they never saw."""

import math
from collections.abc import Hashable, Iterator, Sequence
from functools import reduce

import numpy as np
from numpy.typing import NDArray

from herdline.domain.errors import HerdlineError, NotEnoughDataError
from herdline.domain.predictions import Manifest, ModelVersion, Params, Second
from herdline.domain.time import DAY_US, FOREVER_US, Grid, Ints, Steps
from herdline.features.farm_data import FarmData
from herdline.history.farm_history import Tx
from herdline.history.models import predictions, versions
from herdline.history.models.model_records import DayScore
from herdline.history.readings.tracks import BEHAVIOR
from herdline.models import tags
from herdline.models.bundle import Bundle
from herdline.models.examples import Examples
from herdline.models.families.behavior import spec as behavior
from herdline.models.family import Family, family_named
from herdline.models.model import Model
from herdline.models.runner import Runner
from herdline.models.step_family import StepFamily
from herdline.training.train import seen_until_us

ROWS_MAX = 2000
"""A day's score and a comparison each rest on a sample of this many answers at most."""
_LATE_DAYS = 2
_LATE_LABELS_DAYS = 30
_COMPARED_DAYS = 7


def day_scores(
    tx: Tx, data: FarmData, family: Family, closed_us: int, scored_until_us: int
) -> Iterator[DayScore]:
    """Each trained version's days since the last that was scored, and the few before, for late readings."""
    if not isinstance(family, StepFamily):
        yield from _behavior_scores(tx, data, family)
        return
    days, live = Steps(Grid.DAY, data.farm.timezone), versions.live(tx, family.name)
    trained = [model for model in versions.every(tx, family.name) if model.manifest.trained]
    if not trained:
        return
    late_us = family.reach_us((live or trained[-1]).manifest.params) + _LATE_DAYS * DAY_US
    first_us = max(scored_until_us - late_us, trained[0].created_us - late_us, closed_us - 30 * DAY_US)
    for day in range(int(days.at(first_us)), int(days.at(closed_us)) + 1):
        start_us, end_us = days.start_us([day, day + 1]).tolist()
        ids = _some_subjects(data, family, ROWS_MAX * family.view.grid.value // DAY_US, seed=day)
        for issued in predictions.read(tx, family.name, ids, start_us, end_us, first_issued=True):
            manifest = issued.model.manifest
            fair = issued[_fair(family, [issued.model], issued.origin_us, closed_us)]
            examples = _examples_at(data, family, manifest.params, fair.subject_id, fair.origin_us)
            if not (manifest.trained and len(examples)):
                continue
            error = family.error(examples, fair.values[examples.handle], manifest.params)
            if math.isfinite(error):
                baseline = _baseline_error(family, examples, manifest.params)
                yield DayScore(issued.model.key.version, start_us, len(examples), error, baseline)


def compare(
    data: FarmData, runner: Runner, models: Sequence[ModelVersion], closed_us: int
) -> tuple[list[float], int]:
    """Each model's error on the same recent examples, and how many those are."""
    family, manifests = family_named(models[0].key.family), [model.manifest for model in models]
    if len({_question(manifest) for manifest in manifests}) > 1:
        raise NotEnoughDataError(
            "these versions answer different questions: their labels, targets or horizons differ"
        )
    if isinstance(family, StepFamily):
        series, end = data.view(family.view), data.extent(family.view)[1]
        length = _COMPARED_DAYS * DAY_US // family.view.grid.value
        ids = _some_subjects(data, family, 10 * ROWS_MAX // length, seed=0)
        subject, step = np.nonzero(family.anchored(data, manifests[0].params, ids, end - length, end))
        origin_us = series.steps.start_us(end - length + step)
        fair = _fair(family, models, origin_us, closed_us)
        sets = [_examples_at(data, family, m.params, ids[subject][fair], origin_us[fair]) for m in manifests]
        shared = reduce(np.intersect1d, (examples.handle for examples in sets))
        sets = [examples[np.isin(examples.handle, shared)] for examples in sets]
    else:
        everything = family.examples(data, manifests[0].params)
        sets = [everything[_fair(family, models, everything.origin_us, FOREVER_US)]] * len(models)
    if not len(sets[0]):
        raise NotEnoughDataError(
            "nothing has happened since these versions were trained that could tell them apart"
        )
    errors = []
    for model, examples in zip(models, sets, strict=True):
        examples = examples.sample(ROWS_MAX, seed=0)
        (values,) = runner.run([(model.key, examples.inputs())])
        if isinstance(values, HerdlineError):
            raise values
        errors.append(family.error(examples, values, model.manifest.params))
    return errors, len(examples)


def _question(manifest: Manifest) -> Hashable:
    """Whether a model also tells the period of its readings is no difference in what it answers."""
    outputs = tuple(output for output in manifest.outputs if not output[0].endswith(tags.PERIOD))
    params = manifest.params
    return outputs, tuple(params.get("labels", ())), params.get("harmonics"), params.get("label_hours")


def _fair(
    family: Family, models: Sequence[ModelVersion], origin_us: Ints, closed_us: int
) -> NDArray[np.bool_]:
    """Origins that no model was trained on, and whose last step has closed."""
    seen_us = max(seen_until_us(model.manifest) for model in models)
    return (origin_us >= seen_us) & (origin_us + family.reach_us(models[0].manifest.params) <= closed_us)


def _some_subjects(data: FarmData, family: Family, most: int, seed: int) -> Ints:
    everyone = data.herd.names[family.subject].all()
    return np.sort(np.random.default_rng(seed).permutation(everyone)[: max(most, 50)])


def _examples_at(data: FarmData, family: StepFamily, params: Params, ids: Ints, origin_us: Ints) -> Examples:
    """Those of these rows that have some truth and enough input. A handle is the row's place in the arguments."""
    known = family.examples_at(data, params, ids, data.view(family.view).steps.at(origin_us))
    return known[family.lacking(known.inputs(), params) == ""] if len(known) else known


def _baseline_error(family: Family, examples: Examples, params: Params) -> float | None:
    """On those of the examples that it answers."""
    values = Model(Bundle(family.manifest(family.baseline, params))).predict_all(examples)
    answered = np.flatnonzero(~np.isnan(values).all(axis=(1, 2)))
    error = family.error(examples[answered], values[answered], params) if len(answered) else math.nan
    return error if math.isfinite(error) else None


def _behavior_scores(tx: Tx, data: FarmData, family: Family) -> Iterator[DayScore]:
    """Against labels that came later. The baseline knows other labels, so it has no figure here."""
    days = Steps(Grid.DAY, data.farm.timezone)
    first_day_us = int(days.start_us(days.at(tx.now_us) - _LATE_LABELS_DAYS))
    for model in versions.every(tx, family.name):
        if not model.manifest.trained:
            continue
        params = model.manifest.params
        start_us = max(first_day_us, seen_until_us(model.manifest), model.created_us)
        labelled, label = behavior.labelled_spans(data, params)
        worn = behavior.by_source(data.herd, labelled[labelled.end_us > start_us])
        if not len(worn):
            continue
        predicted = predictions.resolve(tx, data.herd, BEHAVIOR.read(tx, worn))
        truth = behavior.label_seconds(predicted.animal_id, predicted.time_us, labelled, label)
        own = (
            (truth >= 0)
            & (predicted.time_us >= start_us)
            & (predicted.values[:, Second.VERSION] == model.key.version)
        )
        seconds = Examples(
            predicted.animal_id,
            predicted.time_us,
            truth,
            predicted.values[:, Second.LABEL].astype(np.int64),
            lambda _: {},
        )[own]
        day = days.at(seconds.origin_us)
        for one in np.unique(day):
            rows = seconds[day == one]
            error = family.error(rows, np.eye(len(params["labels"]))[rows.handle], params)
            yield DayScore(model.key.version, int(days.start_us(one)), len(rows), error, None)
