"""Running many farms' models: the interface, and the one predictor behind every model server."""

import logging
import threading
from collections.abc import Callable, Sequence
from typing import Protocol

import numpy as np
from numpy.typing import NDArray

from herdline.domain.errors import HerdlineError, UnavailableError
from herdline.domain.predictions import Inputs, ModelKey
from herdline.models.bundle import Bundle
from herdline.models.model import Model

Job = tuple[ModelKey, Inputs]
Outcome = NDArray[np.float32] | HerdlineError

log = logging.getLogger(__name__)

UPLOADS_MB_MAX = 2000
"""The memory that imported models may keep in one process: twice what one tenant's live ones may."""


class Runner(Protocol):
    def run(self, jobs: Sequence[Job]) -> list[Outcome]:
        """Each job's answer or its own failure, so that one farm's broken model stops no other's."""


class LocalRunner:
    """Models in this process, the least recently used dropped first. Copies of an imported one are loaded once."""

    def __init__(
        self, fetch: Callable[[ModelKey], bytes], cached_max: int, device: str | None = None
    ) -> None:
        self._fetch, self._device, self._cached_max = fetch, device, cached_max
        self._models: dict[ModelKey | str, Model] = {}
        self._lock = threading.Lock()

    def run(self, jobs: Sequence[Job]) -> list[Outcome]:
        """Jobs for the same model run as one batch."""
        outcomes: dict[int, Outcome] = {}
        for key in dict.fromkeys(key for key, _ in jobs):
            own = {index: inputs for index, (other, inputs) in enumerate(jobs) if other == key}
            outcomes.update(zip(own, self._run(key, list(own.values())), strict=True))
        return [outcomes[index] for index in range(len(jobs))]

    def _run(self, key: ModelKey, parts: list[Inputs]) -> Sequence[Outcome]:
        try:
            if len(parts) == 1:
                return [self._model(key).predict(parts[0])]
            joined = {name: np.concatenate([part[name] for part in parts]) for name in parts[0]}
            return np.split(
                self._model(key).predict(joined), np.cumsum([rows_in(part) for part in parts[:-1]])
            )
        except Exception as error:
            if not isinstance(error, HerdlineError):
                log.exception("model %s failed", key)
            return [UnavailableError(f"{key.family} version {key.version} cannot answer: {error}")] * len(
                parts
            )

    def _model(self, key: ModelKey) -> Model:
        with self._lock:
            name = key.digest if key.digest in self._models else key
            if model := self._models.pop(name, None):
                self._models[name] = model
                return model
        model = Model(Bundle.from_bytes(self._fetch(key)), self._device)
        with self._lock:
            self._models[key.digest if model.manifest.upload else key] = model
            if len(self._models) > self._cached_max:
                del self._models[next(iter(self._models))]
            sizes = {n: m.manifest.upload.memory_mb for n, m in self._models.items() if m.manifest.upload}
            # The largest go first, so that they cannot push out other tenants' small ones.
            while sum(sizes.values()) > UPLOADS_MB_MAX:
                largest = max(sizes, key=sizes.__getitem__)
                del sizes[largest], self._models[largest]
        return model


def rows_in(inputs: Inputs) -> int:
    return len(next(iter(inputs.values())))
