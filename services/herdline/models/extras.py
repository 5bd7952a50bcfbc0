"""The extra `networks`, which brings torch for the papers' networks and for GPUs."""

from importlib.util import find_spec

NEEDS_TORCH = (
    "needs PyTorch, which the plain install leaves out: in Herdline's source folder run"
    " `pip install '.[networks]'`, or use an image built with that extra"
)


def has_torch() -> bool:
    """It does not import torch, which takes seconds."""
    return find_spec("torch") is not None
