"""Devices, and their assignments to the animals that wear them."""

from collections import Counter
from collections.abc import Sequence
from contextlib import suppress
from typing import NamedTuple

import polars as pl

from herdline.domain.errors import ConflictError, InvalidError, NotFoundError
from herdline.domain.farm import Subject
from herdline.domain.ids import clean_id
from herdline.domain.time import FOREVER_US
from herdline.history import schema
from herdline.history.farm_history import Tx
from herdline.history.herd import assignments, herds
from herdline.history.herd.herd_tables import put
from herdline.history.icar import records
from herdline.service.icar import naming
from herdline.service.icar.items import Item
from herdline.wire.icar.herd import DEVICES


class _Worn(NamedTuple):
    device: str
    animal_id: int
    start_us: int
    end_us: int


def prepare(items: Sequence[Item]) -> dict[Item, str]:
    """Each device's name."""
    names = {}
    for item in (item for item in items if item.resource):
        try:
            names[item] = clean_id("device", item.resource.serial or item.resource.id)
            if not names[item] or (item.resource.animal and not clean_id("animal", item.resource.animal.id)):
                raise InvalidError("an id is empty")
            if (item.meta.valid_to or FOREVER_US) <= (item.meta.valid_from or 0):
                raise InvalidError("meta.validTo must be after meta.validFrom")
        except InvalidError as error:
            item.refuse(str(error))
    return names


def store(tx: Tx, items: Sequence[Item], devices: dict[Item, str], refusal: str) -> None:
    """`refusal` says why the caller may not assign devices, if she may not."""
    for item in items:
        if refusal and ((item.resource and item.resource.animal) or _old(item)):
            item.refuse(f"it changes who wears the device, and {refusal}", "forbidden")
    wearers = {
        item: item.resource.animal.pair
        for item in items
        if item.stands and item.resource and item.resource.animal
    }
    names = naming.names_of(tx, set(wearers.values()))
    ids = herds.register_subjects(tx, Subject.ANIMAL, names.values())
    naming.note_seen(tx, {one: ids[name] for one, name in names.items()})
    herd, first = herds.load(tx), []
    times_named = Counter([*herd.assignment_rows["device"], *devices.values()])
    left = set(herd.departures["animal_id"])
    for item in (item for item in items if item.stands):
        old = _old(item)
        new = _worn(item, devices[item], ids[names[wearers[item]]], old) if item in wearers else None
        if new and not old and times_named[new.device] == 1 and new.animal_id not in left:
            first.append(new)
        elif new != old:
            _reassign(tx, item, old, new)
        item.entries, item.animal_id = ([new._asdict()], new.animal_id) if new else ([], 0)
    _assign_first(tx, first)
    herd, standing = herds.load(tx), [item for item in items if item.stands]
    known = {*herd.sources["device"], *herd.assignment_rows["device"]}
    unknown = [("", devices[item]) for item in standing if item.resource and devices[item] not in known]
    herds.register_sources(tx, Subject.ANIMAL, unknown)
    records.save(tx, [item.record(DEVICES) for item in standing])


def _old(item: Item) -> _Worn | None:
    return _Worn(**item.old.entries[0]) if item.old and item.old.entries else None


def _worn(item: Item, device: str, animal_id: int, old: _Worn | None) -> _Worn | None:
    """Where the resource gives no dates, a change holds from the time at which it was made."""
    same = old if old and (old.device, old.animal_id) == (device, animal_id) else None
    end_us = item.meta.valid_to or FOREVER_US
    if item.resource.is_active is False and not item.meta.valid_to:
        end_us = min(item.modified_us, same.end_us if same else FOREVER_US)
    goes_on = same and (same.end_us >= item.modified_us or end_us < FOREVER_US)
    start_us = item.meta.valid_from or (same.start_us if same and goes_on else item.modified_us)
    return _Worn(device, animal_id, start_us, end_us) if start_us < end_us else None


def _reassign(tx: Tx, item: Item, old: _Worn | None, new: _Worn | None) -> None:
    """A device that moves on, or is deleted, leaves its past readings with the animal that wore it."""
    ended = None
    if old:
        until_us = new.start_us if new else item.meta.valid_to or item.modified_us
        corrected = new and new[:2] == old[:2] and new.start_us < old.end_us
        if old.start_us < until_us and not corrected:
            ended = old._replace(end_us=min(old.end_us, until_us))
        with suppress(NotFoundError):
            assignments.unassign(tx, old.device, old.start_us)
    try:
        for worn in filter(None, (ended, new)):
            _assign(tx, worn)
    except ConflictError as error:
        item.refuse(str(error), "conflict")
        with suppress(ConflictError):
            if old:
                _assign(tx, old)


def _assign(tx: Tx, worn: _Worn) -> None:
    if name := herds.animal_names(herds.load(tx)).texts[worn.animal_id]:
        assignments.assign(tx, worn.device, Subject.ANIMAL, name, worn.start_us, worn.end_us)


def _assign_first(tx: Tx, worn: Sequence[_Worn]) -> None:
    """A device's first assignment can clash with none, so a whole herd's are stored at once."""
    if worn:
        rows = pl.DataFrame(worn, _Worn._fields, orient="row").rename({"animal_id": "subject_id"})
        named = herds.animal_names(herds.load(tx)).texts[rows["subject_id"]].tolist()
        put(
            tx,
            schema.assignments,
            rows.with_columns(subject=pl.lit(Subject.ANIMAL.value), named=pl.Series(named)),
        )
