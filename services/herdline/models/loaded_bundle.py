"""A bundle whose graphs are ready to run: what an architecture predicts from."""

from collections.abc import Callable
from typing import Any

import numpy as np
from numpy.typing import NDArray

from herdline.models.bundle import Bundle

Graph = Callable[[tuple[NDArray[Any], ...]], NDArray[Any]]
UPLOAD_GRAPH_ROWS = (1, 2, 4, 8, 16, 32, 64)
"""An uploaded graph was tried with so many rows, and is never given any other number."""


class LoadedBundle:
    def __init__(self, bundle: Bundle) -> None:
        self.bundle, self.manifest, self.arrays = bundle, bundle.manifest, bundle.arrays
        self.params, self.config = self.manifest.params, self.manifest.config
        self._graphs = {name: self._open(name) for name in bundle.graphs}

    def run(self, graph: str, *arrays: NDArray[Any]) -> NDArray[Any]:
        """The first output of one of the bundle's graphs."""
        if not self.manifest.upload:
            return self._graphs[graph](arrays)
        parts, most = [], UPLOAD_GRAPH_ROWS[-1]
        for first in range(0, max(len(arrays[0]), 1), most):
            some = tuple(array[first : first + most] for array in arrays)
            count = len(some[0])
            if padding := next(rows for rows in UPLOAD_GRAPH_ROWS if rows >= count) - count:
                some = tuple(np.concatenate([a, np.zeros((padding, *a.shape[1:]), a.dtype)]) for a in some)
            parts.append(self._graphs[graph](some)[:count])
        return np.concatenate(parts)

    def _open(self, graph: str) -> Graph:
        import onnxruntime

        options = onnxruntime.SessionOptions()
        # Many sessions with a thread pool each fight over the cores, and an arena each keeps its peak memory.
        options.intra_op_num_threads = options.inter_op_num_threads = 1
        options.enable_cpu_mem_arena = False
        options.log_severity_level = 3
        # Left to guess, it reads bytes with a certain mark in a format of its own, which nothing here has checked.
        options.add_session_config_entry("session.load_model_format", "ONNX")
        session = onnxruntime.InferenceSession(self.bundle.graphs[graph], options, ["CPUExecutionProvider"])
        used = {node.name for node in session.get_inputs()}
        return lambda arrays: session.run(
            None, {f"x{i}": a for i, a in enumerate(arrays) if f"x{i}" in used}
        )[0]
