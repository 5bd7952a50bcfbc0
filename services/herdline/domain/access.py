"""Who is asking, and what they may do."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from enum import StrEnum


class Scope(StrEnum):
    INGEST = "ingest"
    READ = "read"
    MANAGE = "manage"
    OPERATE = "operate"
    """Over tenants themselves. It is never given unless asked for by name."""


TENANT_SCOPES = frozenset(Scope) - {Scope.OPERATE}


@dataclass(frozen=True)
class Limits:
    calls_per_s: int
    ingest_mb_per_s: int
    open_calls_max: int
    open_streams_max: int
    farms_max: int
    keys_max: int


@dataclass(frozen=True)
class Caller:
    """The rights of one key. With no farms named, it reaches every farm of its tenant."""

    tenant: str
    scopes: frozenset[Scope] = TENANT_SCOPES
    farms: frozenset[str] = frozenset()
    key_id: str = ""
    """Empty for the command line, which no rate limit holds."""
    own_limits: Mapping[str, int] = field(default_factory=dict, compare=False)
    """Those of its tenant's limits that are not the defaults."""

    def reaches(self, farm: str) -> bool:
        return not self.farms or farm in self.farms

    def covers(self, other: "Caller") -> bool:
        """Whether the other has no right that this one lacks."""
        within = not self.farms or (bool(other.farms) and other.farms <= self.farms)
        return self.tenant == other.tenant and other.scopes <= self.scopes and within
