"""Settings for telemetry, retention and the model server."""

from pydantic import BaseModel


class OperationsSettings(BaseModel):
    pass
