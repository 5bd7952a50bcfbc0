"""Registering the animals that resources describe, and giving them their traits and ids."""

from collections.abc import Sequence

import polars as pl

from herdline.domain.errors import ConflictError
from herdline.domain.farm import Subject
from herdline.domain.kinds import ANIMALS
from herdline.history.farm_history import Tx
from herdline.history.herd import animal_records, herds, identities, reused_numbers
from herdline.history.icar import identifiers
from herdline.history.icar.identifiers import Holder, Standing
from herdline.service.icar import naming
from herdline.service.icar.items import table_of
from herdline.service.icar.matching import Description, Matching


def save(tx: Tx, described: Sequence[Description]) -> None:
    """Give each description's item its `animal_id`."""
    if not described:
        return
    _take_back(tx, described)
    matching = Matching(tx, described)
    # An animal that is on the farm has the first claim to a number.
    names = {one: matching.name(one) for one in sorted(described, key=lambda one: one.gone)}
    if new := [one for one in described if not one.item.animal_id]:
        table = table_of(ANIMALS, [one.traits | {"animal": names[one]} for one in new])
        for one, number in zip(new, reused_numbers.with_animal_ids(tx, table)["animal_id"], strict=True):
            one.item.animal_id = number
    free = _free_ids(tx, described)
    rows = [
        {**one.traits, "animal_id": (number := one.item.animal_id)}
        | ({} if free.get(one.traits.get("eid", "")) == number else {"eid": None})
        for one in described
    ]
    animal_records.save_traits(tx, table_of(ANIMALS, rows, animal_id=pl.Int64))
    ids = herds.animal_names(herds.load(tx)).ids
    identities.add(tx, {text: number for text, number in free.items() if ids.get(text) != number})
    listed = {one: Holder(d.item.animal_id, Standing.ALTERNATIVE) for d in described for one in d.identifiers}
    primary = {d.identifiers[0]: Holder(d.item.animal_id, Standing.PRIMARY) for d in described}
    identifiers.save(tx, listed | primary)


def _take_back(tx: Tx, described: Sequence[Description]) -> None:
    """A later version is of the same animal, and she loses what only the earlier one gave her."""
    exists, dropped = herds.animal_names(herds.load(tx)).exists, set[tuple[str, str, int]]()
    for one in (one for one in described if one.old):
        if not (one.item.old and exists[number := one.item.old.animal_id]):
            continue
        one.item.animal_id, herd = number, herds.load(tx)
        dropped |= {
            (s, text, number) for s, text in one.old["identifiers"] if (s, text) not in one.identifiers
        }
        names, lost = herds.animal_names(herd), set(one.old["ids"]) - set(one.ids)
        if names.texts[number] in lost and names.ids.get(one.ids[0], number) == number:
            animal_records.rename(tx, Subject.ANIMAL, number, one.ids[0])
        outdated = [name for name in one.old["traits"] if name not in one.traits]
        outdated += ["eid"] * (herd.animals["eid"][number] in lost)
        if outdated:
            animal_records.clear_traits(tx, number, outdated)
        if lost:
            identities.remove(tx, number, lost)
    identifiers.remove(tx, dropped)


def _free_ids(tx: Tx, described: Sequence[Description]) -> dict[str, int]:
    """The ids that no other animal has, each with the animal that gets it. The rest get a warning."""
    herd = herds.load(tx)
    names, bare, free = herds.animal_names(herd), identities.bare(herd), dict[str, int]()
    bare[[one.item.animal_id for one in described]] = False
    for one in described:
        number = one.item.animal_id
        # Her events may have come first, while her id was another animal's number.
        stand_in = naming.with_scheme(one.identifiers[0])
        for text in (*one.ids, *[stand_in] * (stand_in in names.ids)):
            holder = free.get(text) or names.ids.get(text, number)
            try:
                if holder != number and not (bare[holder] and names.texts[holder] == text):
                    identities.check_free(herd, number, [text])
                    if text in free or names.texts[holder] == text:
                        raise ConflictError(f"{text!r} is already an id of animal {names.texts[holder]!r}")
                free[text] = number
            except ConflictError as error:
                one.item.warn(f"{error}, so it was not given to {names.texts[number]!r}")
    return free
