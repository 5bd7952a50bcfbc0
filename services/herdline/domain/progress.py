"""How long work tells a person how far it has come."""

from collections.abc import Callable

Progress = Callable[[str, float, float], None]
"""Called with a task's description, how much of it is done, and how much there is."""


def silent(task: str, done: float, total: float) -> None:
    """Progress that nobody watches."""
