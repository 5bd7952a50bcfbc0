"""Every rule's evidence, with what is worth remembering from one look to the next."""

from functools import partial

import numpy as np

from herdline.domain.alerts import AlertKind
from herdline.domain.farm import Subject
from herdline.domain.time import Ints
from herdline.history import sightings
from herdline.history.farm_history import Tx
from herdline.pipeline.alerts import climate, mating, sensors, together, upkeep
from herdline.pipeline.alerts.health import Health
from herdline.pipeline.alerts.look import Bools, Evidence, Look
from herdline.pipeline.alerts.usual import Usual

ANIMALS, BARNS, MATING = "alerts.animals", "alerts.barns", "alerts.mating"


class Watch:
    """It holds for one `FarmData`. In a `replay`, every reading counts as having come live."""

    def __init__(self, replay: bool = False) -> None:
        self._replay = replay
        self._usual: Usual | None = None
        self._live: dict[tuple[Subject, int, int], bool] = {}

    def changed(self, time_us: int) -> None:
        """Animals' readings from this time on are new or corrected."""
        if self._usual and time_us < self._usual.end_us:
            self._usual = None

    def evidence(self, tx: Tx, look: Look, job: str) -> list[Evidence]:
        was_live = partial(self._was_live, tx)
        if job == BARNS:
            return [*climate.evidence(look), *sensors.of_barns(look, was_live)]
        if job == MATING:
            return [mating.evidence(tx, look)]
        if not self._usual or look.now_us >= self._usual.until_us:
            self._usual, self._live = Usual(look), {}
        recent = self._usual.recent(look)
        found = [
            *Health(look, self._usual, recent).evidence(),
            *upkeep.evidence(look),
            *sensors.of_tags(look, self._usual, recent, was_live),
        ]
        return [
            *together.fold(look, found, AlertKind.HEALTH, "outbreak"),
            *together.fold(look, found, AlertKind.SENSOR, "outage"),
        ]

    def _was_live(self, tx: Tx, subject: Subject, ids: Ints, time_us: Ints) -> Bools:
        if self._replay:
            return np.ones(len(ids), bool)
        keys = [(subject, *pair) for pair in zip(ids.tolist(), time_us.tolist(), strict=True)]
        if new := [row for row, key in enumerate(keys) if key not in self._live]:
            live = sightings.came_live(tx, subject, ids[new], time_us[new])
            self._live.update(zip((keys[row] for row in new), live.tolist(), strict=True))
        return np.array([self._live[key] for key in keys], bool)
