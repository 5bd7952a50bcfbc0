"""A plain recurrent forecaster. Importing this imports torch."""

import torch
from torch import Tensor, nn

from herdline.models.forecasting import layers
from herdline.models.forecasting.question import Question

_LAYERS = {"rnn": nn.RNN, "gru": nn.GRU, "lstm": nn.LSTM}


class RecurrentNetwork(layers.ForecastNetwork):
    """The baselines of the PatchCrossFormer paper, section 3.2: tanh layers, and a linear head on the last state.

    Like our PatchCrossFormer it measures each series from its last value and is told of gaps, so that the two differ
    only in their layers.
    """

    def __init__(self, question: Question, cell: str, *, width: int, depth: int) -> None:
        super().__init__(question)
        self.recurrent = _LAYERS[cell](2 * self.series, width, depth)
        self.head = nn.Linear(width, self.variables * question.horizon)
        self.horizon = question.horizon

    def forward(self, values: Tensor, missing: Tensor) -> Tensor:
        standard = self.standard(values)
        last = standard[..., -1:]
        states, _ = self.recurrent(torch.cat([standard - last, missing], 1).permute(2, 0, 1))
        change = self.head(states[-1]).reshape(-1, self.variables, self.horizon)
        return self.in_units(last[:, : self.variables] + change)
