"""From ICAR's identifiers to Herdline's animals, and back."""

from collections.abc import Collection, Mapping

from herdline.domain.herd import Herd
from herdline.domain.ids import clean_id
from herdline.history.farm_history import Tx
from herdline.history.herd import herds
from herdline.history.icar import identifiers
from herdline.history.icar.identifiers import Holder, Identifier, Standing

OWN_SCHEME, TAG_SCHEME = "herdline.animal", "std.iso.11785"
UNIQUE_CHARS_MIN = 8
"""A shorter id, such as a system's own count of its animals, may well be another animal's number on the farm."""


def registered(tx: Tx, given: Collection[Identifier]) -> dict[Identifier, int]:
    """The animal of each identifier that an animal's resource has listed."""
    names, found = herds.animal_names(herds.load(tx)), identifiers.holders(tx, given)
    listed = {one: holder.animal_id for one, holder in found.items() if holder.standing != Standing.SEEN}
    joined = {one: names.joined.get(number, number) for one, number in listed.items()}
    return {one: number for one, number in joined.items() if names.exists[number]}


def names_of(tx: Tx, given: Collection[Identifier]) -> dict[Identifier, str]:
    """The id under which to store what is sent for each. That is its own id, unless this would reach another animal."""
    names, found = herds.animal_names(herds.load(tx)), {one: clean_id("animal", one[1]) for one in given}
    for one, number in (listed := registered(tx, given)).items():
        if names.ids.get(found[one]) != number:
            found[one] = names.texts[number]
    short = [one for one in given if one not in listed and len(found[one]) < UNIQUE_CHARS_MIN]
    holders = {one: names.ids[found[one]] for one in short if found[one] and found[one] in names.ids}
    primary = identifiers.preferred(tx, holders.values(), Standing.PRIMARY) if holders else {}
    for one, number in holders.items():
        # The same scheme knows that animal under another id.
        if number in primary and primary[number][0] == one[0]:
            found[one] = with_scheme(one)
    return found


def with_scheme(identifier: Identifier) -> str:
    """A name for an animal whose own id is taken."""
    return clean_id("animal", f"{identifier[1].strip()[:90]} ({identifier[0][:35]})")


def note_seen(tx: Tx, animals: Mapping[Identifier, int]) -> None:
    """So that an animal whose own resource was never sent still has her alerts under the identifier of her events."""
    listed = registered(tx, animals)
    identifiers.save(tx, {one: Holder(n, Standing.SEEN) for one, n in animals.items() if one not in listed})


def own_identifier(herd: Herd, animal_id: int, name_when_deleted: str | None) -> Identifier:
    """For an animal that no system has named over ICAR."""
    if tag := herd.animals["eid"][animal_id]:
        return TAG_SCHEME, tag
    return OWN_SCHEME, name_when_deleted or herds.animal_names(herd).texts[animal_id]
