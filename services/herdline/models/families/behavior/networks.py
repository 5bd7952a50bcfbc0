"""Behavior's torch networks. Each gives probabilities from `forward`."""

from collections.abc import Callable

import torch
from torch import Tensor, nn
from torch.nn import functional

from herdline.models.architecture import FitJob, Fitted
from herdline.models.families.behavior import augment
from herdline.models.families.behavior.mlp import Z_MAX
from herdline.models.networks import Schedule, Standardize, export, seeded, train


class MotionMlp(nn.Module):
    """The default as `mlp` trains it, in the form that runs on a GPU."""

    used: Tensor
    temperature: Tensor

    def __init__(self, labels: int, features: int, members: int, width: int) -> None:
        super().__init__()
        self.scale = Standardize(features)
        self.register_buffer("used", torch.ones(features))
        self.register_buffer("temperature", torch.ones(1))
        sizes = [(features, width), (width, width), (width, labels)]
        self.weights = nn.ParameterList(torch.zeros(members, *size) for size in sizes)
        self.biases = nn.ParameterList(torch.zeros(members, 1, size[1]) for size in sizes)

    def forward(self, motion: Tensor) -> Tensor:
        hidden = self.scale(motion).clamp(-Z_MAX, Z_MAX) * self.used
        hidden = (hidden @ self.weights[0] + self.biases[0]).relu()
        logits = (hidden @ self.weights[1] + self.biases[1]).relu() @ self.weights[2] + self.biases[2]
        return (logits.mean(dim=0) / self.temperature).softmax(dim=1)


class SignalNetwork(nn.Module):
    """From "An Intelligent Monitoring System for Sheep Behavior Based on ActiGraph Sensors", section 2.3.2.

    Its LSTM, BLSTM and CNN-BLSTM. They keep the epoch that does best on held-out animals, and stop eight epochs
    after it, where the paper keeps the fortieth.
    """

    def __init__(self, labels: int, convolve: bool, both_ways: bool) -> None:
        super().__init__()
        self.scale = Standardize(5)
        self.convolutions = nn.Sequential()
        for before, after in ((5, 64), (64, 128)) if convolve else ():
            self.convolutions.extend(
                [nn.Conv1d(before, after, 3), nn.ReLU(), nn.MaxPool1d(2), nn.Dropout(0.3)]
            )
        self.lstm = nn.LSTM(128 if convolve else 5, 64, bidirectional=both_ways)
        self.head = nn.Sequential(
            nn.Dropout(0.3), nn.Linear(128 if both_ways else 64, 64), nn.ReLU(), nn.Linear(64, labels)
        )

    def logits(self, signal: Tensor) -> Tensor:
        maps = self.convolutions(self.scale(signal).transpose(1, 2))
        _, (last, _) = self.lstm(maps.permute(2, 0, 1))
        return self.head(last.transpose(0, 1).flatten(1))

    def forward(self, signal: Tensor) -> Tensor:
        return self.logits(signal).softmax(dim=1)


def fit_on_signal(graph: str, build: Callable[[], SignalNetwork], job: FitJob) -> Fitted:
    signal, truth = augment.signals(job.train, job.seed)
    data = augment.smote(signal, truth, job.seed) if job.hyper["smote"] else (signal, truth)

    def loss(network: SignalNetwork, signal: Tensor, truth: Tensor) -> Tensor:
        return functional.cross_entropy(network.logits(signal), truth)

    schedule = Schedule(job.hyper["epochs"], job.hyper["batch_rows"], job.hyper["learning_rate"], patience=8)
    with seeded(job.seed):
        network = build()
        network.scale.fit(signal)
        train(network, loss, schedule, job, data, augment.signals(job.valid, job.seed))
    return export(graph, network, signal)
