"""The columns that hold encrypted secrets, and bringing their values under the present key."""

from collections.abc import Iterator, Sequence
from contextlib import suppress

from sqlalchemy import Column, Connection, Text, select

from herdline.domain.errors import UnavailableError
from herdline.history import dialect, schema
from herdline.history.database import History
from herdline.runtime import encryption
from herdline.runtime.settings import Settings

MISSING_KEY_FIX = (
    "run `herdline reencrypt --key-file FILE` with the old installation's key,"
    " or delete the webhooks and channels that fail and make them again"
)


def encrypted(name: str) -> Column[str]:
    """A column whose writers call `encryption.encrypt`. A change of key finds it by this mark."""
    return Column(name, Text, nullable=False, info={"encrypted": True})


def encrypt_plain(history: History, settings: Settings) -> None:
    """Encrypt what an earlier release stored as it was."""
    plain = [(column, value) for column, value in _stored(history) if not value.startswith(encryption.PREFIX)]
    if plain and encryption.can_encrypt(settings):
        _rewrite(history, settings, plain)


def reencrypt(history: History, settings: Settings, more_keys: Sequence[str] = ()) -> int:
    """Encrypt with the first key every secret that some key can read; give how many those were."""
    return _rewrite(history, settings, _stored(history), more_keys)


def count_unreadable(history: History, settings: Settings) -> int:
    stored = _stored(history)
    return len(stored) - len(list(_decrypted(settings, stored, ())))


def _stored(history: History) -> list[tuple[Column[str], str]]:
    columns = [c for table in schema.all_tables().values() for c in table.c if c.info.get("encrypted")]
    with history.connect() as connection:
        return [(column, value) for column in columns for value in connection.scalars(select(column))]


def _decrypted(
    settings: Settings, stored: Sequence[tuple[Column[str], str]], more_keys: Sequence[str]
) -> Iterator[tuple[Column[str], str, str]]:
    for column, value in stored:
        with suppress(UnavailableError):
            yield column, value, encryption.decrypt(settings, value, more_keys)


def _rewrite(
    history: History,
    settings: Settings,
    stored: Sequence[tuple[Column[str], str]],
    more_keys: Sequence[str] = (),
) -> int:
    readable = list(_decrypted(settings, stored, more_keys))
    with history.connect(write=True) as connection:
        _on_sqlite(connection, "PRAGMA secure_delete=ON")
        for column, value, text in readable:
            renewed = encryption.encrypt(settings, text)
            connection.execute(column.table.update().where(column == value).values({column: renewed}))
    with history.connect() as connection:
        _on_sqlite(connection, "PRAGMA wal_checkpoint(TRUNCATE)")
    return len(readable)


def _on_sqlite(connection: Connection, statement: str) -> None:
    """Left to itself, SQLite keeps a replaced value in the free space of its files."""
    if dialect.is_sqlite(connection):
        connection.exec_driver_sql(statement).close()
