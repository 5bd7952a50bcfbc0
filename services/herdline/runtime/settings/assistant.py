"""Settings for the assistant."""

from pydantic import BaseModel


class AssistantSettings(BaseModel):
    pass
