"""Which ONNX graphs an upload may hold: those whose time and memory do not depend on the values that they are given.

A trial on one input then speaks for every input of that shape. So there is no loop or branch, no shape that is
worked out from the data, and no tree without a bottom. Nothing may point to a file.
"""

import math
import re

import numpy as np
import onnx
from onnx import AttributeProto, GraphProto, NodeProto, TensorProto

from herdline.domain.errors import InvalidError, LimitError

ROW_VALUES_MAX = 100_000
_NODES_MAX = 10_000
_TREE_STEPS_MAX = 50_000
_TREES = "TreeEnsembleRegressor"
_PLAIN = (
    "Abs Add And AveragePool BatchNormalization Cast Ceil Clip Concat Constant Conv Cos Div Einsum Elu Equal Erf Exp"
    " Flatten Floor Gather Gelu Gemm GlobalAveragePool Greater GreaterOrEqual Identity IsNaN LayerNormalization"
    " LeakyRelu Less LessOrEqual Log LogSoftmax MatMul Max MaxPool Min Mod Mul Neg Not Or Pow Reciprocal Relu Shape"
    " Sigmoid Sign Sin Softmax Softplus Sqrt Sub Sum Tanh Transpose Where"
)
_SIZED_BY_LATER_INPUTS = (
    "Expand Pad ReduceL2 ReduceMax ReduceMean ReduceMin ReduceProd ReduceSum Reshape Slice Split Squeeze Tile Trilu"
    " Unsqueeze"
)
_SIZES = {
    **dict.fromkeys(_PLAIN.split(), slice(0)),
    **dict.fromkeys(_SIZED_BY_LATER_INPUTS.split(), slice(1, None)),
    **dict.fromkeys(("ConstantOfShape", "Range"), slice(None)),
    **dict.fromkeys(("GRU", "LSTM", "RNN"), slice(4, 5)),
}
"""Each operator that is allowed, with those of its inputs whose values decide how large its work is."""
_FLAT_ATTRIBUTES = {
    getattr(AttributeProto, kind)
    for kind in ("FLOAT", "FLOATS", "INT", "INTS", "STRING", "STRINGS", "TENSOR")
}
_TREE_ATTRIBUTES = {
    *(f"nodes_{name}" for name in ("treeids", "nodeids", "modes", "featureids", "values")),
    *(f"nodes_{name}" for name in ("truenodeids", "falsenodeids", "missing_value_tracks_true")),
    *(f"target_{name}" for name in ("treeids", "nodeids", "ids", "weights")),
    *("n_targets", "base_values"),
}


def check_graph(data: bytes) -> dict[int, tuple[list[int], np.dtype]]:
    """Refuse a graph that breaks a rule. Return the shape of one row, and the type, of each input by its number."""
    model = onnx.ModelProto.FromString(data)
    graph = model.graph
    if len(graph.node) > _NODES_MAX:
        raise LimitError(f"a graph may have {_NODES_MAX:,} nodes at most")
    attributes = [attribute for node in graph.node for attribute in node.attribute]
    tensors = (*graph.initializer, *(attribute.t for attribute in attributes))
    if any(tensor.data_location != TensorProto.DEFAULT or tensor.external_data for tensor in tensors):
        raise InvalidError("a graph may not refer to external data")
    for node in graph.node:
        known = (
            node.op_type in _SIZES
            if not node.domain
            else (node.domain, node.op_type) == ("ai.onnx.ml", _TREES)
        )
        if not known:
            raise InvalidError(f"a graph may not use the operator {node.op_type[:80]!r}")
    nested = any(a.type not in _FLAT_ATTRIBUTES or a.HasField("g") for a in attributes)
    if nested or model.functions or model.training_info or graph.sparse_initializer:
        raise InvalidError("a graph may hold no functions, inner graphs or sparse tensors")
    if any(node.domain for node in graph.node):
        _check_trees(graph)
    else:
        _check_flow(model)
    return dict(map(_row_of, graph.input))


