"""What the rules read from history beside features."""

from functools import cached_property

import numpy as np
import polars as pl

from herdline.alerts.evidence import Bools
from herdline.domain.alerts import Alert, AlertKind, State
from herdline.domain.farm import Subject
from herdline.domain.predictions import Predictions
from herdline.domain.time import DAY_US, Ints
from herdline.history.alerts import alert_rows, rule_inputs
from herdline.history.farm_history import Tx
from herdline.history.models import predictions
from herdline.history.readings import batteries

REMEMBERED, REMEMBERED_US = (AlertKind.ESTRUS, AlertKind.CALVING), 30 * DAY_US
"""The alerts that rules look back on: a cycle and a few days."""


class Record:
    """It is good while its transaction is open. `live` outlasts it, and remembers what `came_live` has said."""

    def __init__(self, tx: Tx, live: dict[tuple[Subject, int, int], bool]) -> None:
        self._tx, self._live = tx, live

    def answers(self, family: str, ids: Ints, start_us: int, end_us: int) -> list[Predictions]:
        """A family's answers for some subjects, with origins from one time to another."""
        return predictions.read(self._tx, family, ids, start_us, end_us)

    def mating(self, start_us: int, end_us: int) -> tuple[Ints, Ints]:
        """The source and time of each second of mating or mounting."""
        return rule_inputs.mating(self._tx, start_us, end_us)

    def batteries(self, sources: Ints, now_us: int) -> pl.DataFrame:
        return batteries.newest(self._tx, sources, now_us)

    def recent(self, kind: AlertKind) -> list[Alert]:
        """The estrus or calving alerts of the last weeks that still stand."""
        return [
            a for a in self._recent if a.kind is kind and a.handled is not State.FALSE and not a.withdrawn
        ]

    @cached_property
    def _recent(self) -> list[Alert]:
        c = alert_rows.table.c
        recent = c.opened_us > self._tx.now_us - REMEMBERED_US
        return alert_rows.find(self._tx, c.kind.in_([kind.value for kind in REMEMBERED]), recent)

    def came_live(self, subject: Subject, ids: Ints, time_us: Ints) -> Bools:
        """Whether each subject's reading of that time came as it was made, rather than in a file of the past."""
        keys = [(subject, *pair) for pair in zip(ids.tolist(), time_us.tolist(), strict=True)]
        if new := [row for row, key in enumerate(keys) if key not in self._live]:
            live = rule_inputs.came_live(self._tx, subject, ids[new], time_us[new])
            self._live.update(zip((keys[row] for row in new), live.tolist(), strict=True))
        return np.array([self._live[key] for key in keys], bool)
