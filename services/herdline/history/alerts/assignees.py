"""The people who may work on a farm's alerts."""

from collections.abc import Sequence

from herdline.domain.access import Person, Role
from herdline.domain.errors import InvalidError
from herdline.history.access import people
from herdline.history.farm_history import Tx


def members(tx: Tx) -> list[Person]:
    """Everyone who reaches the farm and has taken up her invitation, by name."""
    return [person for person in people.of_farm(tx.connection, tx.farm) if person.joined]


def of_farm(tx: Tx) -> list[Person]:
    return [person for person in members(tx) if person.role.at_least(Role.VET)]


def named(among: Sequence[Person], text: str) -> Person:
    """By her id or her email address."""
    for person in among:
        if person.is_named(text):
            return person
    raise InvalidError(
        f"{text[:80]!r} is not the id or email address of someone who works on this farm."
        " People count once they have taken up their invitations, and a viewer cannot take alerts"
    )
