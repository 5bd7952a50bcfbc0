"""A bundle with its family and architecture, ready to answer: ONNX Runtime on the CPU, or torch on a GPU."""

from typing import TYPE_CHECKING

import numpy as np
from numpy.typing import NDArray

from herdline.domain.errors import InvalidError
from herdline.domain.predictions import Inputs
from herdline.models.bundle import Bundle
from herdline.models.examples import Examples
from herdline.models.family import family_named
from herdline.models.loaded_bundle import Graph, LoadedBundle

if TYPE_CHECKING:
    import torch

UPLOAD_ROWS = 256
"""An uploaded model was tried with so many rows, and is never given more at once."""


class Model(LoadedBundle):
    def __init__(self, bundle: Bundle, device: str | None = None) -> None:
        """With a torch `device`, networks run there unless they were uploaded; all else runs in ONNX Runtime."""
        self.family = family = family_named(bundle.manifest.family)
        if not family.can_feed(bundle.manifest.params):
            raise InvalidError(
                f"this {family.name} model is from a later Herdline; upgrade, or train it again"
            )
        self.architecture = family.architecture(bundle.manifest.architecture)
        self._device = None if bundle.manifest.upload else device
        super().__init__(bundle)

    def predict(self, inputs: Inputs) -> NDArray[np.float32]:
        if self.manifest.upload and (rows := len(next(iter(inputs.values())))) > UPLOAD_ROWS:
            parts = (slice(first, first + UPLOAD_ROWS) for first in range(0, rows, UPLOAD_ROWS))
            return np.concatenate([self.predict({n: a[part] for n, a in inputs.items()}) for part in parts])
        return self.architecture.predict(self, inputs).astype(np.float32, copy=False)

    def predict_all(self, examples: Examples) -> NDArray[np.float32]:
        return np.concatenate([self.predict(chunk.inputs()) for chunk in examples.chunks()])

    def network(self, graph: str) -> "torch.nn.Module | None":
        """A graph's torch form with its trained weights."""
        return self.architecture.trained_network(graph, self.bundle)

    def _open(self, graph: str) -> Graph:
        if self._device and (network := self.network(graph)) is not None:
            from herdline.models.networks import on_device

            return on_device(network, self._device)
        return super()._open(graph)
