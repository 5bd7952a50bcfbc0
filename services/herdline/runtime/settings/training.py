"""Settings for automatic training."""

from pydantic import BaseModel


class TrainingSettings(BaseModel):
    pass
