"""PatchCrossFormer: patch and global tokens, an aggregator with a GRU, and cross-attention to the outdoors.

Where it departs from the paper:
- A target is measured from its last value and scaled by its spread in training. The paper's min-max scaling
  would tie a model to the season that it was trained in.
- Each token also reads where gaps were filled, as a gas analyzer may report only every 40 minutes.
- Its equation 12 leaves open which weighted token the GRU reads at step t. Here it is token t.
- There are up to three auxiliary series. With none, there is no cross-attention.
"""

import torch
from torch import Tensor, nn

from herdline.models.forecasting import layers
from herdline.models.forecasting.question import Question


class Aggregator(nn.Module):
    """Equations 10 to 16: the GRU's state weighs all the tokens before it reads the next."""

    def __init__(self, width: int, count: int, weighted: bool) -> None:
        super().__init__()
        self.score = nn.Linear(2 * width, 1) if weighted else None
        self.cell, self.count = nn.GRUCell(width, width), count

    def forward(self, tokens: Tensor) -> Tensor:
        """`[series, token, width]`"""
        states = [torch.zeros_like(tokens[:, 0])]
        for step in range(self.count):
            token = tokens[:, step]
            if self.score:
                pairs = torch.cat([states[-1][:, None].expand_as(tokens), tokens], -1)
                token = token * self.score(pairs).tanh().softmax(1)[:, step] * self.count
            states.append(self.cell(token, states[-1]))
        return torch.stack(states[1:], 1)


class Encoder(nn.Module):
    def __init__(self, width: int, count: int, aggregator: bool, cross_attention: bool) -> None:
        super().__init__()
        self.aggregator = Aggregator(width, count, aggregator)
        self.attention = layers.Attention(width) if cross_attention else None
        self.feed_forward = layers.feed_forward(width)
        self.between, self.after = nn.LayerNorm(width), nn.LayerNorm(width)

    def forward(self, tokens: Tensor, auxiliary: Tensor | None) -> Tensor:
        """`[row, variable, token, width]`, and `[row, series, width]`."""
        tokens = tokens + self.aggregator(tokens.flatten(0, 1)).reshape_as(tokens)
        if self.attention:
            tokens = tokens + self.attention(tokens.flatten(1, 2), auxiliary).reshape_as(tokens)
        tokens = self.between(tokens)
        return self.after(tokens + self.feed_forward(tokens))


class PatchCrossFormerNetwork(layers.ForecastNetwork):
    steps: Tensor
    positions: Tensor

    def __init__(
        self,
        question: Question,
        *,
        width: int,
        depth: int,
        patch: int,
        patches: bool,
        aggregator: bool,
        cross_attention: bool,
    ) -> None:
        super().__init__(question)
        patch = min(patch, question.window)
        steps = layers.patch_steps(question.window, patch, patch)
        count, crossing = 1 + patches * len(steps), cross_attention and bool(question.around)
        self.register_buffer("steps", steps)
        self.register_buffer("positions", layers.positions(max(count, len(question.around)), width))
        self.patch = nn.Linear(2 * patch, width) if patches else None
        self.whole = nn.Linear(2 * question.window, width)
        self.channel = nn.Linear(2 * question.window, width) if crossing else None
        self.encoders = nn.ModuleList(Encoder(width, count, aggregator, crossing) for _ in range(depth))
        self.heads = nn.ModuleList(nn.Linear(count * width, question.horizon) for _ in question.variables)
        self.count, self.auxiliaries = count, len(question.around)

    def forward(self, values: Tensor, missing: Tensor) -> Tensor:
        standard = self.standard(values)
        last = standard[..., -1:]
        series = torch.stack([standard - last, missing], -1)
        targets, others = series[:, : self.variables], series[:, self.variables :]
        tokens = self.whole(targets.flatten(2))[:, :, None]
        if self.patch:
            tokens = torch.cat([self.patch(targets[:, :, self.steps].flatten(3)), tokens], 2)
        tokens = tokens + self.positions[: self.count]
        auxiliary = (
            self.channel(others.flatten(2)) + self.positions[: self.auxiliaries] if self.channel else None
        )
        for encoder in self.encoders:
            tokens = encoder(tokens, auxiliary)
        # Small heads start the network near "no change", which is most of the answer.
        flat = tokens.flatten(2) * (0.1 / self.count)
        change = torch.stack([head(flat[:, variable]) for variable, head in enumerate(self.heads)], 1)
        return self.in_units(last[:, : self.variables] + change)
