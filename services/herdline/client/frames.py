"""Data frames to and from what the service takes and gives."""

import io
from collections.abc import Iterable, Mapping
from datetime import date
from typing import Any

import polars as pl
from google.protobuf.timestamp_pb2 import Timestamp

from herdline.cli.terminal import parse_time
from herdline.domain.errors import InvalidError
from herdline.v1.models_pb2 import MetricTable
from herdline.wire.times import stamp

Time = str | date | None
"""ISO text, a date or a datetime. With no offset, it is on the farm's clock."""
_TIME = pl.Datetime("us", "UTC")


def to_parquet(frame: Any) -> bytes:
    """A pandas or Polars frame as a file to import. A pandas index counts as columns if it has names or times."""
    if isinstance(frame, pl.LazyFrame):
        frame = frame.collect()
    elif type(frame).__name__ == "DataFrame" and hasattr(frame, "reset_index"):
        frame = _from_pandas(frame)
    if not isinstance(frame, pl.DataFrame):
        raise InvalidError(f"send takes a pandas or Polars data frame, not a {type(frame).__name__}")
    if objects := [name for name, dtype in frame.schema.items() if dtype == pl.Object]:
        raise InvalidError(f"column {objects[0]!r} holds Python objects; make it text, numbers or times")
    # Both mean that there was no reading.
    frame.fill_nan(None).write_parquet(buffer := io.BytesIO())
    return buffer.getvalue()


def _from_pandas(frame: Any) -> pl.DataFrame:
    import pandas as pd

    if isinstance(frame.index, pd.DatetimeIndex | pd.PeriodIndex) and frame.index.name is None:
        frame = frame.rename_axis("time")
    named = [name for name in frame.index.names if name is not None and name not in frame.columns]
    frame = frame.reset_index(named) if named else frame
    if len(twice := frame.columns[frame.columns.duplicated()]):
        raise InvalidError(f"the frame has two columns called {twice[0]!r}")
    return pl.DataFrame({str(name): _column(column) for name, column in frame.items()})


def _column(column: Any) -> Any:
    """A pandas series as a Polars one."""
    import pandas as pd

    if isinstance(column.dtype, pd.PeriodDtype):
        column = column.dt.start_time
    elif column.dtype == object and pd.api.types.infer_dtype(column) == "datetime":
        # Times of several zones, or with and without one. Arrow would take those without for UTC.
        column = column.astype("string")
    try:
        return pl.from_pandas(column)
    except (TypeError, ValueError, NotImplementedError):
        # Values of several types. As text, each is read by itself and a bad one costs only its row.
        return pl.from_pandas(column.astype("string"))


def to_stamp(time: Time, timezone: str) -> Timestamp | None:
    if time is None:
        return None
    return stamp(parse_time(time.isoformat() if isinstance(time, date) else str(time), timezone))


def of_messages(messages: Iterable[Any], columns: Mapping[str, type], timezone: str) -> pl.DataFrame:
    """A row for each message. A `Timestamp` column is on the farm's clock, and an unset field is null."""

    def cell(message: Any, name: str) -> Any:
        if columns[name] is Timestamp:
            return getattr(message, name).ToMicroseconds() if message.HasField(name) else None
        return value if (value := getattr(message, name)) != "" else None

    rows = [[cell(message, name) for name in columns] for message in messages]
    schema = {name: int if kind is Timestamp else kind for name, kind in columns.items()}
    times = pl.col(name for name, kind in columns.items() if kind is Timestamp)
    return pl.DataFrame(rows, schema, orient="row").with_columns(
        times.cast(_TIME).dt.convert_time_zone(timezone)
    )


def of_metrics(table: MetricTable) -> pl.DataFrame:
    texts = {name for row in table.rows for name in row.texts}
    rows = [[row.texts.get(name, row.numbers.get(name)) for name in table.columns] for row in table.rows]
    return pl.DataFrame(rows, {name: str if name in texts else float for name in table.columns}, orient="row")
