"""CSV and Parquet files in Herdline's own columns, a part at a time."""

from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

import polars as pl

from herdline.domain import kinds
from herdline.domain.errors import InvalidError
from herdline.domain.kinds import Kind
from herdline.domain.readings import Readings
from herdline.domain.time import DAY_US, HOUR_US, SECOND_US
from herdline.domain.validation import admit
from herdline.importers.table_files import FORMULA_START

_ROWS_PER_PART = 250_000
_OFFSET = r"\d\d:?\d\d(:?\d\d([.,]\d+)?)? ?(Z|UTC|[+-]\d\d(:?\d\d)?)$"


@dataclass(frozen=True)
class Part:
    kind: Kind
    readings: Readings
    done: float
    """The share of the file read so far."""


def read(path: Path, timezone: str, now_us: int) -> Iterator[Part]:
    """Checked readings. A reject's row is its line in a CSV file, or its row from 1 in Parquet."""
    try:
        if path.suffix.lower() == ".parquet":
            table = pl.scan_parquet(path, glob=False, row_index_name="row", row_index_offset=1)
        else:
            table = pl.scan_csv(
                path, glob=False, infer_schema=False, row_index_name="row", row_index_offset=2
            )
        kind, columns = kind_of(set(table.collect_schema()) - {"row"}), table.collect_schema()
        period_s = (
            _regular_period_s(table, kind, timezone) if kind.has_period and "period_s" not in columns else 0
        )
        total, done = table.select(pl.len()).collect().item(), 0
        for part in table.collect_batches(chunk_size=_ROWS_PER_PART):
            readings, done = Readings(), done + len(part)
            typed = _typed(part, kind, timezone)
            admit(readings, kind, typed.with_columns(period_s=period_s) if period_s else typed, now_us)
            yield Part(kind, readings, done / total)
    except (pl.exceptions.PolarsError, OSError, InvalidError) as error:
        raise InvalidError(f"{path.name}: {str(error).splitlines()[0]}") from None


def kind_of(columns: set[str]) -> Kind:
    """The one kind whose values these columns hold."""

    def fits(kind: Kind) -> bool:
        values = {name.removesuffix("_us") for name in kind.required or kind.number_names} - {"duration_s"}
        if kind is kinds.ANIMALS:
            return "animal" in columns and columns <= {"animal", "time", *kind.texts, *kind.times}
        if kind is kinds.WEATHER:
            return bool(columns & values) and "barn" not in columns
        has_values = values <= columns if kind.required else bool(columns & values)
        return has_values and bool(columns & set(kind.id_columns))

    found = [kind for kind in kinds.KINDS.values() if fits(kind)]
    if len(found) != 1:
        which = (
            f"could be {' or '.join(kind.name for kind in found)}" if found else "match no kind of reading"
        )
        raise InvalidError(f"the columns ({', '.join(sorted(columns))}) {which}; see docs/readings.md")
    if "time" not in columns and found[0] is not kinds.ANIMALS:
        raise InvalidError(f"a file of {found[0].name} needs a `time` column")
    return found[0]


def _typed(table: pl.DataFrame, kind: Kind, timezone: str) -> pl.DataFrame:
    wanted = {name: name for name in (*kind.id_columns, *kind.texts, *kind.number_names, "period_s")}
    wanted |= {name: f"{name}_us" for name in ("time", *kind.times)}
    columns, reasons = [pl.col("row")], [pl.lit(None, pl.String)]
    for name, dtype in table.schema.items():
        if name in (*kind.id_columns, *kind.texts):
            text = pl.col(name).cast(pl.Int64) if dtype.is_float() else pl.col(name)
            columns.append(text.cast(pl.String).str.replace(f"^'('*{FORMULA_START})", "$1"))
        elif name in wanted:
            given = pl.col(name).str.strip_chars().replace("", None) if dtype == pl.String else pl.col(name)
            is_time = wanted[name] != name
            value = _time_us(given, dtype, timezone) if is_time else given.cast(pl.Float64, strict=False)
            columns.append(value.alias(wanted[name]))
            what = "one clear time; write it as 2026-03-31T14:00:00+02:00" if is_time else "a number"
            unread = given.is_not_null() & value.is_null()
            reasons.append(
                pl.when(unread).then(pl.format(f'{name} "{{}}" is not {what}', given.cast(pl.String)))
            )
    return table.select(*columns, reason=pl.coalesce(reasons))


def _time_us(given: pl.Expr, dtype: pl.DataType, timezone: str) -> pl.Expr:
    def local(naive: pl.Expr) -> pl.Expr:
        return naive.dt.replace_time_zone(timezone, ambiguous="null", non_existent="null").dt.epoch("us")

    if isinstance(dtype, pl.Datetime) and dtype.time_zone:
        return given.dt.epoch("us")
    if dtype.is_temporal():
        return local(given.cast(pl.Datetime("us")))
    text = given.cast(pl.String).str.replace(r"^(\d{4}-\d\d-\d\d) ", "${1}T")
    naive = (text.str.to_datetime(form, time_unit="us", strict=False) for form in ("%FT%T%.f", "%FT%R", "%F"))
    aware = text.str.replace(r" ?(Z|UTC)$", "+00:00").str.to_datetime(
        "%FT%T%.f%#z", time_unit="us", strict=False
    )
    return pl.when(text.str.contains(_OFFSET)).then(aware.dt.epoch("us")).otherwise(local(pl.coalesce(naive)))


def _regular_period_s(table: pl.LazyFrame, kind: Kind, timezone: str) -> int:
    """The spacing that most of a source's rows keep, if it divides a day; else 0, for single visits."""
    head = _typed(table.head(_ROWS_PER_PART).collect(), kind, timezone).drop_nulls("time_us").sort("time_us")
    by = [pl.col(name) for name in kind.id_columns if name in head] or [pl.lit(0)]
    gaps_us = head.select(pl.col("time_us").diff().over(by)).to_series().drop_nulls()
    gaps_us = gaps_us.filter(gaps_us > 0).replace([DAY_US - HOUR_US, DAY_US + HOUR_US], DAY_US)
    if not len(gaps_us):
        return 0
    usual_us = gaps_us.mode().sort()[0]
    regular = DAY_US % usual_us == 0 and (gaps_us == usual_us).sum() >= len(gaps_us) / 2
    return usual_us // SECOND_US if regular and (gaps_us % usual_us == 0).sum() >= 0.9 * len(gaps_us) else 0
