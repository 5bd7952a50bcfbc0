"""A bundle made ready to answer: ONNX Runtime on the CPU, or torch on a GPU."""

from collections.abc import Callable
from typing import TYPE_CHECKING, Any

import numpy as np
from numpy.typing import NDArray

from herdline.domain.errors import InvalidError
from herdline.domain.predictions import Inputs
from herdline.models.bundle import Bundle
from herdline.models.examples import Examples
from herdline.models.family import family_named

if TYPE_CHECKING:
    import torch

Graph = Callable[[tuple[NDArray[Any], ...]], NDArray[Any]]


class Model:
    def __init__(self, bundle: Bundle, device: str | None = None) -> None:
        """With a torch `device`, networks run there; everything else runs in ONNX Runtime."""
        self.bundle, self.manifest, self.arrays = bundle, bundle.manifest, bundle.arrays
        self.params, self.config = self.manifest.params, self.manifest.config
        self.family = family = family_named(self.manifest.family)
        if not family.can_feed(self.params):
            raise InvalidError(
                f"this {family.name} model is from a later Herdline; upgrade, or train it again"
            )
        self.architecture = family.architecture(self.manifest.architecture)
        self._graphs = {name: self._open(name, device) for name in bundle.graphs}

    def predict(self, inputs: Inputs) -> NDArray[np.float32]:
        return self.architecture.predict(self, inputs).astype(np.float32, copy=False)

    def predict_all(self, examples: Examples) -> NDArray[np.float32]:
        return np.concatenate([self.predict(chunk.inputs()) for chunk in examples.chunks()])

    def run(self, graph: str, *arrays: NDArray[Any]) -> NDArray[Any]:
        """The first output of one of the bundle's graphs."""
        return self._graphs[graph](arrays)

    def network(self, graph: str) -> "torch.nn.Module | None":
        """A graph's torch form with its trained weights."""
        network = self.architecture.network(graph, self.manifest)
        if network is not None:
            import torch

            own = {name: array for name, array in self.arrays.items() if name.startswith(f"{graph}/")}
            network.load_state_dict(
                {name.split("/", 1)[1]: torch.tensor(array) for name, array in own.items()}
            )
        return network

    def _open(self, graph: str, device: str | None) -> Graph:
        if device and (network := self.network(graph)) is not None:
            from herdline.models.networks import on_device

            return on_device(network, device)
        import onnxruntime

        options = onnxruntime.SessionOptions()
        # Many sessions with a thread pool each fight over the cores, and an arena each keeps its peak memory.
        options.intra_op_num_threads = options.inter_op_num_threads = 1
        options.enable_cpu_mem_arena = False
        options.log_severity_level = 3
        session = onnxruntime.InferenceSession(self.bundle.graphs[graph], options, ["CPUExecutionProvider"])
        used = {node.name for node in session.get_inputs()}
        return lambda arrays: session.run(
            None, {f"x{i}": a for i, a in enumerate(arrays) if f"x{i}" in used}
        )[0]
