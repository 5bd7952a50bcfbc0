"""Training the default behavior model in NumPy: small networks that are averaged, and their ONNX graph.

The members are one batched computation, and differ by their starting weights and their noise.
"""

import math
from dataclasses import dataclass
from itertools import pairwise

import numpy as np
from onnx.helper import make_node
from scipy.special import log_softmax, softmax

from herdline.domain.time import Ints
from herdline.features.motion import Singles
from herdline.models.architecture import FitJob, Fitted
from herdline.models.families.behavior import adapt, augment
from herdline.models.onnx_graph import export_nodes

Z_MAX = 5
"""A feature counts as no more than this many standard deviations from its mean."""
_BATCH_ROWS = 128
_STEPS_MIN = 400
"""Epochs are added until there are this many updates, so that a small set is still learned."""
_WEIGHT_DECAY = 1e-2
_SQUARES_KEPT = 0.999
"""Adam's second beta."""
_NOISE_ROWS = 8192
_CALIBRATION_ROWS = 8192


@dataclass(frozen=True)
class Layers:
    """For each layer, `weights[member, before, after]` and `biases[member, 1, after]`."""

    weights: list[Singles]
    biases: list[Singles]

    @classmethod
    def untrained(cls, members: int, sizes: list[int], random: np.random.Generator) -> "Layers":
        shapes = [(members, before, after) for before, after in pairwise(sizes)]
        return cls(
            [(random.random(shape, np.float32) * 2 - 1) / shape[1] ** 0.5 for shape in shapes],
            [np.zeros((members, 1, after), np.float32) for after in sizes[1:]],
        )

    def activations(self, features: Singles) -> list[Singles]:
        """What each layer is given, then the logits, `[member, row, label]`."""
        found = [features]
        for weights, biases in zip(self.weights[:-1], self.biases[:-1], strict=True):
            found.append(np.maximum(found[-1] @ weights + biases, 0))
        return [*found, found[-1] @ self.weights[-1] + self.biases[-1]]

    def gradients(self, features: Singles, truth: Ints, left_out: Singles | float = 0) -> list[Singles]:
        """Of the loss, for the weights and then the biases, from `features[member, row, feature]`."""
        *given, logits = self.activations(features)
        slope, by_weights, by_biases = _loss_slope(logits + left_out, truth), [], []
        for layer in reversed(range(len(given))):
            by_weights.append(given[layer].mT @ slope)
            by_biases.append(slope.sum(axis=1, keepdims=True))
            if layer:
                slope = (slope @ self.weights[layer].mT) * (given[layer] > 0)
        return [*by_weights[::-1], *by_biases[::-1]]


def fit(graph: str, job: FitJob) -> Fitted:
    # It trains for a fixed time and chooses nothing, so the validation animals are learned from too.
    motion, copies = augment.varied(job.train + job.valid, job.seed)
    used, truth, hyper = augment.comparable(motion, copies), copies.truth, job.hyper
    random = np.random.default_rng(job.seed)
    center, spread = motion.mean(axis=0, dtype=np.float64), motion.std(axis=0, dtype=np.float64)
    center, scale = center.astype(np.float32), np.where(spread > 1e-6, spread, 1).astype(np.float32)
    if start := job.start:
        center, scale = (start.arrays[f"{graph}/scale.{name}"] for name in ("center", "scale"))
        used = start.arrays[f"{graph}/used"] > 0
    scaled = ((motion - center) / scale).clip(-Z_MAX, Z_MAX) * used
    shape = {"features": len(used), "members": hyper["members"], "width": hyper["width"]}
    sizes = [len(used), hyper["width"], hyper["width"], len(job.params["labels"])]
    layers = Layers.untrained(hyper["members"], sizes, random)
    if start:
        shape, layers = start.config["shape"], Layers(*adapt.inherited(graph, start, job.params["labels"]))
    # Drawing the noise afresh would take longer than the step itself.
    noise = hyper["noise"] * random.standard_normal((_NOISE_ROWS, len(used)), np.float32) * used
    _train(layers, scaled, truth, noise, job, random)
    # A few labels that it has just learned from would make it surer than it was.
    kept = start and float(start.arrays[f"{graph}/temperature"][0])
    temperature = kept or _temperature(layers, scaled, truth)
    layers.weights[0][:, ~used] = 0
    # These names are those of the torch form in `networks`, which runs the same weights on a GPU.
    arrays = {
        "scale.center": center,
        "scale.scale": scale,
        "used": used.astype(np.float32),
        "temperature": np.array([temperature], np.float32),
        **{f"weights.{layer}": weights for layer, weights in enumerate(layers.weights)},
        **{f"biases.{layer}": biases for layer, biases in enumerate(layers.biases)},
    }
    stored = Fitted({"shape": shape}, {f"{graph}/{name}": array for name, array in arrays.items()})
    return stored | _export(graph, layers, center, scale, temperature)


