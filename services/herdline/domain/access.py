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


class Role(StrEnum):
    """What a person may do. Each role may do all that those before it may."""

    VIEWER = "viewer"
    VET = "vet"
    STAFF = "staff"
    OWNER = "owner"

    def at_least(self, other: "Role") -> bool:
        return list(Role).index(self) >= list(Role).index(other)


@dataclass(frozen=True)
class Limits:
    calls_per_s: int
    ingest_mb_per_s: int
    open_calls_max: int
    open_streams_max: int
    farms_max: int
    keys_max: int


@dataclass(frozen=True)
class Person:
    """An account. With no farms named, it reaches every farm of its tenant."""

    id: str
    tenant: str
    name: str
    email: str
    role: Role
    farms: frozenset[str] = frozenset()
    joined: bool = True
    """False until she has taken up her invitation."""

    def is_named(self, text: str) -> bool:
        """By her id or her email address."""
        return text.strip().casefold() in (self.id, self.email.casefold())

    def as_caller(self, own_limits: Mapping[str, int] | None = None) -> "Caller":
        scopes = frozenset({Scope.READ}) if self.role is Role.VIEWER else TENANT_SCOPES
        return Caller(self.tenant, scopes, self.farms, own_limits=own_limits or {}, person=self)


@dataclass(frozen=True)
class Caller:
    """The rights of a key, a person or the command line. With no farms named, it reaches all of its tenant's."""

    tenant: str
    scopes: frozenset[Scope] = TENANT_SCOPES
    farms: frozenset[str] = frozenset()
    key_id: str = ""
    """Empty unless a key is calling."""
    own_limits: Mapping[str, int] = field(default_factory=dict, compare=False)
    """Those of its tenant's limits that are not the defaults."""
    person: Person | None = None
    """Set when a person is calling. Her role narrows what the scopes allow."""

    @property
    def person_id(self) -> str:
        return self.person.id if self.person else ""

    @property
    def metered(self) -> bool:
        """Whether the tenant's rate limits hold. They do not for the command line."""
        return bool(self.key_id or self.person)

    def reaches(self, farm: str) -> bool:
        return not self.farms or farm in self.farms

    def acts_as(self, role: Role) -> bool:
        """False for a person with a lesser role. Keys have scopes, and no role."""
        return self.person is None or self.person.role.at_least(role)

    def covers(self, other: "Caller") -> bool:
        """Whether the other has no scope or farm that this one lacks."""
        within = not self.farms or (bool(other.farms) and other.farms <= self.farms)
        return self.tenant == other.tenant and other.scopes <= self.scopes and within
