"""The parts that both papers' networks are made of. Importing this imports torch."""

import numpy as np
import torch
from torch import Tensor, nn

from herdline.domain.errors import InvalidError
from herdline.models.forecasting import gaps
from herdline.models.forecasting.gaps import Array
from herdline.models.forecasting.question import Question

DROPOUT = 0.1
_HEADS = 4


class ForecastNetwork(nn.Module):
    """Takes `values` and `missing`, `[row, variable then around, step]`; gives `[row, variable, ahead]`.

    Both are in the readings' own units: the scaling travels inside.
    """

    center: Tensor
    scale: Tensor
    scaled: Tensor

    def __init__(self, question: Question) -> None:
        super().__init__()
        self.variables, self.series = len(question.variables), len(question.variables) + len(question.around)
        self.register_buffer("center", torch.zeros(self.series, 1))
        self.register_buffer("scale", torch.ones(self.series, 1))
        self.register_buffer("scaled", torch.zeros(self.series, 1, dtype=torch.bool))

    def adapt(self, series: Array) -> None:
        """Take the scale of each series from training data, unless an earlier training has set it."""
        flat = np.moveaxis(series[..., -1:], 1, 0).reshape(self.series, -1).astype(np.float64)
        center = torch.as_tensor(gaps.mean(flat))
        spread = torch.as_tensor(gaps.mean(np.square(flat - gaps.mean(flat)))).sqrt()
        new = ~self.scaled & ~center.isnan()
        self.center[new] = center[new].float()
        self.scale[new] = torch.where(spread > 1e-6, spread, 1)[new].float()
        self.scaled |= new

    def standard(self, values: Tensor) -> Tensor:
        """A series that is wholly missing, or that training never saw, becomes its mean."""
        return torch.where(values.isnan() | ~self.scaled, 0, (values - self.center) / self.scale)

    def in_units(self, standard: Tensor) -> Tensor:
        return standard * self.scale[: self.variables] + self.center[: self.variables]

    def squared_error(self, forecast: Tensor, truth: Tensor) -> Tensor:
        """Each variable counts alike, however seldom it is measured."""
        known = ~truth.isnan()
        miss = (forecast - truth.nan_to_num()) / self.scale[: self.variables] * known
        return (miss.square().sum((0, 2)) / known.sum((0, 2)).clamp(min=1)).mean()

    def loss(self, truth: Tensor, *arguments: Tensor) -> Tensor:
        return self.squared_error(self(*arguments), truth)


class Attention(nn.Module):
    def __init__(self, width: int) -> None:
        super().__init__()
        if width % _HEADS:
            raise InvalidError(f"setting width must be a multiple of {_HEADS}, not {width}")
        self.query, self.key, self.value, self.out = (nn.Linear(width, width) for _ in range(4))
        self.head_width = width // _HEADS

    def forward(self, tokens: Tensor, others: Tensor, mask: Tensor | None = None) -> Tensor:
        """`[row, token, width]`. The mask is added to the scores."""
        query, key, value = (
            part.reshape(-1, part.shape[1], _HEADS, self.head_width).transpose(1, 2)
            for part in (self.query(tokens), self.key(others), self.value(others))
        )
        scores = query @ key.transpose(2, 3) * self.head_width**-0.5
        weights = (scores if mask is None else scores + mask).softmax(-1)
        return self.out((weights @ value).transpose(1, 2).flatten(2))


def feed_forward(width: int) -> nn.Module:
    return nn.Sequential(
        nn.Linear(width, 2 * width), nn.GELU(), nn.Dropout(DROPOUT), nn.Linear(2 * width, width)
    )


def positions(count: int, width: int) -> Tensor:
    """`[count, width]`: the sinusoidal encoding."""
    angle = torch.arange(count)[:, None] / 10_000 ** (torch.arange(0, width, 2) / width)
    return torch.stack([angle.sin(), angle.cos()], -1).flatten(1)


def patch_steps(window: int, length: int, stride: int) -> Tensor:
    """`[patch, step]`. The last patch ends at the origin; steps left over are the oldest."""
    if length > window:
        raise InvalidError(f"a patch of {length} steps does not fit in a window of {window}")
    return torch.arange((window - length) % stride, window - length + 1, stride)[:, None] + torch.arange(
        length
    )
