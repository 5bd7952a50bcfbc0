"""Who is asking, and what they may do."""

from dataclasses import dataclass
from enum import StrEnum


class Scope(StrEnum):
    INGEST = "ingest"
    READ = "read"
    MANAGE = "manage"


@dataclass(frozen=True)
class Caller:
    """The rights of one key. With no farms named, it reaches every farm of its tenant."""

    tenant: str
    scopes: frozenset[Scope] = frozenset(Scope)
    farms: frozenset[str] = frozenset()

    def reaches(self, farm: str) -> bool:
        return not self.farms or farm in self.farms
