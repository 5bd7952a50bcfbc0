"""All of history as one file: a zip of Parquet, taken at one instant, which either database can restore."""

import io
import json
import zipfile
from pathlib import Path
from typing import Any

import pyarrow as pa
import pyarrow.parquet as pq
from sqlalchemy import JSON, Column, Connection, MetaData, Table, func, inspect, select

from herdline.domain.errors import ConflictError, InvalidError, NotFoundError
from herdline.domain.progress import Progress, silent
from herdline.features.views import VIEWS
from herdline.history import dialect, marks, migrate, schema
from herdline.history.database import History
from herdline.history.operations.deletion import deleted_farms
from herdline.history.operations.running_time import running_hours
from herdline.history.readings import kept_recordings
from herdline.runtime.whole_file import whole_file

_MANIFEST = "herdline-backup.json"
_ROWS_PER_PART = {
    "track_log": 16,
    "journal": 16,
    "models": 16,
    "default_models": 16,
    "evaluations": 1,
    "acceleration_segments": 100,
}
"""For tables with large rows. A segment of acceleration at 100 Hz takes up to a third of a megabyte."""
_TYPES = {int: pa.int64(), float: pa.float64(), str: pa.string(), bytes: pa.large_binary(), bool: pa.bool_()}


def write(history: History, path: Path, progress: Progress = silent, data_dir: Path | None = None) -> int:
    """History as it stands, migrated or not. Writers are not held up.

    Only its owner can read the file. It names `data_dir`, where a restore on this machine can find the key to
    its secrets, and never holds that key.
    """
    if path.exists():
        raise ConflictError(f"{path} exists already; choose another name")
    with whole_file(path, 0o600) as file, history.connect() as connection:
        if not migrate.stored_revision(connection):
            raise NotFoundError("there is no history here; check HERDLINE_DATA_DIR or HERDLINE_DATABASE_URL")
        migrate.is_current(connection)  # It refuses a later release's, whose tables this one does not know.
        snapshot = (
            "BEGIN" if dialect.is_sqlite(connection) else "BEGIN ISOLATION LEVEL REPEATABLE READ READ ONLY"
        )
        connection.exec_driver_sql(snapshot)
        try:
            with zipfile.ZipFile(file, "w") as archive:
                names, rows = [n for n in _tables() if inspect(connection).has_table(n)], {}
                for done, name in enumerate(names):
                    progress("Backing up", done, len(names))
                    rows[name] = _write_table(connection, _as_stored(connection, name), archive)
                manifest = {"format": migrate.stored_revision(connection), "rows": rows}
                manifest["data_dir"] = str(data_dir or "")
                archive.writestr(_MANIFEST, json.dumps(manifest))
        finally:
            connection.connection.rollback()
    return sum(rows.values())


def _write_table(connection: Connection, table: Table, archive: zipfile.ZipFile) -> int:
    query = select(table)
    if "farm_id" in table.c:
        query = query.where(table.c.farm_id.in_(select(schema.farms.c.id)))
    blobs = any(column.type.python_type is bytes for column in table.c if not isinstance(column.type, JSON))
    part_rows = _ROWS_PER_PART.get(table.name, 1000 if blobs else 50_000)
    count = 0
    for part in connection.execute(query.execution_options(yield_per=part_rows)).partitions():
        columns = {
            column.name: pa.array(map(json.dumps, values), pa.string())
            if isinstance(column.type, JSON)
            else pa.array(values, _TYPES[column.type.python_type])
            for column, values in zip(table.c, zip(*part, strict=True), strict=True)
        }
        pq.write_table(pa.table(columns), buffer := io.BytesIO(), compression="zstd")
        archive.writestr(f"{table.name}/{count:012}.parquet", buffer.getvalue())
        count += len(part)
    return count


def restore(history: History, path: Path, progress: Progress = silent) -> int:
    """Into a history with no farm or key, in one transaction: a damaged file leaves it empty.

    An earlier release's rows go into that release's tables, and then through the migrations since.
    """
    with history.connect(write=True) as connection:
        if any(connection.execute(select(t).limit(1)).first() for t in (*_tables().values(), deleted_farms)):
            raise ConflictError("history is not empty; restore into a new data folder or database")
        count = load(connection, path, progress)
        migrate.upgrade(connection)
        # Retention counts its days from here, and leaves these recordings alone.
        connection.execute(running_hours.delete())
        kept_recordings.note_restored(connection)
        # The online features are in no backup. If the rebuilding that follows is killed, a server finishes it.
        marks.reopen_every_farm(connection, list(VIEWS), history.clock())
    return count


def data_dir_of(path: Path) -> Path | None:
    """The data folder of the installation that wrote a backup, if the backup names it."""
    with zipfile.ZipFile(path) as archive:
        named = json.loads(archive.read(_MANIFEST)).get("data_dir")
    return Path(named) if named else None


def load(connection: Connection, path: Path, progress: Progress = silent) -> int:
    """Make an empty history what the backup was taken from, at the backup's own revision."""
    count = 0
    try:
        with zipfile.ZipFile(path) as archive:
            manifest = json.loads(archive.read(_MANIFEST))
            if (revision := manifest["format"]) not in migrate.revisions():
                raise InvalidError(
                    f"{path} has format {revision}, from a later Herdline than this one; upgrade Herdline"
                )
            if revision != migrate.stored_revision(connection):
                migrate.start_over_at(connection, revision)
            tables = {name: _as_stored(connection, name) for name, rows in manifest["rows"].items() if rows}
            parts = [name for name in archive.namelist() if name != _MANIFEST]
            for done, name in enumerate(parts):
                progress("Restoring", done, len(parts))
                rows = pq.read_table(io.BytesIO(archive.read(name)))
                _insert(connection, tables[name.partition("/")[0]], rows)
                count += len(rows)
            if count != sum(manifest["rows"].values()):
                raise zipfile.BadZipFile("rows are missing")
    except (zipfile.BadZipFile, KeyError) as error:
        raise InvalidError(f"{path} is damaged, or is not a Herdline backup: {error}") from None
    if not dialect.is_sqlite(connection):
        last = select(func.max(schema.farms.c.id)).scalar_subquery()
        connection.execute(select(func.setval(func.pg_get_serial_sequence("farms", "id"), last)))
    return count


def _as_stored(connection: Connection, name: str) -> Table:
    """The table as the database has it. SQLAlchemy's full reflection cannot read indexes over a binary cursor."""
    found = inspect(connection)
    key = found.get_pk_constraint(name)["constrained_columns"]
    columns = (Column(c["name"], c["type"], primary_key=c["name"] in key) for c in found.get_columns(name))
    return Table(name, MetaData(), *columns)


def _insert(connection: Connection, table: Table, rows: pa.Table) -> None:
    columns: dict[str, Any] = {column.name: rows[column.name].to_pylist() for column in table.c}
    if documents := [column.name for column in table.c if isinstance(column.type, JSON)]:
        columns |= {name: map(json.loads, columns[name]) for name in documents}
        listed = [dict(zip(columns, row, strict=True)) for row in zip(*columns.values(), strict=True)]
        connection.execute(table.insert(), listed)
    else:
        dialect.upsert(connection, table, columns, {}, keep=False)


def _tables() -> dict[str, Table]:
    """A deleted farm's rows are left out, so nothing remains to sweep. Running hours are this machine's own."""
    left_out = (deleted_farms, running_hours)
    kept = (table for table in schema.all_tables().values() if table.info.get("backed_up", True))
    return {table.name: table for table in kept if table not in left_out}
