"""Going on from another farm's `motion_mlp`, with a few labels of this farm's own.

The scaling of the features stays, and the networks learn on slowly. What the farm has not labelled is not forgotten,
and a label that the model did not know gets an output of its own.
"""

import numpy as np

from herdline.domain.errors import InvalidError
from herdline.domain.time import Ints
from herdline.features.motion import Singles
from herdline.models.architecture import FitJob
from herdline.models.loaded_bundle import LoadedBundle

RATE_SHARE = 0.3
"""Of the learning rate."""
_LAYERS = 3


def inherited(graph: str, start: LoadedBundle, labels: list[str]) -> tuple[list[Singles], list[Singles]]:
    """Copies of the model's weights and biases, with an output for each of these labels."""
    shape, known = start.config["shape"], start.params["labels"]
    sizes = [shape["features"], shape["width"], shape["width"], len(known)]
    weights, biases = (
        [start.arrays[f"{graph}/{name}.{layer}"].astype(np.float32) for layer in range(_LAYERS)]
        for name in ("weights", "biases")
    )
    if [array.shape for array in weights] != [(shape["members"], *sizes[n : n + 2]) for n in range(_LAYERS)]:
        raise InvalidError("the weights of the model to start from do not have the shape that it states")
    places = np.equal.outer(np.array(known, object), np.array(labels, object)).astype(np.float32)
    weights[-1], biases[-1] = weights[-1] @ places, biases[-1] @ places
    return weights, biases


def left_out(job: FitJob, start: LoadedBundle, truth: Ints) -> Singles:
    """`[truth, label]`, to add to the logits: a label that the farm has no example of is no rival to the old ones.

    Every step would otherwise teach the model never to say it. A new label competes with all, since it may be the
    farm's word for an old one.
    """
    labels = job.params["labels"]
    old, absent = np.isin(labels, start.params["labels"]), ~np.isin(np.arange(len(labels)), truth)
    return np.where(old[:, None] & absent, -1e4, 0).astype(np.float32)
