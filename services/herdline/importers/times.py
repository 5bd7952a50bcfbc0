"""Times as people and programs write them, to what the clock showed and any offset from UTC."""

from collections.abc import Callable, Iterator
from datetime import timedelta

import polars as pl

from herdline.domain.time import DAY_US, HOUR_US, MINUTE_US, SECOND_US
from herdline.importers.dates import read_date
from herdline.importers.zones import OFFSET_MAX

_CLOCK = (
    r"(?P<hour>[0-9]{1,2})[:.h](?P<minute>[0-5][0-9])(?:[:.](?P<second>[0-5][0-9](?:[.,][0-9]+)?))?"
    r"\s?(?:(?P<half>[ap])\.?m\.?)?\s?"
    r"(?P<zone>z|utc|gmt|(?:utc|gmt)?(?P<sign>[+-])(?P<hours>[01]?[0-9])(?::?(?P<minutes>[0-5][0-9]))?)?"
)
TIME_OF_DAY = rf"(?i)^{_CLOCK}$"
_SPELLED = rf"^(?P<date>.*?)(?:[t\s,_]+{_CLOCK})?$"
_COMPACT = r"^((?:19|20)\d\d)(\d\d)(\d\d)(?:[t_ ]?(\d\d):?(\d\d):?(\d\d)?([.z+-].*)?)?$"
_ISO_FORMS = ("%FT%T%.f", "%F %T%.f", "%FT%T%.f%#z", "%F %T%.f%#z", "%F", "%FT%R", "%F %R")
_TRUE_OFFSET = r"(?i)(z|utc|[+-]((0[0-9]|1[0-3])(:?[0-5][0-9])?|14(:?00)?))$"
_SERIAL_1970 = 25_569
"""Spreadsheets count days from the end of 1899."""


def read_times(cells: pl.Series, order: Callable[[], str]) -> pl.DataFrame:
    """`wall_us` and `offset_us`, the latter null for a local time and both for an unreadable one."""
    if cells.dtype in (pl.Datetime, pl.Date):
        return _typed(cells)
    text = cells.cast(pl.String).str.strip_chars()
    sample = text.drop_nulls().head(1)
    form = next((form for form in _ISO_FORMS if _iso(sample, form).is_not_null().any()), None)
    quick = _typed(
        _iso(text, form) if form else pl.Series([None], dtype=pl.Date).new_from_index(0, len(text))
    )
    rest = quick["wall_us"].is_null() & text.is_not_null()
    if not rest.any():
        return quick
    distinct = text.filter(rest).unique().alias("text")
    spelled = _spelled(distinct, order).with_columns(distinct)
    slow = text.to_frame("text").join(spelled, on="text", how="left", maintain_order="left")
    return pl.DataFrame(slow[name].zip_with(rest, quick[name]) for name in quick.columns)


def read_dates(cells: pl.Series, order: Callable[[], str]) -> pl.Series:
    """As 2026-03-31: the date that is written, whatever the time of day and the offset beside it."""
    wall_us = _spelled(cells.cast(pl.String).str.strip_chars(), order)["wall_us"]
    return wall_us.cast(pl.Datetime("us")).dt.to_string("%F")


def date_texts(rows: pl.Series, cells: pl.Series) -> Iterator[tuple[int, str]]:
    """The date as written in each of the times, once, with its first row."""
    if cells.dtype == pl.String:
        date = cells.str.strip_chars().str.to_lowercase().str.extract(_SPELLED, 1)
        found = pl.DataFrame({"row": rows, "date": date}).drop_nulls()
        yield from found.unique("date", keep="first", maintain_order=True).iter_rows()


def with_date(date: pl.Expr, clock: pl.Expr) -> pl.Expr:
    """Where `clock` holds only a time of day, that time on the date."""
    clock = clock.cast(pl.String).str.strip_chars()
    day = date.cast(pl.String).str.replace(r"[T ]0?0:00(:00(\.0+)?)?\s*$", "")
    # Alone, 43000 for half past four would pass for a spreadsheet's day number.
    return (
        pl.when(clock.str.contains(rf"(?i)^({_CLOCK}|\d{{1,6}})$")).then(day + " " + clock).otherwise(clock)
    )


