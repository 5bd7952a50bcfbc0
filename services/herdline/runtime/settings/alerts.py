"""Settings for alerts and their delivery."""

from typing import Annotated

from pydantic import BaseModel, BeforeValidator, Field, IPvAnyNetwork
from pydantic_settings import NoDecode


def _split(given: object) -> object:
    return given.replace(",", " ").split() if isinstance(given, str) else given


class AlertSettings(BaseModel):
    webhook_allowed_networks: Annotated[tuple[IPvAnyNetwork, ...], NoDecode, BeforeValidator(_split)] = ()
    """Private or loopback networks that webhooks and people's channels may reach, with commas between:
    `10.2.0.0/16,127.0.0.1`."""
    webhook_timeout_s: float = Field(10, gt=0, le=30)
    """How long a webhook's receiver, or a channel's service, has to answer."""
