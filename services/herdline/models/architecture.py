"""One way to answer a family's question: how it learns, and how it predicts from its bundle."""

from abc import ABC, abstractmethod
from dataclasses import dataclass, field
from typing import TYPE_CHECKING, Any, ClassVar

from numpy.typing import NDArray

from herdline.domain.errors import InvalidError
from herdline.domain.predictions import Inputs, Manifest, Params
from herdline.domain.progress import Progress, silent
from herdline.models.bundle import Bundle
from herdline.models.examples import Examples
from herdline.models.extras import NEEDS_TORCH, has_torch
from herdline.models.loaded_bundle import LoadedBundle

if TYPE_CHECKING:
    import optuna
    import torch


@dataclass(frozen=True)
class FitJob:
    """`valid` is for stopping, choosing and calibrating. Test data is never here."""

    train: Examples
    valid: Examples
    params: Params
    hyper: Params
    seed: int = 0
    progress: Progress = silent
    start: LoadedBundle | None = None
    """A model of the same architecture and params to go on from."""
    trial: "optuna.Trial | None" = None
    """Set while tuning, so that the loop can report to it and be pruned."""


@dataclass(frozen=True)
class Fitted:
    config: Params = field(default_factory=dict)
    arrays: dict[str, NDArray[Any]] = field(default_factory=dict)
    graphs: dict[str, bytes] = field(default_factory=dict)

    def __or__(self, other: "Fitted") -> "Fitted":
        return Fitted(self.config | other.config, self.arrays | other.arrays, self.graphs | other.graphs)


class Architecture(ABC):
    """Its module imports no torch or scikit-learn at the top: gateways and streams load it too."""

    name: str
    hyper: ClassVar[Params] = {}
    """The settings that `--set NAME=VALUE` may change, with their defaults."""
    can_continue = False
    """Whether `fit` makes use of `FitJob.start`."""
    needs_torch = False
    """Whether `fit` does. No model needs it to answer on a CPU."""
    holds_records = False
    """Whether a bundle keeps some of the very rows that it learned from. Such a one is not exported."""

    def can_train(self) -> bool:
        return not self.needs_torch or has_torch()

    def check_can_train(self) -> None:
        if not self.can_train():
            raise InvalidError(f"training {self.name} {NEEDS_TORCH}")

    def fit(self, job: FitJob) -> Fitted:
        """Learn. An architecture with nothing to learn keeps this."""
        return Fitted()

    @abstractmethod
    def predict(self, model: LoadedBundle, inputs: Inputs) -> NDArray[Any]:
        """`[row, output, 3]` as in `Predictions`; for behavior, `[row, label]` of probabilities."""

    def network(self, graph: str, manifest: Manifest) -> "torch.nn.Module | None":
        """The untrained torch form of a graph, to run on a GPU or learn further; None if it has none."""
        return None

    def trained_network(self, graph: str, bundle: Bundle) -> "torch.nn.Module | None":
        """`network`, with the bundle's weights."""
        network = self.network(graph, bundle.manifest)
        if network is not None:
            import torch

            own = {name: array for name, array in bundle.arrays.items() if name.startswith(f"{graph}/")}
            network.load_state_dict({name.split("/", 1)[1]: torch.tensor(a) for name, a in own.items()})
        return network

    def for_other_farms(self, bundle: Bundle) -> Bundle:
        """The bundle without what names its own farm, or holds only there. A second call changes nothing."""
        return bundle

    def search(self, trial: "optuna.Trial") -> Params:
        """Settings to try when tuning."""
        return {}
