"""The ICAR locations that stand for each farm."""

from collections.abc import Collection

from sqlalchemy import Connection, Text, select

from herdline.history.farm_history import Tx
from herdline.history.schema import farm_table, farms, key

Location = tuple[str, str]
"""A scheme, and an id in it."""

table = farm_table("icar_locations", key("scheme", Text), key("id", Text))


def of_farm(tx: Tx) -> list[Location]:
    return sorted(tx.tuples(tx.select(table, "scheme", "id")))


def replace(tx: Tx, locations: Collection[Location]) -> None:
    tx.run(tx.delete(table))
    for scheme, text in locations:
        tx.insert(table, scheme=scheme, id=text)


def farms_at(connection: Connection, tenant: str, location: Location) -> list[str]:
    """The names of the tenant's farms that have this location."""
    query = select(farms.c.name).join(table, table.c.farm_id == farms.c.id).where(farms.c.tenant == tenant)
    return list(connection.scalars(query.where(table.c.scheme == location[0], table.c.id == location[1])))
