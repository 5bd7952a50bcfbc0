"""What all resources share. A field that is not declared is ignored, since the standard lets vendors add their own."""

from dataclasses import dataclass, field
from datetime import date
from functools import lru_cache
from typing import Annotated, Any, ClassVar
from zoneinfo import ZoneInfo

from pydantic import BaseModel, ConfigDict, Field, PlainValidator, ValidationError
from pydantic.alias_generators import to_camel

from herdline.domain.errors import InvalidError
from herdline.domain.time import from_us
from herdline.wire.json_input import parse_time
from herdline.wire.times import stamp_us

OWN_SOURCE = "herdline"
"""The `meta.source` of what Herdline sends."""
_FAULTS_SHOWN = 3

Row = dict[str, Any]


def _time_us(text: Any) -> int:
    return _parsed_us(str(text)[:50])


@lru_cache(4096)
def _parsed_us(text: str) -> int:
    try:
        return stamp_us(parse_time(text, "the text"))
    except InvalidError as error:
        raise ValueError(error) from None


Time = Annotated[int, PlainValidator(_time_us)]
"""In microseconds."""
Amount = Annotated[float, Field(strict=True, allow_inf_nan=False)]
Id = Annotated[str, Field(max_length=300, pattern=r"^[^\x00-\x1f\x7f]*$")]


class Part(BaseModel):
    model_config = ConfigDict(alias_generator=to_camel, coerce_numbers_to_str=True, defer_build=True)


class Identifier(Part):
    scheme: Id
    id: Id

    @property
    def pair(self) -> tuple[str, str]:
        return self.scheme, self.id


class Meta(Part):
    source: Id | None = None
    source_id: Id | None = None
    modified: Time | None = None
    is_deleted: bool | None = None
    valid_from: Time | None = None
    valid_to: Time | None = None


class Envelope(Part):
    """Enough to tell which record a resource is a version of. A deletion needs no more."""

    id: Id | None = None
    meta: Meta | None = None
    location: Identifier | None = None


@dataclass
class Conversion:
    """What turning one resource into rows needs, and what it had to leave out."""

    timezone: str
    left_out: list[str] = field(default_factory=list)

    def day(self, time_us: int) -> date:
        return from_us(time_us).astimezone(ZoneInfo(self.timezone)).date()


class Resource(Part):
    KIND: ClassVar[str]
    """The kind of reading that it becomes, or `movements` or `devices`."""


class AboutAnimal(Resource):
    animal: Identifier

    def rows(self, conversion: Conversion) -> list[Row]:
        """With the columns of its kind, in Herdline's units, but for `animal`."""
        raise NotImplementedError


def reason_of(error: ValidationError) -> str:
    faults = error.errors(include_url=False, include_input=False)[:_FAULTS_SHOWN]
    said = (
        (".".join(map(str, fault["loc"])) or "the resource", fault["msg"].removeprefix("Value error, "))
        for fault in faults
    )
    return "; ".join(f"{place}: {words.partition(' or instance of')[0]}" for place, words in said)
