"""Deleting a farm. It vanishes in one short transaction; its rows are swept up afterwards."""

from sqlalchemy import Integer, Table, select

from herdline.history.access import change_log, keys, leaving
from herdline.history.database import History
from herdline.history.farm_history import Tx
from herdline.history.schema import farms, key, marks, metadata, tables_with

ROWS_PER_DELETE = 50_000

deleted_farms = Table("deleted_farms", metadata, key("id", Integer))
"""Those with rows still to sweep. A farm's number is never used again, so no later farm can see them."""


def delete_farm(tx: Tx) -> None:
    """Once this commits, every write to the farm fails, whichever process still holds it."""
    keys.withdraw_farm(tx.connection, tx.farm, tx.now_us)
    leaving.withdraw_farm(tx.connection, tx.farm, tx.now_us)
    change_log.forget_farm(tx.connection, tx.farm)
    tx.run(tx.delete(marks))
    tx.run(farms.delete().where(farms.c.id == tx.farm.id))
    tx.run(deleted_farms.insert().values(id=tx.farm.id))


def sweep(history: History) -> None:
    """Remove the rows of deleted farms, in many transactions, so that other farms can write in between."""
    with history.connect() as connection:
        ids = connection.scalars(select(deleted_farms.c.id)).all()
    for farm_id in ids:
        for table in tables_with("farm_id"):
            while _delete_some(history, table, farm_id):
                pass
        with history.connect(write=True) as connection:
            connection.execute(deleted_farms.delete().where(deleted_farms.c.id == farm_id))


def _delete_some(history: History, table: Table, farm_id: int) -> bool:
    """Delete some of the farm's rows; say whether some may be left."""
    own = table.c.farm_id == farm_id
    by = next((column for column in table.primary_key if column.name != "farm_id"), table.c.farm_id)
    with history.connect(write=True) as connection:
        last = connection.scalar(select(by).where(own).order_by(by).offset(ROWS_PER_DELETE).limit(1))
        connection.execute(table.delete().where(own if last is None else own & (by <= last)))
    return last is not None
