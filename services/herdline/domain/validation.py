"""What makes a reading impossible. Files, Kafka messages and API calls are all judged here."""

from collections.abc import Iterator
from dataclasses import replace
from functools import lru_cache

import numpy as np
import polars as pl

from herdline.domain.errors import InvalidError
from herdline.domain.event_keys import with_detail
from herdline.domain.farm import Subject
from herdline.domain.ids import CONTROL, TEXT_CHARS_MAX, clean_id
from herdline.domain.kind import PERIOD_S_MAX, Check, Kind
from herdline.domain.kinds import ACCELERATION, ANIMALS, BATTERY, EVENTS, LABELS, WEATHER, battery
from herdline.domain.readings import Readings, Signal, rejects_of, schema, to_milli_g
from herdline.domain.time import EARLIEST_US, MINUTE_US, SECOND_US

_WEATHER_EARLIEST_US = 347_068_800 * SECOND_US
"""The eve of 1981, when NASA POWER's series start. An unset GPS clock still shows an earlier day."""
CLOCK_SKEW_US = 10 * MINUTE_US
TOO_EARLY = "time is before 1990: was it sent in the wrong unit, or is the sensor's clock unset?"
TOO_LATE = "time is in the future: check the sensor's clock and the time zone"
_NO_TEXT = ["", "NA", "N/A", "n/a", "NaN", "nan", "NULL", "null"]
"""How R, pandas and databases write a missing label or trait."""

_NOTE_CHARS_MAX = 2000
_CHECKS_KEPT_US = 10 * SECOND_US


