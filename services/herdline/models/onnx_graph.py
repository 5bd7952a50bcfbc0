"""ONNX graphs that are written node by node, for the models that are trained without torch."""

from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np
from numpy.typing import NDArray
from onnx import NodeProto, TensorProto, helper, numpy_helper

from herdline.models.architecture import Fitted


def export_nodes(
    graph: str,
    nodes: Sequence[NodeProto],
    features: int,
    outputs: int,
    constants: Mapping[str, NDArray[Any]] | None = None,
) -> Fitted:
    """The nodes read `x0[row, feature]` and the constants, and write `y[row, output]`, all in float32."""
    x, y = (
        helper.make_tensor_value_info(name, TensorProto.FLOAT, [None, width])
        for name, width in (("x0", features), ("y", outputs))
    )
    stored = [numpy_helper.from_array(np.asarray(a, np.float32), n) for n, a in (constants or {}).items()]
    opsets = [helper.make_opsetid("", 17), helper.make_opsetid("ai.onnx.ml", 3)]
    model = helper.make_model(
        helper.make_graph(nodes, graph, [x], [y], stored), opset_imports=opsets, ir_version=8
    )
    return Fitted(graphs={graph: model.SerializeToString()})
