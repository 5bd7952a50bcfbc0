"""The intake paper's network, and its adaptation to a new herd. Importing this imports torch."""

import warnings
from collections.abc import Callable
from functools import partial
from typing import Any

import numpy as np
import torch
from numpy.typing import NDArray
from scipy.stats import boxcox_normmax
from torch import Tensor, nn

from herdline.domain.errors import InvalidError
from herdline.models import networks
from herdline.models.architecture import FitJob, Fitted
from herdline.models.examples import Examples
from herdline.models.families.intake.engineered import WEEK, Vocabulary, week
from herdline.models.families.intake.inputs import grazing
from herdline.models.loaded_bundle import LoadedBundle
from herdline.models.networks import Schedule, Standardize

LOSSES: dict[str, Callable[..., Tensor]] = {
    "huber": nn.functional.smooth_l1_loss,
    "mse": nn.functional.mse_loss,
}
_UNKNOWN_SHARE = 0.1
"""How often training hides a trait, so that the unknown token learns to stand for the average."""


class BoxCox(nn.Module):
    """From kg to the standardized scale that the network learns on, and back."""

    power: Tensor

    def __init__(self) -> None:
        super().__init__()
        self.register_buffer("power", torch.ones(1))
        self.standardize = Standardize(1)

    def fit(self, kg: NDArray[Any]) -> None:
        power = boxcox_normmax(kg.astype(float), method="mle") if np.ptp(kg) else 1
        # A power of 0 would need a formula of its own, and 0.05 is as good as the logarithm.
        self.power.fill_(float(np.clip(power, 0.05, 2)))
        self.standardize.fit((torch.as_tensor(kg) ** self.power).numpy()[:, None])

    def forward(self, kg: Tensor) -> Tensor:
        """Box-Cox's shift and division are part of the standardizing."""
        return self.standardize(kg**self.power)

    def kg(self, scaled: Tensor) -> Tensor:
        return (scaled * self.standardize.scale + self.standardize.center).clamp(min=1e-6) ** (1 / self.power)


