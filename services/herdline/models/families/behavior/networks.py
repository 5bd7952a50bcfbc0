"""Behavior's torch networks. Each gives probabilities from `forward`, and learns on `logits`."""

from collections.abc import Callable

import torch
from torch import Tensor, nn
from torch.nn import functional

from herdline.models.architecture import FitJob, Fitted
from herdline.models.families.behavior import augment
from herdline.models.networks import Schedule, Standardize, export, seeded, train

_NOISE_ROWS = 8192


class MotionMlp(nn.Module):
    """The members are one batched computation, and differ by their starting weights and their noise."""

    used: Tensor
    temperature: Tensor

    def __init__(self, labels: int, features: int, members: int, width: int) -> None:
        super().__init__()
        self.scale = Standardize(features)
        self.register_buffer("used", torch.ones(features))
        self.register_buffer("temperature", torch.ones(1))
        sizes = [(features, width), (width, width), (width, labels)]
        self.weights = nn.ParameterList(
            (torch.rand(members, *size) * 2 - 1) / size[0] ** 0.5 for size in sizes
        )
        self.biases = nn.ParameterList(torch.zeros(members, 1, size[1]) for size in sizes)

    def logits(self, motion: Tensor, noise: Tensor | None = None) -> Tensor:
        """`[member, row, label]`"""
        hidden = self.scale(motion).clamp(-5, 5)
        hidden = (hidden if noise is None else hidden + noise) * self.used
        hidden = (hidden @ self.weights[0] + self.biases[0]).relu()
        return (hidden @ self.weights[1] + self.biases[1]).relu() @ self.weights[2] + self.biases[2]

    def forward(self, motion: Tensor) -> Tensor:
        return (self.logits(motion).mean(dim=0) / self.temperature).softmax(dim=1)


def fit_motion_mlp(graph: str, job: FitJob) -> Fitted:
    # It trains for a fixed time and chooses nothing, so the validation animals are learned from too.
    motion, copies = augment.varied(job.train + job.valid, job.seed)
    labels, hyper, members = len(job.params["labels"]), job.hyper, job.hyper["members"]
    shape = {"features": motion.shape[1], "members": members, "width": hyper["width"]}

    def loss(network: MotionMlp, motion: Tensor, truth: Tensor) -> Tensor:
        # Drawing the noise afresh would take longer than the step itself.
        noise = noises[torch.randint(_NOISE_ROWS, (members, len(truth)))].to(truth.device)
        return _forgiving_loss(network.logits(motion, noise).flatten(0, 1), truth.repeat(members))

    schedule = Schedule(hyper["epochs"], 128, hyper["learning_rate"], 1e-2, one_cycle=True, steps_min=400)
    with seeded(job.seed):
        network, noises = (
            MotionMlp(labels, **shape),
            hyper["noise"] * torch.randn(_NOISE_ROWS, motion.shape[1]),
        )
        network.scale.fit(motion)
        network.used.copy_(torch.as_tensor(augment.comparable(motion, copies)))
        train(network, loss, schedule, job, (motion, copies.truth))
    with torch.no_grad():
        # That loss makes a model surer than it should be.
        every = slice(None, None, len(motion) // 8192 + 1)
        logits, truth = (
            network.logits(torch.as_tensor(motion[every])).mean(dim=0),
            torch.as_tensor(copies.truth[every]),
        )
        network.temperature.fill_(
            min(torch.linspace(1, 4, 13), key=lambda t: functional.cross_entropy(logits / t, truth).item())
        )
    return export(graph, network, motion) | Fitted({"shape": shape})


def _forgiving_loss(logits: Tensor, truth: Tensor) -> Tensor:
    """Cross-entropy in which a row counts by how much it looks like its label, since labels have mistakes.

    No row counts for nothing, and a label as a whole keeps half of its weight: else a rare one is given up.
    """
    misses = functional.cross_entropy(logits, truth, reduction="none")
    weight, own = (-misses.detach()).exp() + 0.03, functional.one_hot(truth, logits.shape[1]).float()
    by_label = (weight @ own) / own.sum(dim=0).clamp(min=1)
    return (misses * weight / (2 * by_label).clamp(max=1)[truth]).mean()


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
