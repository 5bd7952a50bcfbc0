"""What a resource says about an animal, and which of the farm's animals that is."""

import re
from collections.abc import Sequence
from dataclasses import dataclass, field

import polars as pl

from herdline.domain.errors import InvalidError
from herdline.domain.ids import clean_id
from herdline.history.farm_history import Tx
from herdline.history.herd import herds, identities
from herdline.history.icar import identifiers
from herdline.history.icar.identifiers import Identifier, Standing
from herdline.service.herd.herd_records import OTHER_IDS_MAX
from herdline.service.icar import naming
from herdline.service.icar.items import Item
from herdline.wire.icar.herd import Animal
from herdline.wire.icar.resource import Row


@dataclass(eq=False)
class Description:
    item: Item
    identifiers: list[Identifier]
    """The primary one first."""
    primary: str
    number: str
    """What the farm calls her; empty if it is not given."""
    traits: Row
    gone: bool
    unique_ids: list[str] = field(default_factory=list)
    old: Row = field(default_factory=dict)
    """The entry of the version that it replaces."""

    @property
    def ids(self) -> list[str]:
        """Those to which she should answer in any reading."""
        return list(dict.fromkeys([self.number or self.primary, *self.unique_ids]))

    def entry(self) -> Row:
        return {"traits": self.traits, "identifiers": self.identifiers, "ids": self.ids}


def description(item: Item, animal: Animal, checked_row: Row) -> Description:
    def cleaned(text: str) -> str:
        try:
            return clean_id("id", text)
        except InvalidError as error:
            item.warn(str(error))
            return ""

    listed, traits = (
        animal.identifiers[:OTHER_IDS_MAX],
        {n: checked_row[n] for n in herds.TRAITS if n in checked_row},
    )
    unique = [text for _, given in listed if len(text := cleaned(given)) >= naming.UNIQUE_CHARS_MIN]
    for tag in [text for text in unique if re.fullmatch("[0-9]{15}", text)][:1]:
        traits["eid"] = tag
    number = cleaned(animal.management_tag or "")
    return Description(item, listed, checked_row["animal"], number, traits, bool(animal.gone), unique)


class Matching:
    """Which of the farm's animals a description is of. Where that is in doubt she is new, which can be mended."""

    def __init__(self, tx: Tx, described: Sequence[Description]) -> None:
        self._herd = herd = herds.load(tx)
        self._names, self._bare = herds.animal_names(herd), identities.bare(herd)
        self._left = set(herd.departures.filter(pl.col("left_us") <= tx.now_us)["animal_id"])
        self._registered = naming.registered(tx, [one.identifiers[0] for one in described])
        texts = (text for one in described for text in (one.primary, *one.ids))
        candidates = {self._names.ids[text] for text in texts if text in self._names.ids}
        self._primary = identifiers.preferred(tx, candidates, Standing.PRIMARY)
        self._new: dict[str, Identifier] = {}

    def name(self, one: Description) -> str:
        """Her name if she is new. Otherwise her item gets its `animal_id`."""
        ids, own = self._names.ids, one.identifiers[0]
        recorded = (ids[text] for text in one.unique_ids if text in ids and not self._bare[ids[text]])
        number = one.item.animal_id or self._registered.get(own)
        if number := number or next((n for n in recorded if self._may_be(one, n)), 0):
            return self._is(one, number)
        for text in filter(None, (one.number, one.primary)):
            if self._new.get(text, own) != own:
                continue
            if text not in ids or self._passes_on(one, text):
                self._new[text] = own
                return text
            # A short identifier beside her number may be the number of another animal.
            sure = text == one.ids[0] or text in one.unique_ids
            if sure and self._may_be(one, ids[text]) and self._still_has_number(one, ids[text]):
                return self._is(one, ids[text])
        return naming.with_scheme(own)

    def _is(self, one: Description, number: int) -> str:
        one.item.animal_id, self._primary[number] = number, one.identifiers[0]
        return ""

    def _may_be(self, one: Description, number: int) -> bool:
        """Not if the same scheme knows her under another id."""
        own = one.identifiers[0]
        hers = self._primary.get(number, own)
        return (hers == own or hers[0] != own[0]) and not self._differs(one, number, "birth_date")

    def _still_has_number(self, one: Description, number: int) -> bool:
        born = one.traits.get("birth_date")
        same_birth = born and born == self._herd.animals["birth_date"][number]
        return bool(same_birth) or not (
            self._differs(one, number, "eid") or (number in self._left) != one.gone
        )

    def _passes_on(self, one: Description, text: str) -> bool:
        """See `history.herd.reused_numbers`."""
        number = self._names.ids[text]
        another = all(self._differs(one, number, trait) for trait in ("eid", "birth_date"))
        return another and number in self._left and not one.gone and self._names.texts[number] == text

    def _differs(self, one: Description, number: int, trait: str) -> bool:
        stored = self._herd.animals[trait][number]
        return bool(stored and one.traits.get(trait, stored) != stored)
