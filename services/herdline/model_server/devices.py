"""Whether networks can run on a GPU here."""

import logging
from pathlib import Path

from herdline.models.extras import NEEDS_TORCH, has_torch

log = logging.getLogger(__name__)


def gpu_present() -> bool:
    """Asks torch only where there is a driver, since importing it is slow."""
    if not Path("/dev/nvidiactl").exists():
        return False
    if not has_torch():
        log.warning("models run on the CPU: using the GPU %s", NEEDS_TORCH)
        return False
    import torch

    return torch.cuda.is_available()
