"""What a past period would have raised. It changes nothing, and delivers nothing."""

from collections.abc import Iterator
from dataclasses import replace

import numpy as np

from herdline.alerts import episodes
from herdline.alerts.look import Look
from herdline.alerts.rules import Rules
from herdline.alerts.watch import ANIMALS, BARNS, MATING, Watch
from herdline.domain import kinds
from herdline.domain.alerts import Alert
from herdline.domain.errors import NotEnoughDataError
from herdline.domain.farm import Subject
from herdline.domain.predictions import ModelKey, ModelVersion, Predictions
from herdline.domain.progress import Progress, silent
from herdline.domain.time import DAY_US, Grid, Ints, Steps
from herdline.features.farm_data import FarmData
from herdline.features.measures import ANIMAL_KINDS
from herdline.history import alerts, reader, readings, sightings, versions
from herdline.history.farm_history import FarmHistory, Tx
from herdline.models.bundle import Bundle
from herdline.models.family import all_families
from herdline.models.model import Model
from herdline.models.step_family import StepFamily


def period(farm: FarmHistory, start_us: int | None, end_us: int | None) -> tuple[int, int]:
    """The part of a period in which the farm has readings, up to the end of the last one's hour."""
    with farm.read() as tx:
        first_us, last_us = readings.extent_us(tx, (*ANIMAL_KINDS, kinds.CLIMATE, kinds.WEATHER)) or (0, 0)
    hours = Steps(Grid.HOUR, farm.farm.timezone)
    stop_us = min(int(hours.start_us(hours.at(last_us) + 1)), tx.now_us)
    start_us, end_us = max(start_us or 0, first_us), stop_us if end_us is None else min(end_us, stop_us)
    if not last_us or end_us <= start_us:
        raise NotEnoughDataError(f"farm {farm.farm.name!r} has no readings in that period")
    return start_us, end_us


def replay(farm: FarmHistory, start_us: int, end_us: int, progress: Progress = silent) -> list[Alert]:
    """Under today's rules and models, from readings as they now stand. Each alert is as it was at its worst."""
    with farm.read() as tx:
        data, watch = reader.farm_data(tx), Watch(replay=True)
        rules, answers = Rules(data.herd, alerts.choices(tx)), _Answers(tx, data)
        lasting: dict[int, Alert] = {}
        worst: dict[int, Alert] = {}
        for now_us, jobs in _looks(tx, data, start_us, end_us):
            progress("Replaying", now_us - start_us, end_us - start_us)
            look = Look(data, rules, now_us, answers)
            found = [evidence for job in jobs for evidence in watch.evidence(tx, look, job)]
            for change in list(episodes.changes(look, found, list(lasting.values()), len(worst) + 1)):
                alert = lasting[change.alert.id] = change.alert
                before = worst.setdefault(alert.id, alert)
                worst[alert.id] = replace(alert, signs=max(before, alert, key=lambda a: a.strength).signs)
                if alert.cleared_us is not None:
                    del lasting[alert.id]
    return list(worst.values())


def _looks(tx: Tx, data: FarmData, start_us: int, end_us: int) -> Iterator[tuple[int, list[str]]]:
    """The end of each step in the period, with the jobs that would have run then."""
    steps, hours = (Steps(grid, data.farm.timezone) for grid in (Grid.TEN_MINUTES, Grid.HOUR))
    often = [BARNS] * bool(data.series(Subject.BARN, Grid.TEN_MINUTES).measured_names)
    often += [MATING] * sightings.any_mating(tx)
    for now_us in steps.start_us(np.arange(*steps.at([start_us, end_us])) + 1).tolist():
        if hours.start_us(hours.at(now_us)) == now_us:
            yield now_us, sorted({ANIMALS, BARNS, *often})
        elif often:
            yield now_us, often


class _Answers:
    """What the farm's models would have answered, worked out a day at a time for those who are asked about."""

    def __init__(self, tx: Tx, data: FarmData) -> None:
        self._tx, self._data = tx, data
        self._models: dict[str, tuple[ModelVersion, Model] | None] = {}
        self._days: dict[tuple[str, int], tuple[Ints, list[Predictions]]] = {}

    def __call__(self, family: str, ids: Ints, start_us: int, end_us: int) -> list[Predictions]:
        found = []
        for day in range(start_us // DAY_US, (end_us - 1) // DAY_US + 1):
            self._days.pop((family, day - 2), None)
            done, parts = self._days.get((family, day), (ids[:0], []))
            if len(new := np.setdiff1d(ids, done)):
                parts = [*parts, *self._answer(family, new, day)]
                self._days[family, day] = np.append(done, new), parts
            found += [
                part[(part.origin_us >= start_us) & (part.origin_us < end_us) & np.isin(part.subject_id, ids)]
                for part in parts
            ]
        return [part for part in found if len(part)]

    def _answer(self, name: str, ids: Ints, day: int) -> Iterator[Predictions]:
        family = all_families().get(name)
        if not isinstance(family, StepFamily):
            return
        if name not in self._models:
            self._models[name] = self._model(family)
        if not (loaded := self._models[name]):
            return
        (version, model), series = loaded, self._data.view(family.view)
        params = version.manifest.params
        start, end = (series.steps.at([day * DAY_US - 1, (day + 1) * DAY_US - 1]) + 1).tolist()
        row, step = np.nonzero(~np.isnan(series.table(family.anchors(params), ids, start, end)).all(axis=2))
        if len(row):
            inputs = family.inputs(self._data, params, ids[row], start + step)
            if (enough := family.lacking(inputs, params) == "").any():
                values = model.predict({key: array[enough] for key, array in inputs.items()})
                yield Predictions(
                    version, ids[row[enough]], series.steps.start_us(start + step[enough]), values
                )

    def _model(self, family: StepFamily) -> tuple[ModelVersion, Model] | None:
        if trained := versions.live(self._tx, family.name):
            return trained, Model(Bundle.from_bytes(versions.bundle(self._tx, trained.key)))
        try:
            manifest = family.manifest(family.baseline, family.baseline_params(self._data))
        except NotEnoughDataError:
            return None
        return ModelVersion(ModelKey(self._tx.farm.id, family.name, 0, ""), manifest, 0), Model(
            Bundle(manifest)
        )
