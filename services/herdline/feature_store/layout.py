"""Names and paths in Feast, which can be known without importing it."""

from pathlib import Path

from herdline.domain.farm import Subject
from herdline.features.views import View

PROJECT = "herdline"
WINDOWS = "family_windows"
WINDOW_KEY = ["tenant", "farm", "window"]
STEP_START = "step_start"
"""Event time travels as a feature, since Feast's online reads neither return nor check a row's age."""


def key_columns(view: View) -> list[str]:
    return ["tenant", "farm"] if view.subject is Subject.FARM else ["tenant", "farm", view.subject.value]


def ttl_us(view: View) -> int:
    """How long after its end a step still answers a point-in-time join."""
    return 2 * view.grid.value


def feast_dir(data_dir: Path) -> Path:
    return data_dir.expanduser().resolve() / "feast"


def offline_dir(data_dir: Path, view: str) -> Path:
    return feast_dir(data_dir) / "offline" / view
