"""Models and what they answer."""

from dataclasses import dataclass
from enum import IntEnum
from typing import Any

import numpy as np
from numpy.typing import NDArray
from pydantic import BaseModel, ConfigDict, Field

from herdline.domain.time import Ints

BUNDLE_FORMAT = 2
Params = dict[str, Any]
"""Plain JSON."""
Inputs = dict[str, NDArray[Any]]
"""Named arrays whose first axis is the row."""


def edition_of(params: Params) -> int:
    """Which edition of its family's inputs a model takes; see `Family.edition`. The first goes unsaid."""
    return params.get("edition", 1)


class Upload(BaseModel):
    """The file that a model was imported from."""

    file: str
    sha256: str
    note: str = ""
    memory_mb: int = 0
    """What it kept in use when it was tried."""


class Origin(BaseModel):
    """Where a model learned, if that was not only on the farm that holds it."""

    farms: list[str] = []
    """The tenant's other farms that it learned from."""
    upload: Upload | None = None
    """It stays when the model is adapted, since some of that file's graphs may stay too."""
    default: bool = False
    """Whether it came as the tenant's default."""
    learned_here: bool = False


class Manifest(BaseModel):
    """Everything about a model but its weights. It is stored, in bundles and in history."""

    model_config = ConfigDict(frozen=True, ser_json_inf_nan="null")

    format: int = BUNDLE_FORMAT
    family: str
    architecture: str
    params: Params
    """What the family made of the farm: its labels or variables, the window and the horizon."""
    outputs: list[tuple[str, int]]
    """Each (target, steps after the origin) that it answers."""
    trained: bool = False
    simulated: bool = False
    config: Params = {}
    """What the architecture chose and learned, beside its arrays."""
    metrics: Params = {}
    origin: Origin | None = Field(default=None, exclude_if=lambda origin: origin is None)

    @property
    def borrowed(self) -> bool:
        """Whether it has learned nothing from the farm that holds it."""
        return self.origin is not None and not self.origin.learned_here

    @property
    def upload(self) -> Upload | None:
        """Set if any of it came from a file, and so is not to be trusted."""
        return self.origin.upload if self.origin else None


@dataclass(frozen=True)
class ModelKey:
    farm_id: int
    family: str
    version: int
    digest: str


@dataclass(frozen=True)
class ModelVersion:
    key: ModelKey
    manifest: Manifest
    created_us: int


@dataclass(frozen=True)
class Predictions:
    """One model's answers. `values[row, output, 3]` is a value, then the ends of its 80% interval or NaN."""

    model: ModelVersion
    subject_id: Ints
    origin_us: Ints
    """The start of the last step seen."""
    values: NDArray[np.float32]

    def __len__(self) -> int:
        return len(self.subject_id)

    def __getitem__(self, rows: NDArray[Any]) -> "Predictions":
        return Predictions(self.model, self.subject_id[rows], self.origin_us[rows], self.values[rows])


class Second(IntEnum):
    """The channels of one second of behavior, each a 16-bit integer."""

    VERSION = 0
    LABEL = 1
    """An index into the `labels` of that version's params."""
    CONFIDENCE_PER_10K = 2
    VM_MILLI_G = 3
    DELTA_VM_MILLI_G = 4


@dataclass(frozen=True)
class Behaviors:
    """Seconds of behavior, resolved to animals and sorted by time, then animal."""

    models: dict[int, ModelVersion]
    animal_id: Ints
    time_us: Ints
    values: NDArray[np.int16]
    """[row, Second]"""

    def __len__(self) -> int:
        return len(self.animal_id)

    def __getitem__(self, rows: slice | NDArray[Any]) -> "Behaviors":
        return Behaviors(self.models, self.animal_id[rows], self.time_us[rows], self.values[rows])

    def labels(self) -> NDArray[np.object_]:
        texts = np.empty(len(self), object)
        for version, model in self.models.items():
            rows = self.values[:, Second.VERSION] == version
            texts[rows] = np.array(model.manifest.params["labels"], object)[self.values[rows, Second.LABEL]]
        return texts

    def confidence(self) -> NDArray[np.float64]:
        return self.values[:, Second.CONFIDENCE_PER_10K] / 10_000
