"""Headings that can mean several things, settled by the values under them and the columns beside them."""

from dataclasses import replace

import polars as pl

from herdline.domain import kinds
from herdline.domain.errors import InvalidError
from herdline.importers.headings import NUMBERS, Claim, Column
from herdline.importers.options import Options
from herdline.importers.own_columns import LONG_FORM
from herdline.importers.units import Unit, units_of

_BODY_C, _BOLUS_C = (37, 42.5), (30, 42.5)
_VOLTS_MAX = 15
_ROWS_TO_JUDGE = 5000


def reconsidered(found: list[Column], first: pl.DataFrame, options: Options) -> list[Column]:
    found = [column for column in found if not _is_something_else(column, first[column.place])]
    names = {column.meaning.column for column in found} | set(options.names)
    if not names >= LONG_FORM:  # By itself, "Value" may hold anything.
        found = [c for c in found if c.meaning.column not in LONG_FORM or c.meaning.claim is Claim.MAPPED]
    # A bolus reads cooler than a body for a while after each drink, but no weather station has a pH.
    is_bolus = "rumen_ph" in names
    return [
        _as_body_temperature(column, names, options)
        if _is_as_warm_as_a_body(column, first, is_bolus)
        else column
        for column in found
    ]


def _is_something_else(column: Column, cells: pl.Series) -> bool:
    """With no unit, "Activity" may hold words, and "Battery" may hold volts or millivolts."""
    meaning = column.meaning
    if meaning.column not in NUMBERS or meaning.claim >= Claim.OWN_NAME or meaning.unit:
        return False
    numbers = _rough_numbers(cells)
    if meaning.column == "battery_pct":
        return not (numbers > _VOLTS_MAX).any() or (numbers > 100).sum() > len(numbers) / 2
    return not len(numbers) and cells.head(_ROWS_TO_JUDGE).cast(pl.String).str.contains(r"\p{L}{3}").any()


def _is_as_warm_as_a_body(column: Column, first: pl.DataFrame, is_bolus: bool) -> bool:
    if column.meaning.column != "temp_c" or not len(numbers := _rough_numbers(first[column.place])):
        return False
    usual = float(numbers.median())  # type: ignore[arg-type]
    unknown = units_of("temp_c").values() if column.meaning.claim is Claim.NO_UNIT else [Unit("")]
    units = [column.meaning.unit] if column.meaning.unit else unknown
    low, high = _BOLUS_C if is_bolus else _BODY_C
    return any(low <= usual * unit.scale + unit.shift <= high for unit in units)


def _as_body_temperature(column: Column, names: set[str], options: Options) -> Column:
    """Unless the file shows that it is the temperature of air, milk or drinking water."""
    others = names & NUMBERS - {"temp_c", "period_s", *kinds.ACTIVITY.number_names}
    if (
        options.kind not in ("", kinds.ACTIVITY.name)
        or "body_temp_c" in names
        or (others and not options.kind)
    ):
        return column
    if names & {"animal", "eid"} or options.kind:
        if column.meaning.claim is Claim.MAPPED:
            return column
        meaning = replace(
            column.meaning, column="body_temp_c", claim=min(column.meaning.claim, Claim.OTHER_NAME)
        )
        return replace(column, meaning=meaning)
    if "barn" in names:
        return column
    unit = f":{column.meaning.unit.name}" if column.meaning.unit and column.meaning.unit.converts else ""
    raise InvalidError(
        f'"{column.heading}" is as warm as an animal\'s body: if it is one, add'
        f' --map "{column.heading}=body_temp_c{unit}"{"" if "device" in names else " and --animal NAME"}; if it is'
        " the air, add --barn NAME or --kind weather"
    )


def _rough_numbers(cells: pl.Series) -> pl.Series:
    """Good enough to tell their size."""
    text = cells.gather_every(1 + len(cells) // _ROWS_TO_JUDGE).cast(pl.String).str.replace(",", ".")
    return text.str.extract(r"(-?[0-9]+(\.[0-9]+)?)").drop_nulls().cast(pl.Float64)
