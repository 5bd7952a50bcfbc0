"""Ending a person's access."""

from sqlalchemy import Connection, select

from herdline.domain.farm import Farm
from herdline.history.access import login_links, people, sessions
from herdline.history.alerts import recipients


def remove(connection: Connection, tenant: str, person_id: str, now_us: int) -> None:
    """She keeps her id if she is invited again, so nothing that let her in may remain."""
    people.change(connection, person_id, removed_us=now_us, password_hash="", oidc_subject="")
    sessions.end_all(connection, person_id)
    login_links.cancel(connection, tenant, person_id)
    recipients.forget(connection, person_id)


def withdraw_farm(connection: Connection, farm: Farm, now_us: int) -> None:
    """People name their farms, so without this they would reach a later farm of the same name."""
    query = select(people.table).where(people.table.c.tenant == farm.tenant, people.PRESENT)
    for row in connection.execute(query.order_by("id").with_for_update()).all():
        if farm.name not in row.farms:
            continue
        if left := [name for name in row.farms if name != farm.name]:
            people.change(connection, row.id, farms=left)
        else:  # An empty list would mean every farm.
            remove(connection, farm.tenant, row.id, now_us)
