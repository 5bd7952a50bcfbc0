"""Takes the days out of an English question: "last week", "since 1 June", "on Friday"."""

import re
from collections.abc import Callable
from datetime import date, timedelta

from herdline.domain.errors import InvalidError

Days = tuple[date, date]

_MONTHS = "january february march april may june july august september october november december"
_WEEKDAYS = "monday tuesday wednesday thursday friday saturday sunday"
_COUNTS = "one two three four five six seven eight nine ten eleven twelve"
WORDS = f"{_MONTHS} {_WEEKDAYS} today yesterday tomorrow week weeks month months morning since".split()

_MONTH = rf"({'|'.join(f'{name}|{name[:3]}' for name in _MONTHS.split())}|sept)"
# The 12 of "cow 12 June" is no day.
_DAY = r"(?<!cow )(?<!ewe )(?<!calf )(?<!heifer )(?<!barn )(?<!#)(\d\d?)(?:st|nd|rd|th)?"
_YEAR = r"(?:,? (20\d\d))?"
_COUNT = rf"(\d{{1,3}}|an?|{_COUNTS.replace(' ', '|')})"
_UNIT_DAYS = {"day": 1, "week": 7, "fortnight": 14, "month": 30}
_UNIT = f"({'|'.join(_UNIT_DAYS)})s?"
_LEAD = r"(?:\b(?:on|in|for|over|during|from|between|of|within) )?(?:\b(since) )?(?:\bthe )?"
_NOT_UNDERSTOOD = re.compile(
    r"\b(ago|since|before|after|until|years?|weeks?|months?|weekend|night|tonight|overnight|spring|summer"
    r"|autumn|winter|quarter|lactation|christmas|easter|(?:last|past) (?:\w+ ){0,2}(?:hours?|days)"
    r"|\d+[/.]\d+(?:[/.]\d+)?|\d+(?:st|nd|rd|th|am|pm))\b",
    re.IGNORECASE,
)


def take_days(question: str, today: date) -> tuple[str, Days | None]:
    """The question without its days, and the first and last of them."""
    found: list[Days] = []
    is_range = re.search(r"\b(between|to|until|till|through)\b| - ", question, re.IGNORECASE)
    for pattern, days_of in _phrases(today).items():
        while match := re.search(rf"{_LEAD}(?<![\w-])(?:{pattern})(?:'s)?(?![\w-])", question, re.IGNORECASE):
            since, *parts = (part and part.lower() for part in match.groups())
            try:
                days = days_of(*parts)
            except (ValueError, OverflowError):
                raise InvalidError(f"{match[0].strip()!r} is not a date") from None
            first, last = days if isinstance(days, tuple) else (days, days)
            found.append((first, today if since else last))
            question = f"{question[: match.start()]}\0{question[match.end() :]}"
    question = re.sub(r"\0\s*(to|and|until|till|through|-)\s*\0|\0", " ", question)
    if unclear := _NOT_UNDERSTOOD.search(question):
        raise InvalidError(f"{unclear[0]!r} was not understood as days: write them as in 2026-03-31")
    if len(found) > (2 if is_range else 1):
        raise InvalidError("ask about one day, or one range of days, at a time")
    return question, (min(found)[0], max(last for _, last in found)) if found else None


def _phrases(today: date) -> dict[str, Callable[..., date | Days]]:
    """Each pattern, the longer before its parts, with what makes days of its groups."""

    def back(days: int) -> date:
        return today - timedelta(days)

    def length(count: str | None, unit: str) -> int:
        words = {"a": 1, "an": 1, None: 1} | {word: n for n, word in enumerate(_COUNTS.split(), 1)}
        return (words.get(count) or int(count or 1)) * _UNIT_DAYS[unit]

    def dated(day: str, month: str, year: str | None) -> date:
        """With no year, the newest such month that has begun."""
        number = [name[:3] for name in _MONTHS.split()].index(month[:3]) + 1
        return date(int(year or today.year - (number > today.month)), number, int(day))

    def month_of(day: date) -> Days:
        following = (day.replace(day=1) + timedelta(31)).replace(day=1)
        return day.replace(day=1), min(following - timedelta(1), max(today, day))

    def weekday(last: str | None, name: str) -> date:
        return back((today.weekday() - _WEEKDAYS.split().index(name)) % 7 or (7 if last else 0))

    return {
        r"(\d{4}-\d\d-\d\d)": date.fromisoformat,
        rf"{_DAY} ?(?:-|to|and) ?{_DAY} (?:of )?{_MONTH}{_YEAR}": lambda a, b, m, y: (
            dated(a, m, y),
            dated(b, m, y),
        ),
        rf"{_MONTH} {_DAY} ?(?:-|to|and) ?{_DAY}{_YEAR}": lambda m, a, b, y: (dated(a, m, y), dated(b, m, y)),
        rf"{_MONTH} (?:the )?{_DAY}{_YEAR}": lambda month, day, year: dated(day, month, year),
        rf"{_DAY} (?:of )?{_MONTH}{_YEAR}": dated,
        rf"(?:(?<=in )|(?<=for )|(?<=since )|(?<=during )|(?!may)){_MONTH}{_YEAR}": lambda month, year: (
            month_of(dated("1", month, year))
        ),
        "day before yesterday": lambda: back(2),
        "yesterday(?: morning| evening| afternoon)?": lambda: back(1),
        "(?:last|past) (?:24 ?h|24 hours)|last night|overnight": lambda: (back(1), today),
        "todays?|this (?:morning|afternoon|evening)": lambda: today,
        rf"{_COUNT} (day)s? ago": lambda count, unit: back(length(count, unit)),
        "this week": lambda: (back(6), today),
        "this month": lambda: month_of(today),
        "(?<!the )last week": lambda: (back(today.weekday() + 7), back(today.weekday() + 1)),
        "(?<!the )last month": lambda: month_of(back(today.day)),
        "(?:last|past) (?:few|couple of) days": lambda: (back(3), today),
        rf"(?:last|past|previous) (?:{_COUNT} )?{_UNIT}": lambda count, unit: (
            back(length(count, unit) - 1),
            today,
        ),
        rf"(last )?({_WEEKDAYS.replace(' ', '|')})": weekday,
    }
