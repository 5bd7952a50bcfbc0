"""The farm: the unit of order, ownership, isolation and scale."""

import re
from dataclasses import dataclass
from enum import StrEnum
from functools import cache
from zoneinfo import available_timezones

from herdline.domain.errors import InvalidError

DEFAULT_TENANT = "default"


class Subject(StrEnum):
    """What a reading, a feature or a prediction is about."""

    ANIMAL = "animal"
    BARN = "barn"
    FARM = "farm"


@dataclass(frozen=True)
class Farm:
    id: int
    tenant: str
    name: str
    timezone: str
    simulated: bool = False


def check_name(what: str, name: str) -> None:
    """Tenant and farm names become parts of topic names and feature keys."""
    if not re.fullmatch(r"[a-z0-9][a-z0-9-]{0,62}", name):
        raise InvalidError(
            f"{what} name {name!r} is not allowed: use up to 63 of a-z, 0-9 and '-', not starting with '-'"
        )


def check_timezone(timezone: str) -> None:
    if timezone not in timezones():
        raise InvalidError(f"{timezone!r} is not a time zone: use a name such as Europe/Rome or UTC")


@cache
def timezones() -> set[str]:
    return available_timezones() - {"localtime"}
