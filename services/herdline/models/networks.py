"""The training loop and the export that every torch network shares. Importing this imports torch."""

import copy
import io
import math
import warnings
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from typing import Any

import numpy as np
import torch
from numpy.typing import NDArray
from torch import Tensor, nn

from herdline.models.architecture import FitJob, Fitted

Arrays = Sequence[NDArray[Any]]
Loss = Callable[..., Tensor]
"""Called with the network, then one batch of each array."""


@dataclass(frozen=True)
class Schedule:
    epochs: int
    batch_rows: int
    learning_rate: float = 1e-3
    weight_decay: float = 0.0
    clip_norm: float | None = None
    patience: int | None = None
    """Stop after this many epochs with no better validation loss."""
    plateau_patience: int | None = None
    """Cut the learning rate tenfold after this many."""
    one_cycle: bool = False
    steps_min: int = 0
    """Add epochs until there are this many updates, so that a small set is still learned."""
    steps_max: int | None = None
    """Shorten the epochs so that all of them take this many updates at most."""


@contextmanager
def seeded(seed: int) -> Iterator[None]:
    """Build and train within this, so that a seed gives the same weights again."""
    with torch.random.fork_rng(devices=[]):
        torch.manual_seed(seed)
        yield


def best_device() -> str:
    return "cuda" if torch.cuda.is_available() else "cpu"


def train(
    network: nn.Module, loss: Loss, schedule: Schedule, job: FitJob, data: Arrays, valid: Arrays | None = None
) -> nn.Module:
    """Fit the parameters that require gradients, on a GPU if there is one; keep the best epoch on `valid`."""
    device = best_device()
    network.to(device)
    tensors = [torch.as_tensor(array) for array in data]
    batches = math.ceil(len(tensors[0]) / schedule.batch_rows)
    epochs = max(schedule.epochs, math.ceil(schedule.steps_min / batches))
    batches = min(batches, math.ceil((schedule.steps_max or batches * epochs) / epochs))
    learning = [parameter for parameter in network.parameters() if parameter.requires_grad]
    optimizer = torch.optim.AdamW(
        learning, schedule.learning_rate, weight_decay=schedule.weight_decay, fused=True
    )
    rates = torch.optim.lr_scheduler
    cycle = (
        rates.OneCycleLR(optimizer, schedule.learning_rate, epochs * batches) if schedule.one_cycle else None
    )
    plateau = rates.ReduceLROnPlateau(optimizer, patience=schedule.plateau_patience or epochs)
    best_loss, best_epoch, best_weights = math.inf, 0, None
    for epoch in range(epochs):
        job.progress("Training", epoch, epochs)
        network.train()
        for rows in torch.randperm(len(tensors[0])).split(schedule.batch_rows)[:batches]:
            optimizer.zero_grad()
            loss(network, *(tensor[rows].to(device) for tensor in tensors)).backward()
            if schedule.clip_norm:
                nn.utils.clip_grad_norm_(learning, schedule.clip_norm)
            optimizer.step()
            if cycle:
                cycle.step()
        if valid is None:
            continue
        valid_loss = _mean_loss(network, loss, valid, device)
        plateau.step(valid_loss)
        _report(job, valid_loss, epoch)
        if valid_loss < best_loss:
            best_loss, best_epoch, best_weights = valid_loss, epoch, copy.deepcopy(network.state_dict())
        elif epoch - best_epoch >= (schedule.patience or epochs):
            break
    if best_weights:
        network.load_state_dict(best_weights)
    job.progress("Training", epochs, epochs)
    return network.cpu().eval()


@torch.no_grad()
def _mean_loss(network: nn.Module, loss: Loss, data: Arrays, device: str) -> float:
    network.eval()
    batches = zip(*(torch.as_tensor(array).split(2048) for array in data), strict=True)
    total = sum(
        float(loss(network, *(part.to(device) for part in batch))) * len(batch[0]) for batch in batches
    )
    return total / len(data[0])


def _report(job: FitJob, valid_loss: float, epoch: int) -> None:
    if job.trial:
        import optuna

        job.trial.report(valid_loss, epoch)
        if job.trial.should_prune():
            raise optuna.TrialPruned


def export(graph: str, network: nn.Module, *example: NDArray[Any]) -> Fitted:
    """A trained network as weights and as an ONNX graph that takes any number of rows."""
    names = [f"x{index}" for index in range(len(example))]
    with warnings.catch_warnings():
        warnings.simplefilter("ignore")
        # Tracing takes a tenth of a second where torch.export takes several, and `evaluate` exports each fold.
        torch.onnx.export(
            network.eval(),
            tuple(torch.as_tensor(array[:2]) for array in example),
            buffer := io.BytesIO(),  # type: ignore[arg-type]
            input_names=names,
            output_names=["y"],
            dynamic_axes={name: {0: "rows"} for name in (*names, "y")},
            dynamo=False,
        )
    weights = {f"{graph}/{name}": tensor.numpy() for name, tensor in network.state_dict().items()}
    return Fitted(arrays=weights, graphs={graph: buffer.getvalue()})


def on_device(network: nn.Module, device: str) -> Callable[[Arrays], NDArray[Any]]:
    # TensorFloat-32 would make a GPU's answers differ from the CPU's in the third digit.
    torch.backends.cudnn.allow_tf32 = False
    network.to(device).eval()

    @torch.inference_mode()
    def run(arrays: Arrays) -> NDArray[Any]:
        return network(*(torch.tensor(array, device=device) for array in arrays)).cpu().numpy()

    return run


class Standardize(nn.Module):
    """Scaling that travels inside the network, so that serving cannot forget it."""

    center: Tensor
    scale: Tensor

    def __init__(self, width: int) -> None:
        super().__init__()
        self.register_buffer("center", torch.zeros(width))
        self.register_buffer("scale", torch.ones(width))

    def fit(self, values: NDArray[Any]) -> None:
        """From training data only, over every axis but the last."""
        flat = values.reshape(-1, values.shape[-1])
        spread = flat.std(axis=0, dtype=np.float64)
        self.center.copy_(torch.as_tensor(flat.mean(axis=0, dtype=np.float64)))
        self.scale.copy_(torch.as_tensor(np.where(spread > 1e-6, spread, 1)))

    def forward(self, values: Tensor) -> Tensor:
        return (values - self.center) / self.scale
