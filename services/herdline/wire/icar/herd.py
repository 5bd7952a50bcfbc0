"""Animals, their arrivals and leavings, and devices."""

from typing import Annotated, Any

from pydantic import BeforeValidator

from herdline.domain.time import DAY_US, from_us
from herdline.wire.icar.events import words
from herdline.wire.icar.resource import AboutAnimal, Conversion, Id, Identifier, Resource, Row, Time

MOVEMENTS, DEVICES = "movements", "devices"
_SEXES = dict.fromkeys(("Female", "FemaleNeuter"), "female")
_SEXES |= dict.fromkeys(("Male", "MaleNeuter", "MaleCryptorchid"), "male")
_GONE = {"Dead": "died", "OffFarm": "off the farm"}


def _with_midnight(text: Any) -> Any:
    return f"{text}T00:00:00Z" if isinstance(text, str) and len(text) == len("2024-03-31") else text


def _birth_date(conversion: Conversion, time_us: int) -> str:
    """Systems write a plain date as its midnight, some in UTC and some in their own zone."""
    return (conversion.day(time_us) if time_us % DAY_US else from_us(time_us).date()).isoformat()


class Animal(Resource):
    KIND = "animals"
    identifier: Identifier
    alternative_identifiers: list[Identifier] | None = None
    management_tag: Id | None = None
    specie: str | None = None
    gender: str | None = None
    birth_date: Annotated[Time, BeforeValidator(_with_midnight)] | None = None
    primary_breed: Identifier | None = None
    status: str | None = None

    @property
    def identifiers(self) -> list[tuple[str, str]]:
        """The primary one first."""
        return list(
            dict.fromkeys(one.pair for one in (self.identifier, *(self.alternative_identifiers or ())))
        )

    @property
    def gone(self) -> str | None:
        """Why she is no longer on the farm, if she is not."""
        return _GONE.get(self.status or "")

    def traits(self, conversion: Conversion) -> Row:
        return {
            "species": words(self.specie),
            "sex": _SEXES.get(self.gender or ""),
            "breed": self.primary_breed and self.primary_breed.id,
            "birth_date": _birth_date(conversion, self.birth_date) if self.birth_date else None,
        }


class Movement(AboutAnimal):
    KIND = MOVEMENTS
    event_date_time: Time
    animal_detail: Animal | None = None

    def details(self) -> Animal | None:
        return self.animal_detail

    def entries(self) -> list[Row]:
        """A leaving has a `reason`, and an arrival has none."""
        return [{"time_us": self.event_date_time}]


class Birth(Movement):
    registration_reason: str | None = None

    def details(self) -> Animal | None:
        if self.registration_reason == "Registered":
            return self.animal_detail
        calf = self.animal_detail or Animal.model_construct(identifier=self.animal)
        return calf.model_copy(update={"birth_date": calf.birth_date or self.event_date_time})

    def entries(self) -> list[Row]:
        """The day of a registration is not the day on which she came."""
        return [] if self.registration_reason == "Registered" else super().entries()


class Departure(Movement):
    departure_kind: Id | None = None
    departure_reason: Id | None = None

    def entries(self) -> list[Row]:
        return [_leaving(self.event_date_time, self.departure_kind, self.departure_reason)]


class Death(Movement):
    death_reason: Id | None = None

    def entries(self) -> list[Row]:
        return [_leaving(self.event_date_time, "Died", self.death_reason)]


def _leaving(time_us: int, *codes: str | None) -> Row:
    said = dict.fromkeys(str(words(code))[:60] for code in codes if code and code not in ("Other", "Unknown"))
    return {"time_us": time_us, "reason": ": ".join(said) or "left"}


class Device(Resource):
    KIND = DEVICES
    id: Id
    serial: Id | None = None
    is_active: bool | None = None
    animal: Identifier | None = None
    """Who wears it. Later versions of the standard added this."""