def _row_of(given: onnx.ValueInfoProto) -> tuple[int, tuple[list[int], np.dtype]]:
    tensor = given.type.tensor_type
    row = [dimension.dim_value for dimension in tensor.shape.dim[1:]]
    if not re.fullmatch(r"x\d", given.name) or not tensor.shape.dim or min(row, default=1) < 1:
        raise InvalidError("a graph's inputs must be x0, x1 and so on, with rows of a fixed shape")
    if math.prod(row) > ROW_VALUES_MAX:
        raise LimitError(f"a row of a graph's input may have {ROW_VALUES_MAX:,} values at most")
    return int(given.name[1]), (row, onnx.helper.tensor_dtype_to_np_dtype(tensor.elem_type))


def _check_flow(model: onnx.ModelProto) -> None:
    """Follow the data through the nodes. Its shape may size the work, but its values may not."""
    del model.graph.value_info[:]
    graph = onnx.shape_inference.infer_shapes(model).graph
    types = {value.name: value.type.tensor_type.elem_type for value in (*graph.value_info, *graph.output)}
    from_data = {given.name for given in graph.input}
    made = {"", *from_data, *(tensor.name for tensor in graph.initializer)}
    for node in graph.node:
        outputs = set(node.output) - {""}
        if not made.issuperset(node.input) or made & outputs:
            raise InvalidError("a graph's nodes must be in order, and each value made once")
        made |= outputs
        if from_data.intersection(node.input[_SIZES[node.op_type]]):
            raise InvalidError(f"a graph's {node.op_type} may not take its size from the data")
        if from_data.intersection(node.input) and node.op_type != "Shape":
            from_data |= outputs
            # Dividing whole numbers by zero ends the process.
            whole = types.get(node.output[0]) not in (TensorProto.FLOAT, TensorProto.DOUBLE)
            if whole and node.op_type in ("Div", "Mod", "Pow"):
                raise InvalidError(f"a graph's {node.op_type} may not work on whole numbers from the data")


def _check_trees(graph: GraphProto) -> None:
    """Trees as `models.trees` writes them: alone in their graph, each node numbered after its parent."""
    node: NodeProto = graph.node[0]
    given = {attribute.name: attribute for attribute in node.attribute}
    if len(graph.node) > 1 or len(given) != len(node.attribute) or set(given) != _TREE_ATTRIBUTES:
        raise InvalidError("a graph of trees may hold only what Herdline writes in one")
    ints = {name: np.array(attribute.ints, np.int64) for name, attribute in given.items()}
    number, targets = ints["nodes_nodeids"], given["n_targets"].i
    roots, tree = np.flatnonzero(number == 0), np.cumsum(number == 0) - 1
    sizes, branch = np.diff(roots, append=len(number)), np.array(given["nodes_modes"].strings) != b"LEAF"
    children = np.stack([ints["nodes_truenodeids"], ints["nodes_falsenodeids"]])
    leaves = roots[ints["target_treeids"]] + ints["target_nodeids"]
    sound = (
        np.array_equal(tree, ints["nodes_treeids"])
        and np.array_equal(roots[tree] + number, np.arange(len(number)))
        and ((children > number) & (children < sizes[tree]))[:, branch].all()
        and ints["nodes_featureids"].min() >= 0
        and ints["nodes_featureids"].max() < ROW_VALUES_MAX
        and 0 <= ints["target_ids"].min() <= ints["target_ids"].max() < targets
        and np.bincount(leaves.clip(0, len(number))).max() <= targets
    )
    if not sound:
        raise InvalidError("the graph's trees are not sound: a node leads back, or to nothing")
    steps, level = len(roots) * targets, roots
    while len(level := level[branch[level]]) and steps <= _TREE_STEPS_MAX:
        steps += len(np.unique(tree[level]))
        level = np.unique(roots[tree[level]] + children[:, level])
    if steps > _TREE_STEPS_MAX:
        raise LimitError(f"a graph's trees may take {_TREE_STEPS_MAX:,} steps for a row at most")
