"""Links that work once: an invitation, a new password, or an empty installation's first account."""

from sqlalchemy import BigInteger, Connection, Table, Text, select

from herdline.domain.errors import NotFoundError
from herdline.history.access.secret_tokens import digest, new_token
from herdline.history.schema import key, metadata, required

table = Table(
    "login_links",
    metadata,
    key("token_sha256", Text),
    required("tenant", Text),
    required("person_id", Text),
    required("expires_us", BigInteger),
    info={"backed_up": False},
)
"""A first link has no `person_id`. A restored backup must not bring a used link back to life."""

NOT_VALID = "this link has been used or has expired; ask for a new one"


def create(connection: Connection, tenant: str, person_id: str, now_us: int, lifetime_us: int) -> str:
    token = new_token()
    row = {"tenant": tenant, "person_id": person_id, "expires_us": now_us + lifetime_us}
    connection.execute(table.delete().where(table.c.expires_us <= now_us))
    connection.execute(table.insert(), {"token_sha256": digest(token), **row})
    return token


def find(connection: Connection, token: str, now_us: int) -> tuple[str, str]:
    """The link's tenant and person."""
    query = select(table).where(table.c.token_sha256 == digest(token), table.c.expires_us > now_us)
    if not (row := connection.execute(query).first()):
        raise NotFoundError(NOT_VALID)
    return row.tenant, row.person_id


def use(connection: Connection, token: str) -> None:
    """Of two requests at once with the same link, one is refused here."""
    if not connection.execute(table.delete().where(table.c.token_sha256 == digest(token))).rowcount:
        raise NotFoundError(NOT_VALID)


def cancel(connection: Connection, tenant: str, person_id: str) -> None:
    connection.execute(table.delete().where(table.c.tenant == tenant, table.c.person_id == person_id))
