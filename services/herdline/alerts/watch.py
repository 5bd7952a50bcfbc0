"""Every rule's evidence, with what is worth remembering from one look to the next."""

from functools import partial

import numpy as np

from herdline.alerts import climate, mating, sensors, together, upkeep
from herdline.alerts.health import Health
from herdline.alerts.look import Bools, Evidence, Look
from herdline.alerts.usual import Usual
from herdline.domain.farm import Subject
from herdline.domain.time import Ints
from herdline.features.series import Series
from herdline.history import sightings
from herdline.history.farm_history import Tx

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

    def strikes(self, hourly: Series, ids: Ints, now_us: int) -> bool:
        """Whether these animals' newest hours are worth a look at once. It costs nothing for the rest of the herd."""
        usual = self._usual
        return (
            not usual
            or now_us >= usual.until_us
            or usual.is_left_by(hourly, ids, int(hourly.steps.at(now_us)))
        )

    def evidence(self, tx: Tx, look: Look, job: str) -> list[Evidence]:
        was_live = partial(self._was_live, tx)
        if job == BARNS:
            return [*climate.evidence(look), *sensors.of_barns(look, was_live)]
        if job == MATING:
            return [mating.evidence(tx, look)]
        usual = self._usual
        if not (usual and look.now_us < usual.until_us and look.rules.choices == usual.choices):
            usual, self._live = Usual(look), {}
        recent = usual.recent(look.hourly, look.animals, look.hour)
        found = [
            *Health(look, usual, recent).evidence(),
            *upkeep.evidence(look),
            *sensors.of_tags(look, usual, recent, was_live),
        ]
        if usual is not self._usual:
            usual.forget_past()
            self._usual = usual
        return [*found, *(barns for rule in together.FOLDS for barns in together.folded(look, found, rule))]

    def _was_live(self, tx: Tx, subject: Subject, ids: Ints, time_us: Ints) -> Bools:
        if self._replay:
            return np.ones(len(ids), bool)
        keys = [(subject, *pair) for pair in zip(ids.tolist(), time_us.tolist(), strict=True)]
        if new := [row for row, key in enumerate(keys) if key not in self._live]:
            live = sightings.came_live(tx, subject, ids[new], time_us[new])
            self._live.update(zip((keys[row] for row in new), live.tolist(), strict=True))
        return np.array([self._live[key] for key in keys], bool)
