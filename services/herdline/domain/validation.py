"""What makes a reading impossible. Files, Kafka messages and API calls are all judged here."""

from collections.abc import Iterator
from functools import lru_cache

import numpy as np
import polars as pl

from herdline.domain.errors import InvalidError
from herdline.domain.event_keys import with_detail
from herdline.domain.farm import Subject
from herdline.domain.ids import CONTROL, TEXT_CHARS_MAX, clean_id
from herdline.domain.kinds import (
    ACCELERATION,
    ACTIVITY,
    ANIMALS,
    COUNTED,
    EVENTS,
    LABELS,
    MINUTES,
    PERIOD_S_MAX,
    WEATHER,
    Kind,
)
from herdline.domain.readings import Readings, Reject, Signal, schema, to_milli_g
from herdline.domain.time import DAY_US, FOREVER_US, MINUTE_US, SECOND_US

EARLIEST_US = 631_152_000 * SECOND_US  # 1990
_WEATHER_EARLIEST_US = 347_068_800 * SECOND_US
"""The eve of 1981, when NASA POWER's series start. An unset GPS clock still shows an earlier day."""
CLOCK_SKEW_US = 10 * MINUTE_US
TOO_EARLY = "time is before 1990: was it sent in the wrong unit, or is the sensor's clock unset?"
TOO_LATE = "time is in the future: check the sensor's clock and the time zone"
_NO_TEXT = ["", "NA", "N/A", "n/a", "NaN", "nan", "NULL", "null"]
"""How R, pandas and databases write a missing label or trait."""

Rule = tuple[pl.Expr, pl.Expr | str]
"""When a row is bad, and why."""


