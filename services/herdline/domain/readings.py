"""A batch of readings in memory, as it travels from a file or a message to history."""

from collections.abc import Sequence
from dataclasses import dataclass, field

import numpy as np
import polars as pl
from numpy.typing import NDArray

from herdline.domain.ids import CONTROL, TEXT_CHARS_MAX
from herdline.domain.kinds import Kind
from herdline.domain.time import FOREVER_US, Ints


@dataclass(frozen=True)
class Reject:
    """A reading that was refused. `row` is its place in its file, or among its kind in its message."""

    kind: str
    row: int
    reason: str
    partial: bool = False
    """Only the values that the reason names were refused. The rest of the reading counts as accepted."""
    animal: str = ""
    barn: str = ""
    device: str = ""
    time_us: int | None = None
    """Whose reading it was, and of when, as far as that could be read."""


@dataclass(frozen=True)
class Signal:
    """Acceleration samples. `wearer[sample]` points into `wearers`, which are (animal, device) names."""

    wearers: Sequence[tuple[str, str]]
    wearer: Ints
    time_us: Ints
    milli_g: NDArray[np.int16]
    """[sample, axis]"""


@dataclass
class Readings:
    """Checked readings. Each table has the columns of `schema`; acceleration is in `signals`."""

    tables: dict[Kind, pl.DataFrame] = field(default_factory=dict)
    signals: list[Signal] = field(default_factory=list)
    rejects: list[Reject] = field(default_factory=list)
    accepted: int = 0

    def add_table(self, kind: Kind, table: pl.DataFrame) -> None:
        if len(table):
            self.tables[kind] = pl.concat([self.tables[kind], table]) if kind in self.tables else table


def rejects_of(
    kind: Kind, rows: pl.DataFrame, reason: pl.Expr, partial: pl.Expr | None = None
) -> list[Reject]:
    """A reject for each of these rows of a table of readings."""
    names = (
        pl.col(name).str.replace_all(CONTROL, " ").str.head(TEXT_CHARS_MAX).fill_null("")
        if name in rows
        else pl.lit("").alias(name)
        for name in ("animal", "barn", "device")
    )
    time_us = pl.when(pl.col("time_us").is_between(0, FOREVER_US)).then("time_us")
    found = rows.select(
        "row",
        reason.alias("reason"),
        (pl.lit(False) if partial is None else partial).alias("partial"),
        *names,
        time_us,
    )
    return [Reject(kind.name, *reject) for reject in found.iter_rows()]


def schema(kind: Kind) -> dict[str, type[pl.DataType]]:
    """The columns of a table of readings. A null is a missing value."""
    return {
        "row": pl.Int64,
        **dict.fromkeys(kind.id_columns, pl.String),
        "time_us": pl.Int64,
        **({"period_s": pl.Int64} if kind.has_period else {}),
        **dict.fromkeys(kind.number_names, pl.Float64),
        **dict.fromkeys(kind.texts, pl.String),
        **{f"{name}_us": pl.Int64 for name in kind.times},
    }


def to_milli_g(g: NDArray[np.floating]) -> NDArray[np.int16]:
    return np.rint(g * 1000).astype(np.int16)
