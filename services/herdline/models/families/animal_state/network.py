"""GCL-Sheep: a variable graph, context prefixes and a causal transformer over patches.

Where it departs from the paper:
- The prior edges are those of its section 3.2.1, as its appendix is missing.
- The causal mask is added to the scores. Its equation 20 multiplies, which would hide nothing.
- Each node has a second channel that marks a filled gap, where the paper drops such windows.
- A domain token is sometimes replaced by "unknown" in training, so that an unseen one has a meaning.
- One trunk serves all indicators, with a linear head for each.
"""

from itertools import product

import torch
from torch import Tensor, nn

from herdline.domain.errors import InvalidError
from herdline.features.derived import WEATHER
from herdline.models.families.animal_state.context import DOMAIN_SIZES, EVENT_SIZES
from herdline.models.forecasting import layers
from herdline.models.forecasting.question import Question

PRIOR_EDGES = (
    *product(("nh3_ppm", "co2_ppm"), ("feeding_min", "rumination_min")),
    *product(("temp_c", "rh_pct"), ("active_min", "intense_min", "body_temp_c")),
    ("intense_min", "body_temp_c"),
    ("rumination_min", "feeding_min"),
    ("temp_c", "rh_pct"),
    ("pm25_ugm3", "pm10_ugm3"),
)
_PATCH, _STRIDE = 16, 8
_EMBEDDING = 16
_UNKNOWN_SHARE = 0.2


class VariableGraph(nn.Module):
    """Two graph convolutions at each hour, over the prior graph fused with a learned one."""

    prior: Tensor

    def __init__(self, names: list[str], width: int, prior_share: float) -> None:
        super().__init__()
        if not 0 <= prior_share <= 1:
            raise InvalidError(f"setting prior_share must be from 0 to 1, not {prior_share}")
        names = [name.removeprefix(WEATHER) for name in names]
        edges = [[(a, b) in PRIOR_EDGES or (b, a) in PRIOR_EDGES for b in names] for a in names]
        self.register_buffer("prior", torch.tensor(edges).float())
        self.prior_share = prior_share
        self.nodes = nn.Parameter(torch.randn(len(names), _EMBEDDING) * 0.3)
        self.convolutions = nn.ModuleList([nn.Linear(2, width), nn.Linear(width, width)])
        self.dropout = nn.Dropout(layers.DROPOUT)

    def adjacency(self) -> Tensor:
        """Equations 10 to 12."""
        learned = (self.nodes @ self.nodes.T).relu().softmax(-1)
        looped = self.prior_share * self.prior + (1 - self.prior_share) * learned
        looped = looped + torch.eye(len(self.prior), device=self.prior.device)
        degree = looped.sum(-1).rsqrt()
        return degree[:, None] * looped * degree

    def forward(self, nodes: Tensor) -> Tensor:
        """`[row, hour, node, channel]`"""
        adjacency = self.adjacency()
        for convolution in self.convolutions:
            nodes = self.dropout(convolution(adjacency @ nodes).relu())
        return nodes


class Prefix(nn.Module):
    """The domain's and the events' tokens, each level projected alone, then fused to `[row, token, width]`."""

    def __init__(self, width: int, length: int) -> None:
        super().__init__()
        self.tables = nn.ModuleList(nn.Embedding(size, _EMBEDDING) for size in (*DOMAIN_SIZES, *EVENT_SIZES))
        for table in self.tables.parameters():
            nn.init.normal_(table, std=0.02)
        self.domain = nn.Linear(len(DOMAIN_SIZES) * _EMBEDDING, width)
        self.events = nn.Linear(len(EVENT_SIZES) * _EMBEDDING, width)
        self.fuse, self.align = nn.Linear(2 * width, length * width), nn.Linear(width, width)
        self.shape = (length, width)

    def forward(self, domain: Tensor, events: Tensor) -> Tensor:
        if self.training:
            domain = domain * (torch.rand(domain.shape, device=domain.device) > _UNKNOWN_SHARE)
        tokens, count = torch.cat([domain, events], 1), len(DOMAIN_SIZES)
        vectors = [table(tokens[:, field]) for field, table in enumerate(self.tables)]
        levels = self.domain(torch.cat(vectors[:count], 1)), self.events(torch.cat(vectors[count:], 1))
        return self.align(self.fuse(torch.cat(levels, 1)).reshape(-1, *self.shape))