def _train(
    layers: Layers, scaled: Singles, truth: Ints, noise: Singles, job: FitJob, random: np.random.Generator
) -> None:
    """AdamW (Loshchilov and Hutter, 2019), on the one-cycle schedule."""
    hyper, batches = job.hyper, math.ceil(len(truth) / _BATCH_ROWS)
    epochs = max(hyper["epochs"], math.ceil(_STEPS_MIN / batches))
    members, peak_rate = (
        len(layers.weights[0]),
        hyper["learning_rate"] * (adapt.RATE_SHARE if job.start else 1),
    )
    left_out = adapt.left_out(job, job.start, truth) if job.start else None
    learned = [*layers.weights, *layers.biases]
    means, squares = ([np.zeros_like(array) for array in learned] for _ in range(2))
    for epoch in range(epochs):
        job.progress("Training", epoch, epochs)
        order = np.array_split(random.permutation(len(truth)), batches)
        for step, rows in enumerate(order, 1 + epoch * batches):
            noisy = noise[random.integers(len(noise), size=(members, len(rows)))] + scaled[rows]
            share, momentum = _one_cycle(step / (epochs * batches))
            rate = share * peak_rate
            mean_bias, square_bias = 1 - momentum**step, 1 - _SQUARES_KEPT**step
            gradients = layers.gradients(noisy, truth[rows], 0 if left_out is None else left_out[truth[rows]])
            for array, gradient, mean, square in zip(learned, gradients, means, squares, strict=True):
                mean += (1 - momentum) * (gradient - mean)
                square += (1 - _SQUARES_KEPT) * (np.square(gradient) - square)
                array *= 1 - rate * _WEIGHT_DECAY
                array -= rate / mean_bias * mean / (np.sqrt(square / square_bias) + 1e-8)
    job.progress("Training", epochs, epochs)


def _one_cycle(done: float) -> tuple[float, float]:
    """The share of the learning rate, which peaks when 30% is done, and the momentum, which dips then."""
    height = math.sin(math.pi / 2 * min(done / 0.3, (1 - done) / 0.7)) ** 2
    return height + (1 - height) * (0.04 if done < 0.3 else 0), 0.95 - 0.1 * height


def _loss_slope(logits: Singles, truth: Ints) -> Singles:
    """Of a cross-entropy in which a row counts by how much it looks like its label, since labels have mistakes.

    No row counts for nothing, and a label as a whole keeps half of its weight: else a rare one is given up.
    """
    chances, own = softmax(logits, axis=2), np.eye(logits.shape[2], dtype=np.float32)[truth]
    weight = chances[:, np.arange(len(truth)), truth] + 0.03
    by_label = weight.mean(axis=0) @ own / own.sum(axis=0).clip(1)
    weight /= np.minimum(2 * by_label, 1)[truth] * weight.size
    return (chances - own) * weight[..., None]


def _temperature(layers: Layers, scaled: Singles, truth: Ints) -> float:
    """What to divide the logits by: that loss makes a model surer than it should be."""
    some = slice(None, None, len(truth) // _CALIBRATION_ROWS + 1)
    logits, truth = layers.activations(scaled[some])[-1].mean(axis=0), truth[some]
    tried = np.linspace(1, 4, 13).tolist()
    return max(tried, key=lambda t: log_softmax(logits / t, axis=1)[np.arange(len(truth)), truth].sum())


def _export(graph: str, layers: Layers, center: Singles, scale: Singles, temperature: float) -> Fitted:
    """Each member is a chain of its own, whose products and activations ONNX Runtime fuses."""
    members, last = len(layers.weights[0]), len(layers.weights) - 1
    constants = {"center": center, "scale": scale, "low": np.array(-Z_MAX), "high": np.array(Z_MAX)}
    nodes = [
        make_node("Sub", ["x0", "center"], ["centered"]),
        make_node("Div", ["centered", "scale"], ["z"]),
        make_node("Clip", ["z", "low", "high"], ["scaled"]),
    ]
    for member in range(members):
        given = "scaled"
        for layer, (weights, biases) in enumerate(zip(layers.weights, layers.biases, strict=True)):
            name, share = f"{member}.{layer}", 1 / (members * temperature) if layer == last else 1
            constants |= {
                f"weights{name}": share * weights[member],
                f"biases{name}": share * biases[member, 0],
            }
            nodes.append(make_node("Gemm", [given, f"weights{name}", f"biases{name}"], [f"sum{name}"]))
            if layer < last:
                nodes.append(make_node("Relu", [f"sum{name}"], [given := f"hidden{name}"]))
    nodes.append(make_node("Sum", [f"sum{member}.{last}" for member in range(members)], ["logits"]))
    nodes.append(make_node("Softmax", ["logits"], ["y"]))
    return export_nodes(graph, nodes, len(center), layers.biases[-1].shape[2], constants)
