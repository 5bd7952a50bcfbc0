"""Settings for automatic training."""

from pydantic import BaseModel, Field


class TrainingSettings(BaseModel):
    train_automatically: bool = True
    """Whether the worker trains each farm's first models, and retrains them."""
    train_after_days: int = Field(default=21, ge=1)
    """The days of readings that a farm needs for its first model. Behavior needs labels instead."""
    retrain_every_days: int = Field(default=7, ge=1)
    """The days between one automatic training of a family and the next."""
    train_threads: int = Field(default=1, ge=1)
    """The cores that one automatic training may use."""
    train_minutes_max: int = Field(default=120, ge=1)
    """An automatic training that takes longer is stopped."""
