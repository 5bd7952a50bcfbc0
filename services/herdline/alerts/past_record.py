"""What the rules would have read in the past, under today's models."""

from collections.abc import Iterator

import numpy as np

from herdline.alerts.evidence import Bools
from herdline.alerts.record import Record
from herdline.domain.alerts import Alert, AlertKind
from herdline.domain.errors import NotEnoughDataError
from herdline.domain.farm import Subject
from herdline.domain.predictions import ModelKey, ModelVersion, Predictions
from herdline.domain.time import DAY_US, Ints
from herdline.features.farm_data import FarmData
from herdline.history.farm_history import Tx
from herdline.history.models import versions
from herdline.models.bundle import Bundle
from herdline.models.family import all_families
from herdline.models.model import Model
from herdline.models.step_family import StepFamily


class PastRecord(Record):
    """Every reading counts as having come live. Answers are worked out a day at a time, for those asked about."""

    def __init__(self, tx: Tx, data: FarmData) -> None:
        super().__init__(tx, {})
        self._data = data
        self.raised: dict[int, Alert] = {}
        """The estrus and calving alerts of the replay so far, by id."""
        self._models: dict[str, tuple[ModelVersion, Model] | None] = {}
        self._days: dict[tuple[str, int], tuple[Ints, list[Predictions]]] = {}

    def recent(self, kind: AlertKind) -> list[Alert]:
        return [alert for alert in self.raised.values() if alert.kind is kind]

    def came_live(self, subject: Subject, ids: Ints, time_us: Ints) -> Bools:
        return np.ones(len(ids), bool)

    def answers(self, family: str, ids: Ints, start_us: int, end_us: int) -> list[Predictions]:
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
        row, step = np.nonzero(family.anchored(self._data, params, ids, start, end))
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
