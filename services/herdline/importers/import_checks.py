"""Signs that a file, though every cell can be read, does not mean what it seems to."""

from collections.abc import Iterator

import numpy as np
import polars as pl

from herdline.domain import kinds
from herdline.domain.errors import InvalidError
from herdline.domain.event_keys import DETAIL, with_detail
from herdline.domain.kinds import Kind
from herdline.domain.time import HOUR_US, SECOND_US
from herdline.importers.headings import Claim
from herdline.importers.layout import Layout
from herdline.importers.periods import spacing_us

_CLASHING_SHARE_MAX = 0.2
_ROWS_TO_JUDGE = 100
_CELLS_PER_ML_MIN = 2000


def check_units(layout: Layout, rows: pl.DataFrame, hides_percent_signs: bool) -> None:
    for name, column in layout.columns.items():
        claim, unit = column.meaning.claim, column.meaning.unit
        guessed = (
            not (claim is Claim.MAPPED and unit)
            if hides_percent_signs
            else claim < Claim.OWN_NAME and not unit
        )
        if "_pct" in name and guessed and 0 < (rows.select(pl.max(name)).item() or 0) <= 1:
            raise InvalidError(
                f'"{column.heading}" never passes 1, as if it held fractions: add'
                f' --map "{column.heading}={name}:fraction" or --map "{column.heading}={name}:%"'
            )
        if (
            name.endswith("_per_ml")
            and not unit
            and 0 < (rows.select(pl.median(name)).item() or 0) < _CELLS_PER_ML_MIN
        ):
            raise InvalidError(
                f'"{column.heading}" is so low that it seems to be in thousands: add'
                f' --map "{column.heading}={name}:1000/ml" or --map "{column.heading}={name}:cells/ml"'
            )
    if layout.kind is kinds.ACCELERATION and layout.columns["x_g"].meaning.unit is None:
        length = pl.sum_horizontal(pl.col(layout.kind.number_names) ** 2).sqrt()
        if len(rows) >= _ROWS_TO_JUDGE and 9 < (usual := rows.select(length.median()).item()) < 11:
            raise InvalidError(
                f"acceleration is usually {usual:.1f}, as if in m/s², where gravity is 1 g: give each axis its"
                f' unit, as in --map "{layout.columns["x_g"].heading}=x_g:m/s2"'
            )


def check_daily_units(layout: Layout, rows: pl.DataFrame, period_s: int | None) -> None:
    """An amount per day is what a row holds only where the row covers a day. Elsewhere it is a running rate."""
    periods_s = rows["period_s"] if period_s is None and "period_s" in rows else pl.Series([period_s or 0])
    for column in layout.columns.values():
        is_daily = column.meaning.unit and column.meaning.unit.is_daily
        if is_daily and len(rows) and (periods_s < 23 * HOUR_US // SECOND_US).any():
            raise InvalidError(
                f'"{column.heading}" is an amount per day, but the rows do not seem to be days: add --period 1d if'
                f' they are, or leave it out with --map "{column.heading}="'
            )


def check_rate(rows: pl.DataFrame) -> None:
    """Slower samples would get no behavior, and much faster ones would count as the same instant."""
    gaps_us = spacing_us(kinds.ACCELERATION, rows)
    if len(gaps_us) >= _ROWS_TO_JUDGE and not 9 <= (rate_hz := SECOND_US / np.median(gaps_us)) <= 112:
        raise InvalidError(f"the samples come at {rate_hz:.3g} Hz: resample them to between 10 and 100 Hz")


def spellings(kind: Kind, rows: pl.DataFrame) -> Iterator[str]:
    """Names are kept as they are written, so a slip of the shift key makes another animal or label."""
    for name in (*kind.id_columns, *({"barn", "behavior", "event"} & set(kind.texts))):
        seen: dict[str, str] = {}
        for text in rows[name].str.strip_chars().drop_nulls().unique().sort() if name in rows else ():
            if (other := seen.setdefault(text.casefold().rstrip("."), text)) != text:
                how = "letter case" if other.casefold() == text.casefold() else "a period at the end"
                yield f'kept {name} "{other}" and "{text}" apart, though they differ only in {how}'
                break


def _keyed(kind: Kind, rows: pl.DataFrame) -> tuple[pl.DataFrame, list[str]]:
    rows = with_detail(rows) if kind is kinds.EVENTS else rows
    return rows, [
        name
        for name in (*kind.id_columns, "time_us", "period_s", "event", "variable", DETAIL)
        if name in rows
    ]


def check_left_out(layout: Layout, rows: pl.DataFrame, cells: pl.DataFrame, period_s: int | None) -> None:
    """Two troughs' totals, or two drugs, would be stored as one if the column that tells them apart is left out."""
    kind = layout.kind
    if not layout.unknown or not (kind.stations or kind is kinds.EVENTS):
        return
    rows, key = _keyed(kind, rows.filter(pl.col("reason").is_null()))
    if kind.stations:
        rows = rows.filter(
            (pl.col("period_s") if period_s is None and "period_s" in rows else pl.lit(period_s)) > 0
        )
    rows = rows.filter(rows.select(key).is_duplicated()).join(cells.select("row", *layout.unknown), "row")
    for place, heading in layout.unknown.items():
        if len(differing := rows.filter(pl.col(place).n_unique().over(key) > 1)):
            column, what = (
                ("device", "trough, feeder or meter") if kind.stations else ("state", "event's detail")
            )
            raise InvalidError(
                f"row {differing['row'].min()!s} and a later one would be stored as one, though they differ in"
                f' "{heading}": add --map "{heading}={column}" if it is the {what}, or else --map "{heading}="'
            )


def clashes(kind: Kind, rows: pl.DataFrame) -> pl.Series:
    """The rows whose value a later row with the same key replaces by another."""
    rows, key = _keyed(kind, rows)
    values = [name for name in kind.value_columns if name in rows and name not in key]
    if "time_us" in rows and kind is not kinds.ANIMALS:
        rows = rows.drop_nulls("time_us")
    rows = rows.filter(rows.select(key).hash_rows().is_duplicated())
    replaced = (pl.col(name) != pl.col(name).drop_nulls().last().over(key) for name in values)
    return rows.filter(pl.any_horizontal(pl.lit(False), *replaced))["row"]


def check_clashes(layout: Layout, rows: pl.DataFrame, guessed_daily: bool) -> None:
    """A correction may repeat a key. Where many rows do, what told them apart has been lost."""
    kind, clashing = layout.kind, clashes(layout.kind, rows)
    if not len(clashing):
        return
    more = f" and {len(clashing) - 1:,} more" * (len(clashing) > 1)
    start = f"row {clashing[0]}{more} would be replaced by later rows of the same"
    if guessed_daily and kind.stations:
        raise InvalidError(
            f"{start} animal and day: give each its time of day, or add --period 1d to keep each day's last row"
        )
    if len(clashing) < max(_CLASHING_SHARE_MAX * len(rows), 2):
        return
    if layout.unknown:
        heading = next(iter(layout.unknown.values()))
        raise InvalidError(
            f'{start} source and time: if "{heading}" tells them apart, add --map "{heading}=COLUMN" with'
            f' {", ".join(kind.id_columns)} or time; if not, add --map "{heading}="'
        )
    if kind is kinds.ACCELERATION:
        raise InvalidError(
            f"{start} source and time: each sample needs its own time, and a spreadsheet drops fractions of a"
            " second, so import the logger's own file"
        )
