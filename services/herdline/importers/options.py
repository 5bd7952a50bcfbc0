"""What a person may say about a file that the file does not say itself."""

import datetime
import re
from dataclasses import dataclass

from herdline.domain.errors import InvalidError

_CHOICES = {
    "dates": ("dmy", "mdy", "ymd"),
    "decimal": ("point", "comma"),
    "repeated_hour": ("first", "second", "order"),
}
_SECONDS = {"s": 1, "min": 60, "h": 3600, "d": 86_400}


@dataclass(frozen=True)
class Options:
    """The options of `herdline import`, under the same names. Empty means not given."""

    map: tuple[str, ...] = ()
    kind: str = ""
    animal: str = ""
    barn: str = ""
    device: str = ""
    timezone: str = ""
    dates: str = ""
    decimal: str = ""
    repeated_hour: str = ""
    period: str = ""
    sheet: str = ""
    encoding: str = ""
    columns: str = ""
    date: str = ""

    def __post_init__(self) -> None:
        for name, choices in _CHOICES.items():
            if (given := getattr(self, name)) not in ("", *choices):
                raise InvalidError(f"--{name.replace('_', '-')} {given!r}: choose from {', '.join(choices)}")
        _ = self.period_s
        try:
            if self.date and datetime.date.fromisoformat(self.date).isoformat() != self.date:
                raise ValueError
        except ValueError:
            raise InvalidError(f"--date {self.date!r}: write it as 2026-03-31") from None

    @property
    def period_s(self) -> int | None:
        """0 for single visits."""
        if self.period in ("", "visits"):
            return 0 if self.period else None
        found = re.fullmatch(r"([0-9]{1,5}) ?(s|min|h|d)", self.period)
        if not found or not 0 < (seconds := int(found[1]) * _SECONDS[found[2]]) <= _SECONDS["d"]:
            raise InvalidError(
                f"--period {self.period!r}: write visits, or up to a day as in 10min, 1h or 1d"
            )
        return seconds

    @property
    def names(self) -> dict[str, str]:
        """The id columns that are the same in every row."""
        return {column: name for column in ("animal", "barn", "device") if (name := getattr(self, column))}
