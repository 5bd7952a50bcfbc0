"""Dates as people write them, and which of day and month comes first."""

import re
import unicodedata
from collections.abc import Callable, Iterable
from datetime import date

from herdline.domain.errors import InvalidError

_MONTHS = "january february march april may june july august september october november december".split()  # noqa: SIM905
_WEEKDAY = r"^(mon|tue|wed|thu|fri|sat|sun)[a-z]*"


def read_date(text: str, order: Callable[[], str]) -> date | None:
    """`order` is asked only for a date that needs it."""
    fields = _fields(text)
    if not fields:
        return None
    if _needs_order(fields):
        return _date(fields, order())
    return _date(
        fields,
        "ymd" if len(fields[0]) == 4 and fields[0].isdigit() else "dmy" if fields[0].isdigit() else "mdy",
    )


def find_order(batches: Iterable[Iterable[tuple[int, str]]]) -> str:
    """The one order in which a file's dates make sense. A batch is some dates, each with its row."""
    unclear: dict[tuple[str, ...], tuple[int, str]] = {}
    for batch in batches:
        for row, text in batch:
            if (fields := _fields(text)) and _needs_order(fields):
                unclear.setdefault(fields, (row, text))
        if len(_orders(unclear)) == 1:
            break
    orders = _orders(unclear)
    if len(orders) == 1 or (orders and all(len({_date(f, order) for order in orders}) == 1 for f in unclear)):
        return orders[0]
    # No country writes the month first with points.
    if orders == ["dmy", "mdy"] and all("." in text for _, text in unclear.values()):
        return "dmy"
    row, text = min(
        (seen for fields, seen in unclear.items() if fields[0] != fields[1]), default=min(unclear.values())
    )
    choices = " or ".join(f"--dates {order}" for order in orders or ("dmy", "mdy"))
    if not orders:
        raise InvalidError(
            f'row {row}: dates such as "{text}" have the day first in some rows and the month in others: correct'
            f" them, or add {choices} to reject the others"
        )
    raise InvalidError(
        f'row {row}: the date "{text}" is ambiguous, and no other date shows the order of day, month and year:'
        f" add {choices}"
    )


def _orders(dates: Iterable[tuple[str, ...]]) -> list[str]:
    dates = [fields for fields in dates if any(_date(fields, order) for order in ("dmy", "mdy", "ymd"))]
    orders = ["dmy", "mdy"]
    # Few write 26/03/14 with the year first. It is in doubt where that field stays the same or is later.
    firsts, lasts = ({int(fields[at]) for fields in dates} for at in (0, 2))
    if len(firsts) < len(lasts) or (
        len(firsts) == len(lasts) and min(firsts, default=0) > min(lasts, default=0)
    ):
        orders.append("ymd")
    return [order for order in orders if all(_date(fields, order) for fields in dates)]


def _fields(text: str) -> tuple[str, ...]:
    text = re.sub(_WEEKDAY, "", unicodedata.normalize("NFKC", text))
    found = re.fullmatch(
        r"[ ,.]*([0-9]{1,4}|[a-z]{3,9})(?:st|nd|rd|th)?(?:[-/., ]+|(?<=\d)(?=[a-z]))"
        r"([0-9]{1,2}|[a-z]{3,9})(?:st|nd|rd|th)?(?:[-/., ]+|(?<=[a-z])(?=\d))([0-9]{4}|[0-9]{1,2})[., ]*",
        text,
    )
    return found.groups() if found else ()


def _needs_order(fields: tuple[str, ...]) -> bool:
    return all(field.isdigit() for field in fields) and len(fields[0]) <= 2


def _date(fields: tuple[str, ...], order: str) -> date | None:
    year, month, day = (fields[order.index(letter)] for letter in "ymd")
    if month.isalpha():
        month = next((str(number) for number, name in enumerate(_MONTHS, 1) if name.startswith(month)), "0")
    try:
        century = {2: 2000 if int(year) < 69 else 1900, 4: 0}[len(year)]
        return date(century + int(year), int(month), int(day))
    except (ValueError, KeyError):
        return None