class IntakeLstm(nn.Module):
    """Stacked LSTM layers over a week, with embedded traits, and a head of two layers.

    It departs from the paper in reading no past intake unless asked, in masking gaps instead of imputing
    them from other days, and in clipping scaled inputs, which a new herd can take far outside training's.
    """

    def __init__(self, features: int, values: list[int], width: int, layers: int, dropout: float) -> None:
        super().__init__()
        self.scale, self.target = Standardize(features), BoxCox()
        sizes = [min(50, (count + 2) // 2) for count in values]
        self.embeddings = nn.ModuleList(
            nn.Embedding(n + 1, size) for n, size in zip(values, sizes, strict=True)
        )
        self.lstm = nn.LSTM(
            features + sum(sizes), width, layers, batch_first=True, dropout=dropout * (layers > 1)
        )
        self.head = nn.Sequential(
            nn.Linear(width, width // 2), nn.ReLU(), nn.Dropout(dropout), nn.Linear(width // 2, 1)
        )

    def scale_robustly(self, days: NDArray[Any]) -> None:
        """By the median and the interquartile range, or the whole range where most values are the same."""
        with warnings.catch_warnings(action="ignore", category=RuntimeWarning):
            least, low, median, high, most = np.nan_to_num(
                np.nanquantile(days[:, -1], (0, 0.25, 0.5, 0.75, 1), axis=0)
            )
        spread = np.where(high - low > 1e-6, high - low, most - least)
        self.scale.center.copy_(torch.as_tensor(median))
        # What never varied in training says nothing.
        self.scale.scale.copy_(torch.as_tensor(np.where(spread > 1e-6, spread, 1e30)))

    def encode(self, days: Tensor, codes: Tensor) -> Tensor:
        if self.training:
            codes = codes * (torch.rand(codes.shape, device=codes.device) > _UNKNOWN_SHARE)
        scaled = self.scale(days)
        traits = torch.cat([embed(codes[:, trait]) for trait, embed in enumerate(self.embeddings)], dim=1)
        parts = [
            torch.where(scaled.isnan(), 0, scaled).clamp(-5, 5),
            traits[:, None].expand(-1, days.shape[1], -1),
        ]
        return self.lstm(torch.cat(parts, dim=2))[0][:, -1]

    def forward(self, days: Tensor, codes: Tensor) -> Tensor:
        return self.target.kg(self.head(self.encode(days, codes))[:, 0])


def _loss(name: str, network: IntakeLstm, days: Tensor, codes: Tensor, kg: Tensor) -> Tensor:
    return LOSSES[name](network.head(network.encode(days, codes))[:, 0], network.target(kg))


def _head_loss(name: str, head: nn.Module, state: Tensor, target: Tensor, weight: Tensor) -> Tensor:
    return (LOSSES[name](head(state)[:, 0], target, reduction="none") * weight).mean()


def _schedule(job: FitJob) -> Schedule:
    epochs, batch_rows, learning_rate = (
        job.hyper[name] for name in ("epochs", "batch_rows", "learning_rate")
    )
    return Schedule(epochs, batch_rows, learning_rate, clip_norm=1, patience=15, plateau_patience=10)


def _arrays(examples: Examples, job: FitJob, traits: Vocabulary, window: int) -> list[NDArray[Any]]:
    """Windows, trait codes, kg, and whether each row is grazing."""
    parts = (
        (week(inputs, job.params, window), traits.codes(inputs["traits"]), chunk.truth[:, 0], grazing(inputs))
        for chunk in examples.chunks()
        for inputs in (chunk.inputs(),)
    )
    return [np.concatenate(column) for column in zip(*parts, strict=True)]


def fit(graph: str, job: FitJob) -> Fitted:
    traits, window = Vocabulary.of(job.train.inputs()["traits"]), job.hyper["window"]
    train, valid = (_arrays(part, job, traits, window)[:3] for part in (job.train, job.valid))
    sizes = {name: job.hyper[name] for name in ("width", "layers", "dropout")}
    shape = {"features": train[0].shape[2], "values": [len(known) for known in traits.known], **sizes}
    with networks.seeded(job.seed):
        network = IntakeLstm(**shape)
        network.scale_robustly(train[0])
        network.target.fit(train[2])
        networks.train(network, partial(_loss, job.hyper["loss"]), _schedule(job), job, train, valid)
    return networks.export(graph, network, *train[:2]) | Fitted(
        {"shape": shape, "traits": traits.known, "window": window}
    )


def adapt(graph: str, job: FitJob, start: LoadedBundle, network: nn.Module | None) -> Fitted:
    """Keep the scalers and the encoder, and train the head, or only its last bias."""
    traits, window = Vocabulary(start.config["traits"]), start.config.get("window", WEEK)
    if job.hyper["window"] not in (window, WEEK):
        raise InvalidError("window cannot change when starting from another model")
    assert isinstance(network, IntakeLstm)
    network.eval().requires_grad_(False)
    sets = []
    for part in (job.train, job.valid):
        days, codes, kg, grazes = _arrays(part, job, traits, window)
        batches = zip(torch.as_tensor(days).split(2048), torch.as_tensor(codes).split(2048), strict=True)
        state = torch.cat([network.encode(*batch) for batch in batches])
        weight = np.where(grazes, job.hyper["grazing_weight"], 1).astype(np.float32)
        sets.append([state.numpy(), network.target(torch.as_tensor(kg)).numpy(), weight / weight.mean()])
    bias = network.head.get_parameter("3.bias")
    (bias if job.hyper["adapt"] == "bias" else network.head).requires_grad_(True)
    # A new herd's level can be further off than small steps would ever take the bias.
    state, target, share = map(torch.as_tensor, sets[0])
    with torch.no_grad():
        bias.add_((share * (target - network.head(state)[:, 0])).mean())
    with networks.seeded(job.seed):
        networks.train(
            network.head, partial(_head_loss, job.hyper["loss"]), _schedule(job), job, sets[0], sets[1]
        )
    kept = {name: start.config[name] for name in ("shape", "traits")}
    return networks.export(graph, network, days, codes) | Fitted(kept | {"window": window})
