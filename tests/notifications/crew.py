"""People on a test's farm."""

from copy import copy

from herdline.domain.access import Role
from herdline.history.access import people


def join(farm, name, role=Role.STAFF):
    """The farm as a new person calls it; her account is its `person`."""
    history = farm.rig.pipeline.history
    with history.connect(write=True) as connection:
        email = f"{name.lower()}@farm.test"
        person = people.add(connection, farm.caller.tenant, name, email, role, frozenset(), history.clock())
        people.change(connection, person.id, password_hash="unused")
    hers = copy(farm)
    hers.person, hers.caller = person, person.as_caller()
    return hers