class Block(nn.Module):
    def __init__(self, width: int) -> None:
        super().__init__()
        self.attention, self.feed_forward = layers.Attention(width), layers.feed_forward(width)
        self.before, self.between = nn.LayerNorm(width), nn.LayerNorm(width)

    def forward(self, tokens: Tensor, mask: Tensor) -> Tensor:
        normal = self.before(tokens)
        tokens = tokens + self.attention(normal, normal, mask)
        return tokens + self.feed_forward(self.between(tokens))


class GclSheepNetwork(layers.ForecastNetwork):
    steps: Tensor
    positions: Tensor
    causal: Tensor

    def __init__(
        self,
        question: Question,
        *,
        width: int,
        depth: int,
        graph: bool,
        prefix: bool,
        patches: bool,
        prior_share: float,
        prefix_tokens: int,
        alignment: float,
    ) -> None:
        super().__init__(question)
        steps = layers.patch_steps(question.window, *((_PATCH, _STRIDE) if patches else (1, 1)))
        count = len(steps) + prefix * prefix_tokens
        self.blocks = nn.ModuleList(Block(width) for _ in range(depth))
        self.register_buffer("steps", steps)
        self.register_buffer("positions", layers.positions(count, width))
        self.register_buffer("causal", torch.full((count, count), -1e9).triu(1))
        names = [*question.variables, *question.around]
        self.graph = VariableGraph(names, width, prior_share) if graph else None
        self.hour = nn.Linear(self.series * (width if graph else 2), width)
        self.prefix, self.alignment = Prefix(width, prefix_tokens) if prefix else None, alignment
        self.patch, self.after = nn.Linear(steps.shape[1] * width, width), nn.LayerNorm(width)
        self.heads, self.horizon = (
            nn.Linear(count * width, self.variables * question.horizon),
            question.horizon,
        )

    def forward(self, values: Tensor, missing: Tensor, domain: Tensor, events: Tensor) -> Tensor:
        return self._run(values, missing, domain, events)[0]

    def loss(self, truth: Tensor, *arguments: Tensor) -> Tensor:
        """Equation 25: the squared error, and the KL divergence between the pooled series and prefix."""
        forecast, hours, prefix = self._run(*arguments)
        error = self.squared_error(forecast, truth)
        if prefix is None or not self.training:
            return error
        series, context = hours.mean(1).log_softmax(-1), prefix.mean(1).log_softmax(-1)
        return error + self.alignment * (series.exp() * (series - context)).sum(-1).mean()

    def _run(self, *arguments: Tensor) -> tuple[Tensor, Tensor, Tensor | None]:
        values, missing, domain, events = arguments
        nodes = torch.stack([self.standard(values), missing], -1).transpose(1, 2)
        hours = self.hour((self.graph(nodes) if self.graph else nodes).flatten(2))
        tokens = self.patch(hours[:, self.steps].flatten(2))
        prefix = self.prefix(domain, events) if self.prefix else None
        tokens = (tokens if prefix is None else torch.cat([prefix, tokens], 1)) + self.positions
        for block in self.blocks:
            tokens = block(tokens, self.causal)
        # Flattening many tokens would otherwise make the head's first updates far too large.
        flat = self.after(tokens).flatten(1) * len(self.positions) ** -0.5
        return self.in_units(self.heads(flat).reshape(-1, self.variables, self.horizon)), hours, prefix
