"""What tells two events of one name, subject and time apart.

A cow can get two drugs at once, so treatments that differ in any detail are different events, and the same
one delivered again is stored once. She cannot calve twice at once, nor can a fan be both on and off: there
the later report corrects the earlier one.
"""

import hashlib
import json
import re

import polars as pl

DETAIL = "detail"
"""The last column of a stored event's key."""
_DETAILS = ("state", "note", "dose", "milk_withheld_days", "meat_withheld_days")
_ONE_AT_A_TIME = frozenset(
    {"calving", "lambing", "kidding", "farrowing", "estrus", "insemination", "dryoff"}
    | {
        "pregnancycheck",
        "pregcheck",
        "pregnancytest",
        "pregtest",
        "pregnancydiagnosis",
        "pregnancyscan",
        "pd",
    }
    | {"regrouping", "fan", "heater", "exhaust"}
)
"""Names by their letters alone. Stored keys rest on this list, so changing it needs a migration."""
_SWITCHED = ("on", "off")


def with_detail(events: pl.DataFrame) -> pl.DataFrame:
    """The events with their `detail`: a digest of what they say, or empty where a later report replaces it."""
    said = [name for name in ("event", *_DETAILS) if name in events]
    details = [_detail(event) for event in events.select(said).iter_rows(named=True)]
    return events.with_columns(pl.Series(DETAIL, details, pl.String))


def _detail(event: dict[str, str | float | None]) -> str:
    given = {name: event[name] for name in _DETAILS if event.get(name) is not None}
    if (
        not given
        or re.sub("[^a-z]", "", str(event["event"]).lower()) in _ONE_AT_A_TIME
        or str(given.get("state")).lower() in _SWITCHED
    ):
        return ""
    # A spreadsheet that saves a note again may turn its spaces into no-break ones.
    given = {name: " ".join(said.split()) if isinstance(said, str) else said for name, said in given.items()}
    return hashlib.sha256(json.dumps(given).encode()).hexdigest()[:16]
