"""Behavior's torch networks. Each gives probabilities from `forward`, and learns on `logits`."""

from collections.abc import Callable

import numpy as np
import torch
from torch import Tensor, nn
from torch.nn import functional

from herdline.models.architecture import FitJob, Fitted
from herdline.models.examples import Examples
from herdline.models.networks import Schedule, Standardize, export, seeded, train

_ROWS_PER_LABEL_MAX = 40_000


class MotionMlp(nn.Module):
    """The members are one batched computation, and differ by their starting weights and their noise."""

    def __init__(self, labels: int, features: int, members: int, width: int) -> None:
        super().__init__()
        self.scale = Standardize(features)
        sizes = [(features, width), (width, width), (width, labels)]
        self.weights = nn.ParameterList(
            (torch.rand(members, *size) * 2 - 1) / size[0] ** 0.5 for size in sizes
        )
        self.biases = nn.ParameterList(torch.zeros(members, 1, size[1]) for size in sizes)

    def logits(self, motion: Tensor, noise: float = 0) -> Tensor:
        """`[member, row, label]`"""
        hidden = self.scale(motion).clamp(-6, 6)
        if noise:
            hidden = hidden + noise * torch.randn(len(self.weights[0]), *hidden.shape, device=hidden.device)
        hidden = functional.dropout((hidden @ self.weights[0] + self.biases[0]).relu(), 0.2, self.training)
        return (hidden @ self.weights[1] + self.biases[1]).relu() @ self.weights[2] + self.biases[2]

    def forward(self, motion: Tensor) -> Tensor:
        return self.logits(motion).softmax(dim=2).mean(dim=0)


class CnnBlstm(nn.Module):
    """From "An Intelligent Monitoring System for Sheep Behavior Based on ActiGraph Sensors", section 2.3.2.

    It keeps the epoch that does best on held-out animals, where the paper keeps the last.
    """

    def __init__(self, labels: int) -> None:
        super().__init__()
        self.scale = Standardize(5)
        self.convolutions = nn.Sequential(
            *(nn.Conv1d(5, 64, 3), nn.ReLU(), nn.MaxPool1d(2), nn.Dropout(0.3)),
            *(nn.Conv1d(64, 128, 3), nn.ReLU(), nn.MaxPool1d(2), nn.Dropout(0.3)),
        )
        self.lstm = nn.LSTM(128, 64, bidirectional=True)
        self.head = nn.Sequential(nn.Dropout(0.3), nn.Linear(128, 64), nn.ReLU(), nn.Linear(64, labels))

    def logits(self, signal: Tensor) -> Tensor:
        maps = self.convolutions(self.scale(signal).transpose(1, 2))
        _, (last, _) = self.lstm(maps.permute(2, 0, 1))
        return self.head(torch.cat([last[0], last[1]], dim=1))

    def forward(self, signal: Tensor) -> Tensor:
        return self.logits(signal).softmax(dim=1)


def fit_motion_mlp(graph: str, job: FitJob) -> Fitted:
    # It trains for a fixed time and chooses nothing, so the validation animals are learned from too.
    motion, truth = _arrays(job.train + job.valid, "motion", job.seed)
    labels, hyper = len(job.params["labels"]), job.hyper
    shape = {"features": motion.shape[1], "members": hyper["members"], "width": hyper["width"]}
    weights = _label_weights(truth, labels, power=0.5)

    def loss(network: MotionMlp, motion: Tensor, truth: Tensor) -> Tensor:
        logits = network.logits(motion, hyper["noise"])
        wanted = truth.repeat(len(logits))
        return functional.cross_entropy(
            logits.flatten(0, 1), wanted, weights.to(truth.device), label_smoothing=0.05
        )

    schedule = Schedule(hyper["epochs"], 256, hyper["learning_rate"], 1e-2, one_cycle=True, steps_min=300)
    with seeded(job.seed):
        network = MotionMlp(labels, **shape)
        network.scale.fit(motion)
        train(network, loss, schedule, job, (motion, truth))
    return export(graph, network, motion) | Fitted({"shape": shape})


def fit_on_signal(graph: str, build: Callable[[int], CnnBlstm], job: FitJob) -> Fitted:
    signal, truth = _arrays(job.train, "signal", job.seed)
    labels, hyper = len(job.params["labels"]), job.hyper
    weights = _label_weights(truth, labels, power=1)

    def loss(network: CnnBlstm, signal: Tensor, truth: Tensor) -> Tensor:
        return functional.cross_entropy(network.logits(signal), truth, weights.to(truth.device))

    schedule = Schedule(hyper["epochs"], hyper["batch_rows"], hyper["learning_rate"], patience=8)
    with seeded(job.seed):
        network = build(labels)
        network.scale.fit(signal)
        train(network, loss, schedule, job, (signal, truth), _arrays(job.valid, "signal", job.seed))
    return export(graph, network, signal)


def _arrays(examples: Examples, name: str, seed: int) -> tuple[np.ndarray, np.ndarray]:
    parts = [
        examples[examples.truth == label].sample(_ROWS_PER_LABEL_MAX, seed)
        for label in np.unique(examples.truth)
    ]
    chosen = sum(parts[1:], parts[0])
    return chosen.inputs()[name], chosen.truth


def _label_weights(truth: np.ndarray, labels: int, power: float) -> Tensor:
    """Rare labels count for more; one with no rows counts as the commonest."""
    counts = np.bincount(truth, minlength=labels)
    return torch.tensor((counts.max() / np.where(counts, counts, counts.max())) ** power, dtype=torch.float32)