def _iso(text: pl.Series, form: str) -> pl.Series:
    # The parser would take 04-03-26 for a day in the year 4.
    times = text.str.to_datetime(form, time_unit="us", strict=False, cache=False)
    is_wrong = times.dt.epoch("us") < -40_000 * DAY_US
    if form.endswith("z"):
        is_wrong |= ~text.str.contains(_TRUE_OFFSET)
    return times.set(is_wrong, None)


def _typed(times: pl.Series) -> pl.DataFrame:
    aware = isinstance(times.dtype, pl.Datetime) and times.dtype.time_zone
    return (
        times.dt.epoch("us")
        .to_frame("wall_us")
        .with_columns(offset_us=pl.lit(0 if aware else None, pl.Int64))
    )


def _spelled(text: pl.Series, order: Callable[[], str]) -> pl.DataFrame:
    text = text.str.to_lowercase()
    if (compact := text.str.contains(_COMPACT) & ~text.str.contains(r"^\d{13}$")).any():
        spaced = text.str.replace(_COMPACT, "$1-$2-$3 $4:$5:$6$7").str.replace(r" ::$|:($|[z+-])", "$1")
        text = spaced.zip_with(compact, text)
    fields = text.str.extract_groups(_SPELLED).struct.unnest()
    count = text.str.replace(",", ".", literal=True).cast(pl.Float64, strict=False)
    written = fields["date"].filter(count.is_null()).drop_nulls().unique()
    dates = pl.Series([read_date(date, order) for date in written], dtype=pl.Date).dt.epoch("us")
    day_us = fields["date"].replace_strict(written, dates, default=None, return_dtype=pl.Int64)

    def number(name: str) -> pl.Expr:
        return pl.col(name).cast(pl.Int64).fill_null(0)

    half, hour = pl.col("half"), number("hour")
    hour = pl.when(half.is_null()).then(hour).when(hour <= 12).then(hour % 12 + 12 * (half == "p"))
    second = pl.col("second").str.replace(",", ".", literal=True).cast(pl.Float64).fill_null(0)
    clock_us = hour * HOUR_US + number("minute") * MINUTE_US + (second * SECOND_US).round().cast(pl.Int64)
    offset_us = (number("hours") * HOUR_US + number("minutes") * MINUTE_US) * (
        1 - 2 * pl.col("sign").eq_missing("-").cast(pl.Int64)
    )
    is_possible = (clock_us <= DAY_US) & (offset_us.abs() <= OFFSET_MAX // timedelta(microseconds=1))
    epoch_us = _epoch_us(pl.col("count"))
    return fields.with_columns(count=count, day_us=day_us, text=text).select(
        wall_us=pl.coalesce(pl.when(is_possible).then(pl.col("day_us") + clock_us), _serial_us(), epoch_us),
        offset_us=pl.when(pl.col("zone").is_not_null()).then(offset_us).when(epoch_us.is_not_null()).then(0),
    )


def _serial_us() -> pl.Expr:
    """A spreadsheet's day number, to the second where its digits cannot tell more."""
    count = pl.col("count")
    digits = pl.col("text").str.extract(r"[.,](\d+)$").str.len_bytes().fill_null(0)
    step_us = pl.when(digits <= 4).then(MINUTE_US).when(digits <= 7).then(SECOND_US).otherwise(1000)
    steps = ((count - _SERIAL_1970) * DAY_US / step_us).round().cast(pl.Int64, strict=False)
    return pl.when(count.is_between(_SERIAL_1970, 80_000)).then(steps * step_us)


def _epoch_us(count: pl.Expr) -> pl.Expr:
    """Seconds, milliseconds, microseconds or nanoseconds since 1970: only one gives a time of our era."""
    scaled = (
        pl.when((count / per_s).is_between(3e8, 5e9)).then(count * (1e6 / per_s))
        for per_s in (1, 1e3, 1e6, 1e9)
    )
    return pl.coalesce(*scaled, pl.when(count == 0).then(0)).round().cast(pl.Int64)