def admit(readings: Readings, kind: Kind, table: pl.DataFrame, now_us: int) -> None:
    """Add a table's good rows to `readings`, and its bad ones to their rejects.

    The table has `row` and any of the kind's columns. A `reason` column marks rows that its reader
    already found unreadable.
    """
    table = _clean_ids(kind, table.select(_every_column(kind, frozenset(table.columns))))
    table = _with_defaults(kind, table)
    rules, bad = _checks(kind, -(-now_us // SECOND_US))
    is_bad = table.select(bad).to_series()
    if is_bad.any():
        reasons = (pl.when(when).then(pl.lit(why) if isinstance(why, str) else why) for when, why in rules)
        refused = table.filter(is_bad).select("row", pl.coalesce("reason", *reasons))
        readings.rejects += [Reject(kind.name, row, reason) for row, reason in refused.iter_rows()]
        table = table.filter(~is_bad)
    table.drop_in_place("reason")
    readings.accepted += len(table)
    if kind is not ACCELERATION:
        readings.add_table(kind, with_detail(table) if kind is EVENTS else table)
    elif len(table):
        readings.signals.append(_signal(table))
        readings.add_table(LABELS, _sample_labels(table))


@lru_cache(256)
def _every_column(kind: Kind, given: frozenset[str]) -> list[pl.Expr]:
    return [
        (pl.col(name) if name in given else pl.lit(None)).cast(dtype).alias(name)
        for name, dtype in (schema(kind) | {"reason": pl.String}).items()
    ]


def _clean_ids(kind: Kind, table: pl.DataFrame) -> pl.DataFrame:
    for column in (*kind.id_columns, *({"barn", "eid"} & set(kind.texts))):
        if table[column].null_count() == len(table):
            continue
        changed, refused = {}, {}
        for text in set(table[column].unique().to_list()) - {None}:
            try:
                if (name := clean_id(column, text)) != text or not name:
                    changed[text] = name or None
            except InvalidError as error:
                refused[text] = str(error)
        if refused:
            reason = pl.col(column).replace_strict(refused, default=None)
            table = table.with_columns(pl.coalesce("reason", reason))
        if changed:
            table = table.with_columns(pl.col(column).replace(changed))
    return table


def _with_defaults(kind: Kind, table: pl.DataFrame) -> pl.DataFrame:
    filled = [
        pl.col(name).str.strip_chars().replace([""] if name in ("barn", "event") else _NO_TEXT, None)
        for name in kind.texts
    ]
    if kind is ACTIVITY:
        # Minutes and steps are always counted over some time; a temperature may be a single moment.
        counted = pl.any_horizontal(pl.col(COUNTED).is_not_null())
        period_s = pl.col("period_s").fill_null(0)
        filled.append(pl.when(counted & (period_s == 0)).then(3600).otherwise(period_s).alias("period_s"))
    elif kind.has_period:
        filled.append(pl.col("period_s").fill_null(0))
    return table.with_columns(filled)


@lru_cache(32)
def _checks(kind: Kind, now_s: int) -> tuple[list[Rule], pl.Expr]:
    """The rules, and whether any is broken. Building them costs more than checking a few rows."""
    rules = list(_rules(kind, now_s * SECOND_US))
    return rules, pl.col("reason").is_not_null() | pl.any_horizontal(when for when, _ in rules).fill_null(
        False
    )


def _rules(kind: Kind, now_us: int) -> Iterator[Rule]:
    time_us = pl.col("time_us")
    if Subject.FARM not in kind.subjects:
        yield pl.all_horizontal(pl.col(kind.id_columns).is_null()), f"names no {' or '.join(kind.id_columns)}"
    if kind is not ANIMALS:
        yield time_us.is_null(), "has no time"
    if kind is WEATHER:
        yield time_us < _WEATHER_EARLIEST_US, TOO_EARLY.replace("1990", "1981")
    else:
        yield time_us < EARLIEST_US, TOO_EARLY
    yield time_us > now_us + CLOCK_SKEW_US, TOO_LATE
    for name in kind.required:
        yield pl.col(name).is_null(), f"has no {name.removesuffix('_us')}"
    if not kind.required:
        yield pl.all_horizontal(pl.col(kind.value_columns).is_null()), "has no value"
    if kind.has_period:
        yield ~pl.col("period_s").is_between(0, PERIOD_S_MAX), "period_s must be between 0 and one day"
    for number in kind.numbers:
        outside = ~pl.col(number.name).is_between(number.low, number.high)
        yield (
            outside,
            pl.format(f"{number.name} {{}} is outside {number.low:g} to {number.high:g}", number.name),
        )
    for name in kind.texts:
        yield pl.col(name).str.len_chars() > TEXT_CHARS_MAX, f"{name} is over {TEXT_CHARS_MAX} characters"
        yield pl.col(name).str.contains(CONTROL), f"{name} holds a control character"
    if kind is ACTIVITY:
        for name in (*MINUTES, "lying_min"):
            too_many = pl.col(name) * 60 > pl.col("period_s") + 0.5
            yield too_many, pl.format(f"{name} {{}} does not fit in a period of {{}} s", name, "period_s")
    elif kind is LABELS:
        yield ~(pl.col("end_us") - time_us).is_between(1, DAY_US), "end must be after time, by a day at most"
    elif kind is ANIMALS:
        left_us, born = pl.col("left_us"), pl.col("birth_date")
        yield ~left_us.is_between(time_us.fill_null(EARLIEST_US), FOREVER_US), "left must be after time"
        for name in ("birth_date", "due_date"):
            text = pl.col(name)
            is_date = (
                text.str.contains(r"^\d{4}-\d\d-\d\d$") & text.str.to_date("%F", strict=False).is_not_null()
            )
            yield text.is_not_null() & ~is_date, f"{name} must be a date, as in 2024-03-31"
        yield pl.col("parity") % 1 != 0, "parity must be a whole number"
        yield (
            born.str.to_date("%F", strict=False).dt.epoch("us") > now_us + DAY_US,
            "birth_date is in the future",
        )


def _signal(table: pl.DataFrame) -> Signal:
    names = table.select(pl.col("animal", "device").fill_null(""))
    wearers = names.unique(maintain_order=True).with_row_index("wearer")
    wearer = names.join(wearers, on=["animal", "device"], maintain_order="left")["wearer"]
    return Signal(
        wearers.drop("wearer").rows(),
        wearer.to_numpy().astype(np.int64),
        table["time_us"].to_numpy(),
        to_milli_g(table.select(ACCELERATION.number_names).to_numpy(order="c")),
    )


def _sample_labels(table: pl.DataFrame) -> pl.DataFrame:
    """Samples' labels as intervals within one second, so that a corrected file replaces them exactly."""
    if table["behavior"].null_count() == len(table):
        return table.clear()
    time_us = pl.col("time_us")
    second = time_us // SECOND_US
    piece = pl.struct("animal", "device", "behavior", second.alias("second")).rle_id()
    follows = (pl.struct("animal", "device").rle_id().diff(-1) == 0) & (second.diff(-1) == 0)
    until = pl.min_horizontal(time_us + SECOND_US // 10, (second + 1) * SECOND_US)
    return (
        table.sort("animal", "device", "time_us", maintain_order=True)
        .with_columns(piece=piece, end_us=pl.when(follows).then(time_us.shift(-1)).otherwise(until))
        .filter(pl.col("behavior").is_not_null())
        .group_by("piece", maintain_order=True)
        .agg(pl.exclude("end_us").first(), pl.col("end_us").last())
        .select(list(schema(LABELS)))
    )
