"""Resources that change the herd's records: animals, and their births, arrivals, departures and deaths."""

from collections.abc import Sequence

from herdline.domain.farm import Subject
from herdline.domain.kinds import ANIMALS
from herdline.history.farm_history import FarmHistory, Tx
from herdline.history.herd import herds
from herdline.history.icar import records
from herdline.service.icar import animals, movements, naming
from herdline.service.icar.items import Item, checked
from herdline.service.icar.matching import Description, description
from herdline.wire.icar.herd import MOVEMENTS, Animal
from herdline.wire.icar.resource import Conversion


def prepare(farm: FarmHistory, items: Sequence[Item]) -> dict[Item, Description]:
    """Check animals or movements. Return the description that each gives of its animal, if it gives one."""
    conversion, rows, details = Conversion(farm.farm.timezone), [], {}
    for item in (item for item in items if item.resource):
        if isinstance(given := item.resource, Animal):
            details[item], row = given, {}
        else:
            item.entries, row = given.entries(), {"animal": given.animal.id, "time_us": given.event_date_time}
            if animal := given.details():
                details[item] = animal
        if animal := details.get(item):
            row |= {"animal": animal.identifier.id, **animal.traits(conversion)}
        rows.append((item, row))
    good = checked(farm, ANIMALS, rows)
    return {item: description(item, details[item], good[item][0]) for item in good if item in details}


def store_animals(tx: Tx, items: Sequence[Item], described: dict[Item, Description]) -> list[int]:
    """Return the animals that are to be deleted."""
    given = [described[item] for item in items if item.resource]
    for one in given:
        one.old = one.item.old.entries[0] if one.item.old and one.item.old.entries else {}
    animals.save(tx, given)
    for one in given:
        item, entry = one.item, one.entry()
        if reason := item.resource.gone:
            # The status has no date. She had left by the time of the first version that said so.
            time_us = item.meta.valid_to or one.old.get("gone", {}).get("time_us") or item.modified_us
            entry["gone"] = {"time_us": time_us, "reason": reason, "undated": True}
        item.entries = [entry]
    movements.save(tx, [item.record(ANIMALS.name) for item in items], _animals_of(items))
    deleted = {item.old.animal_id for item in items if item.old and not item.resource}
    # A system may delete an animal's record and make it again under a new sourceId, in either order.
    standing = {
        record.animal_id for record in records.of_animals(tx, ANIMALS.name, deleted) if record.entries
    }
    return sorted(deleted - standing)


def store_movements(tx: Tx, items: Sequence[Item], described: dict[Item, Description]) -> None:
    # A movement's details serve to register an animal. They do not overrule her own resource.
    given = [described[item] for item in items if item in described]
    known = naming.registered(tx, [one.identifiers[0] for one in given])
    animals.save(tx, [one for one in given if one.identifiers[0] not in known])
    rest = [item for item in items if item.resource and not item.animal_id]
    names = naming.names_of(tx, {item.resource.animal.pair for item in rest})
    ids = herds.register_subjects(tx, Subject.ANIMAL, names.values())
    for item in rest:
        item.animal_id = ids[names[item.resource.animal.pair]]
    naming.note_seen(tx, {item.resource.animal.pair: item.animal_id for item in rest})
    movements.save(tx, [item.record(MOVEMENTS) for item in items], _animals_of(items))


def _animals_of(items: Sequence[Item]) -> set[int]:
    return ({item.animal_id for item in items} | {item.old.animal_id for item in items if item.old}) - {0}
