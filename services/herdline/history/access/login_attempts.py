"""The rate limit on guessing. It is kept in history, so it holds across gateways and restarts."""

from dataclasses import dataclass

from sqlalchemy import BigInteger, Table, Text, select

from herdline.domain.errors import BusyError
from herdline.domain.time import SECOND_US
from herdline.history import dialect
from herdline.history.access.secret_tokens import digest
from herdline.history.database import History
from herdline.history.schema import key, metadata, required

table = Table(
    "login_attempts",
    metadata,
    key("account_sha256", Text),
    required("paid_until_us", BigInteger),
    info={"backed_up": False},
)


@dataclass(frozen=True)
class Allowance:
    """A token bucket: `burst` attempts at once, and then one every `every_s` seconds."""

    account: str
    """What is counted, such as one email's passwords. Only its hash is stored."""
    burst: int
    every_s: int


def spend(history: History, *allowances: Allowance) -> None:
    """Count an attempt against each, or refuse it. Call this first, so that parallel attempts are counted too."""
    now_us = history.clock()
    with history.connect(write=True) as connection:
        for allowance in allowances:
            account, cost_us = digest(allowance.account), allowance.every_s * SECOND_US
            own = table.c.account_sha256 == account
            new = {"account_sha256": [account]}, {"paid_until_us": now_us}
            while (
                paid_us := connection.scalar(select(table.c.paid_until_us).where(own).with_for_update())
            ) is None:
                dialect.upsert(connection, table, *new, keep=False)
            paid_us = max(paid_us, now_us) + cost_us
            if (over_us := paid_us - now_us - allowance.burst * cost_us) > 0:
                raise BusyError("too many attempts", over_us / SECOND_US)
            connection.execute(table.update().where(own).values(paid_until_us=paid_us))
        stale = select(table.c.account_sha256).where(table.c.paid_until_us < now_us)
        stale = stale.with_for_update(skip_locked=True)
        connection.execute(table.delete().where(table.c.account_sha256.in_(stale)))


def refund(history: History, *allowances: Allowance) -> None:
    """An attempt that was right does not count."""
    with history.connect(write=True) as connection:
        for allowance in allowances:
            own = table.c.account_sha256 == digest(allowance.account)
            paid_us = table.c.paid_until_us - allowance.every_s * SECOND_US
            connection.execute(table.update().where(own).values(paid_until_us=paid_us))
