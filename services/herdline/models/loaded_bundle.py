"""A bundle whose graphs are ready to run: what an architecture predicts from."""

from collections.abc import Callable
from typing import Any

from numpy.typing import NDArray

from herdline.models.bundle import Bundle

Graph = Callable[[tuple[NDArray[Any], ...]], NDArray[Any]]


class LoadedBundle:
    def __init__(self, bundle: Bundle) -> None:
        self.bundle, self.manifest, self.arrays = bundle, bundle.manifest, bundle.arrays
        self.params, self.config = self.manifest.params, self.manifest.config
        self._graphs = {name: self._open(name) for name in bundle.graphs}

    def run(self, graph: str, *arrays: NDArray[Any]) -> NDArray[Any]:
        """The first output of one of the bundle's graphs."""
        return self._graphs[graph](arrays)

    def _open(self, graph: str) -> Graph:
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
