"""Whether networks can run on a GPU here."""

from pathlib import Path


def gpu_present() -> bool:
    """Asks torch only where there is a driver, since importing it is slow."""
    if not Path("/dev/nvidiactl").exists():
        return False
    import torch

    return torch.cuda.is_available()
