"""What falls due when two ids turn out to be one animal."""

from herdline.domain.farm import Subject
from herdline.domain.time import Ints
from herdline.history import identities
from herdline.history.farm_history import Tx
from herdline.pipeline import changes
from herdline.pipeline.schedule import Schedule


def unite_by_tag(tx: Tx, schedule: Schedule) -> None:
    _recount(tx, schedule, identities.unite_by_tag(tx))


def add_ids(tx: Tx, schedule: Schedule, animal_id: int, ids: list[str]) -> None:
    _recount(tx, schedule, identities.add(tx, dict.fromkeys(ids, animal_id)))


def _recount(tx: Tx, schedule: Schedule, ids: Ints) -> None:
    if len(ids):
        changes.recount(tx, schedule, Subject.ANIMAL, ids)
