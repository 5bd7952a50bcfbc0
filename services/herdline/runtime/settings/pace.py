"""Settings for the pipeline's two loops."""

from pydantic import BaseModel, Field


class PaceSettings(BaseModel):
    tick_s: float = Field(0.25, ge=0.01, le=10)
    """How long readings gather before each loop works on them. A longer tick takes less processor time."""
    batch_subjects: int = Field(256, ge=1, le=10_000)
    """The most animals or barns of one farm that a tick takes. A larger batch is quicker, but holds up the next."""
    retry_s: float = Field(1, gt=0)
    """How long a farm's work waits after it has failed."""