def admit(readings: Readings, kind: Kind, table: pl.DataFrame, now_us: int) -> None:
    """Add a table's good rows to `readings`, and its bad ones to their rejects.

    The table has `row` and any of the kind's columns. Its reader may add two columns of its own findings:
    `reason` where a whole row was unreadable, and `unread` where a cell was, which it has left null.
    """
    if kind is ACCELERATION and "battery_pct" in table:
        table = _admit_battery(readings, table, now_us)
    table = _clean_ids(kind, table.select(_every_column(kind, frozenset(table.columns))))
    table = _with_defaults(kind, table)
    checks, bad = _checks(kind, -(-now_us // _CHECKS_KEPT_US) * _CHECKS_KEPT_US)
    is_bad = table.select(bad).to_series()
    if is_bad.any():
        salvaged = _salvage(readings, kind, table.filter(is_bad), checks)
        table = table.filter(~is_bad)
        if len(salvaged):
            table = pl.concat([table, salvaged]).sort("row", maintain_order=True)
    table.drop_in_place("reason")
    table.drop_in_place("unread")
    readings.accepted += len(table)
    if kind is not ACCELERATION:
        readings.add_table(kind, with_detail(table) if kind is EVENTS else table)
    elif len(table):
        readings.signals.append(_signal(table))
        readings.add_table(LABELS, _sample_labels(table))


def _admit_battery(readings: Readings, samples: pl.DataFrame, now_us: int) -> pl.DataFrame:
    """Add the battery levels among a file's samples, and return the rows that held more than a level."""
    levels = samples.filter(pl.col("battery_pct").is_not_null(), pl.col("reason").is_null()).drop("unread")
    levels = levels.with_columns(pl.col("time_us") // battery.EVERY_US * battery.EVERY_US)
    key = [name for name in (*BATTERY.id_columns, "time_us") if name in levels]
    only = levels.filter(pl.all_horizontal(pl.col(ACCELERATION.number_names).is_null()))["row"]
    admit(own := Readings(), BATTERY, levels.unique(key, keep="last", maintain_order=True), now_us)
    readings.add_table(BATTERY, own.tables.get(BATTERY, levels.clear()))
    # A fault in a row's name or time is reported for its sample.
    readings.rejects += [
        replace(
            reject,
            kind=ACCELERATION.name,
            reason=f"{reject.reason}; the other values were kept",
            partial=True,
        )
        for reject in own.rejects
        if reject.reason.startswith("battery_pct")
    ]
    return samples.filter(~pl.col("row").is_in(only.implode()))


def _salvage(readings: Readings, kind: Kind, bad: pl.DataFrame, checks: list[Check]) -> pl.DataFrame:
    """Report each bad row once, and return those that have a value left without their impossible ones."""

    def why(check: Check) -> pl.Expr:
        return pl.when(check.when).then(pl.lit(check.why) if isinstance(check.why, str) else check.why)

    of_values = [check for check in checks if check.columns]
    at_fault = {name: [c.when for c in of_values if name in c.columns] for name in kind.number_names}
    bad = bad.with_columns(
        *(
            pl.when(pl.any_horizontal(when)).then(None).otherwise(name).alias(name)
            for name, when in at_fault.items()
        ),
        reason=pl.coalesce("reason", *(why(check) for check in checks if not check.columns)),
        unread=pl.concat_str("unread", *map(why, of_values), separator="; ", ignore_nulls=True),
    )
    # A record, such as a treatment, would mislead without one of its values.
    kept = pl.col("reason").is_null() & pl.lit(not kind.required)
    kept &= pl.any_horizontal(pl.col(kind.value_columns).is_not_null())
    reason = pl.when(kept).then(pl.col("unread") + "; the other values were kept")
    readings.rejects += rejects_of(kind, bad, reason.otherwise(pl.coalesce("reason", "unread")), kept)
    return bad.filter(kept)


@lru_cache(256)
def _every_column(kind: Kind, given: frozenset[str]) -> list[pl.Expr]:
    return [
        (pl.col(name) if name in given else pl.lit(None)).cast(dtype).alias(name)
        for name, dtype in (schema(kind) | {"reason": pl.String, "unread": pl.String}).items()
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
    if kind.has_period:
        filled.append(pl.col("period_s").fill_null(0))
    return table.with_columns(filled)


@lru_cache(32)
def _checks(kind: Kind, now_us: int) -> tuple[list[Check], pl.Expr]:
    """The checks, and whether any fails. Building them costs more than checking a few rows."""
    checks = [*_row_checks(kind, now_us), *_column_checks(kind), *kind.checks(now_us)]
    failed = pl.any_horizontal(pl.col("reason", "unread").is_not_null(), *(check.when for check in checks))
    return checks, failed.fill_null(False)


def _row_checks(kind: Kind, now_us: int) -> Iterator[Check]:
    time_us, all_read = pl.col("time_us"), pl.col("unread").is_null()
    if Subject.FARM not in kind.subjects:
        yield Check(
            pl.all_horizontal(pl.col(kind.id_columns).is_null()), f"names no {' or '.join(kind.id_columns)}"
        )
    if kind is not ANIMALS:
        yield Check(time_us.is_null(), "has no time")
    if kind is WEATHER:
        yield Check(time_us < _WEATHER_EARLIEST_US, TOO_EARLY.replace("1990", "1981"))
    else:
        yield Check(time_us < EARLIEST_US, TOO_EARLY)
    yield Check(time_us > now_us + CLOCK_SKEW_US, TOO_LATE)
    for name in kind.required:
        yield Check(pl.col(name).is_null() & all_read, f"has no {name.removesuffix('_us')}")
    if not kind.required:
        yield Check(pl.all_horizontal(pl.col(kind.value_columns).is_null()) & all_read, "has no value")
    if kind.has_period:
        yield Check(~pl.col("period_s").is_between(0, PERIOD_S_MAX), "period_s must be between 0 and one day")


def _column_checks(kind: Kind) -> Iterator[Check]:
    for number in kind.numbers:
        name, value = number.name, pl.col(number.name)
        why = pl.format(f"{name} {{}} is outside {number.low:.10g} to {number.high:.10g}", name)
        yield Check(~value.is_between(number.low, number.high), why, (name,))
        if number.whole:
            yield Check(value % 1 != 0, f"{name} must be a whole number", (name,))
    for name in kind.texts:
        text, chars_max = pl.col(name), _NOTE_CHARS_MAX if name == "note" else TEXT_CHARS_MAX
        yield Check(text.str.len_chars() > chars_max, f"{name} is over {chars_max:,} characters")
        one_line = text.str.replace_all(r"[\t\r\n]", " ") if name == "note" else text
        yield Check(one_line.str.contains(CONTROL), f"{name} holds a control character")
    for name in kind.dates:
        text = pl.col(name)
        is_date = text.str.contains(r"^\d{4}-\d\d-\d\d$") & text.str.to_date("%F", strict=False).is_not_null()
        yield Check(text.is_not_null() & ~is_date, f"{name} must be a date, as in 2024-03-31")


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
