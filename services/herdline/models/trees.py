"""scikit-learn's fitted trees as ONNX graphs, so that a bundle holds no pickle and serving needs no scikit-learn.

scikit-learn keeps its boosted trees in private fields, so pyproject.toml caps its version. Raise the cap once
tests/models/test_trees.py passes on the new one.
"""

from collections import defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray
from onnx import helper

from herdline.models.architecture import Fitted
from herdline.models.onnx_graph import export_nodes


@dataclass(frozen=True)
class _Tree:
    """Arrays by node. A row goes left where its feature is at most the threshold."""

    leaf: NDArray[Any]
    feature: NDArray[Any]
    threshold: NDArray[Any]
    left: NDArray[Any]
    right: NDArray[Any]
    missing_left: NDArray[Any]
    values: NDArray[Any]
    """[node, column]: what a leaf adds to the outputs from `first_output` on."""
    first_output: int


def export_boosted(graph: str, models: Sequence[Any]) -> Fitted:
    """Histogram gradient boosting on the same numeric float32 features, where NaN is allowed.

    The graph gives `[row, output]` of raw scores, before any link or softmax: one for each regressor or
    two-label classifier, and one a label for other classifiers.
    """
    trees, base = [], list[float]()
    for model in models:
        for iteration in model._predictors:
            for output, predictor in enumerate(iteration, len(base)):
                names = ("is_leaf", "feature_idx", "num_threshold", "left", "right", "missing_go_to_left")
                leaf, feature, threshold, left, right, missing = (predictor.nodes[name] for name in names)
                values = predictor.nodes["value"][:, None]
                trees.append(_Tree(leaf > 0, feature, threshold, left, right, missing, values, output))
        base += model._baseline_prediction.ravel().tolist()
    return _export(graph, trees, base, models[0].n_features_in_)


def gains(model: Any) -> NDArray[Any]:
    """`[feature]`: how much the splits on each lowered the loss of a histogram gradient boosting model."""
    nodes = np.concatenate([predictor.nodes for iteration in model._predictors for predictor in iteration])
    splits = nodes[nodes["is_leaf"] == 0]
    return np.bincount(splits["feature_idx"], splits["gain"], model.n_features_in_)


def export_forest(graph: str, forest: Any) -> Fitted:
    """A forest classifier. The graph gives `[row, class]` of probabilities, in the order of `classes_`."""
    trees = (
        _Tree(
            tree.children_left < 0,
            tree.feature,
            tree.threshold,
            tree.children_left,
            tree.children_right,
            tree.missing_go_to_left,
            tree.value[:, 0] / len(forest.estimators_),
            0,
        )
        for tree in (estimator.tree_ for estimator in forest.estimators_)
    )
    return _export(graph, trees, [0.0] * len(forest.classes_), forest.n_features_in_)


def _export(graph: str, trees: Iterable[_Tree], base: list[float], features: int) -> Fitted:
    attributes: dict[str, Any] = defaultdict(list)
    for number, tree in enumerate(trees):
        # Rounding down keeps `x <= threshold` true for exactly the same float32 values.
        threshold = tree.threshold.astype(np.float32)
        threshold = np.where(
            threshold > tree.threshold, np.nextafter(threshold, np.float32(-np.inf)), threshold
        )
        counted = tree.leaf[:, None] & ((tree.values != 0) | (np.arange(tree.values.shape[1]) == 0))
        node, column = np.nonzero(counted)
        columns = {
            "nodes_treeids": np.full(len(tree.leaf), number),
            "nodes_nodeids": np.arange(len(tree.leaf)),
            "nodes_modes": np.where(tree.leaf, "LEAF", "BRANCH_LEQ"),
            "nodes_featureids": np.where(tree.leaf, 0, tree.feature),
            "nodes_values": threshold,
            "nodes_truenodeids": np.where(tree.leaf, 0, tree.left),
            "nodes_falsenodeids": np.where(tree.leaf, 0, tree.right),
            "nodes_missing_value_tracks_true": tree.missing_left,
            "target_treeids": np.full(len(node), number),
            "target_nodeids": node,
            "target_ids": tree.first_output + column,
            "target_weights": tree.values[node, column],
        }
        for name, values in columns.items():
            attributes[name] += values.tolist()
    ensemble = helper.make_node(
        "TreeEnsembleRegressor",
        ["x0"],
        ["y"],
        domain="ai.onnx.ml",
        n_targets=len(base),
        base_values=base,
        **attributes,
    )
    return export_nodes(graph, [ensemble], features, len(base))
