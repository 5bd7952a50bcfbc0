"""The stress paper's network. Importing this imports torch."""

from typing import Any

import numpy as np
import torch
from numpy.typing import NDArray
from torch import Tensor, nn

from herdline.models import networks
from herdline.models.architecture import FitJob, Fitted
from herdline.models.networks import Arrays, Schedule, Standardize


class FftLstm(nn.Module):
    """An LSTM of 144 units over 24 hours of budgets, joined to the FFT figures, then 36 dense units.

    It departs from the paper in having a head for this hour and one for the next, a mask for gaps, and the
    usual tanh where the paper has ReLU, which cuDNN and ONNX Runtime's fast LSTM lack. The class weights
    that it learns with are taken out of its probabilities again, so that they can be read as chances.
    """

    class_weights: Tensor

    def __init__(self, channels: int, figures: int, dropout: float = 0.0) -> None:
        super().__init__()
        self.scale_hours, self.scale_figures = Standardize(channels), Standardize(figures)
        self.lstm = nn.LSTM(2 * channels, 144, batch_first=True)
        self.state = nn.Sequential(nn.BatchNorm1d(144), nn.Dropout(dropout))
        self.head = nn.Sequential(nn.Linear(144 + figures, 36), nn.ReLU(), nn.Linear(36, 6))
        self.register_buffer("class_weights", torch.ones(3))

    def logits(self, hours: Tensor, figures: Tensor) -> Tensor:
        """`[row, ahead, level]`"""
        known = torch.cat([_filled(self.scale_hours(hours)), hours.isnan().float()], dim=2)
        state = self.state(self.lstm(known)[0][:, -1])
        return self.head(torch.cat([state, _filled(self.scale_figures(figures))], dim=1)).reshape(-1, 2, 3)

    def forward(self, hours: Tensor, figures: Tensor) -> Tensor:
        return (self.logits(hours, figures) - self.class_weights.log()).softmax(dim=2)


def _filled(scaled: Tensor) -> Tensor:
    return torch.where(scaled.isnan(), 0, scaled).clamp(-8, 8)


def _loss(network: FftLstm, hours: Tensor, figures: Tensor, levels: Tensor) -> Tensor:
    logits = network.logits(hours, figures).transpose(1, 2)
    return nn.functional.cross_entropy(logits, levels, network.class_weights)


def fit(graph: str, job: FitJob, train: Arrays, valid: Arrays) -> tuple[Fitted, NDArray[Any]]:
    """From hours, figures and levels. Also gives its chances on `valid`."""
    hyper = job.hyper
    # Batch normalization cannot take a last batch of one row.
    train = [array[int(len(array) % hyper["batch_rows"] == 1) :] for array in train]
    hours, figures, levels = train
    with networks.seeded(job.seed):
        network = FftLstm(hours.shape[2], figures.shape[1], hyper["dropout"])
        network.scale_hours.fit(np.nan_to_num(hours))
        network.scale_figures.fit(np.nan_to_num(figures))
        counts = np.bincount(levels.ravel(), minlength=3).clip(1)
        network.class_weights.copy_(torch.as_tensor(counts.mean() / counts))
        schedule = Schedule(
            hyper["epochs"], hyper["batch_rows"], hyper["learning_rate"], clip_norm=1, one_cycle=True
        )
        networks.train(network, _loss, schedule, job, train, valid)
    run = networks.on_device(network, "cpu")
    chances = [
        run([array[first : first + 2048] for array in valid[:2]]) for first in range(0, len(valid[0]), 2048)
    ]
    return networks.export(graph, network, hours, figures), np.concatenate(chances)
