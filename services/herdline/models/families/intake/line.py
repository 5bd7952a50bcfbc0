"""The ridge regression under the default intake model."""

from dataclasses import dataclass

import numpy as np

from herdline.domain.time import Ints
from herdline.models.forecasting.gaps import Array


@dataclass(frozen=True)
class Line:
    scaling: Array
    """[4, figure]: the least, the most, the mean and the spread."""
    slopes: Array
    intercept: Array
    """[1]"""

    @classmethod
    def of(cls, arrays: dict[str, Array], prefix: str = "") -> "Line":
        return cls(*(arrays[prefix + name] for name in ("scaling", "slopes", "intercept")))

    def arrays(self, prefix: str = "") -> dict[str, Array]:
        return {prefix + name: array for name, array in vars(self).items()}

    def predict(self, figures: Array) -> Array:
        return _scaled(figures, self.scaling) @ self.slopes + self.intercept


def fit_lines(
    figures: Array, truth: Array, day: Ints, ridge: float, herd_penalties: list[float]
) -> list[Line]:
    """A line for each herd penalty, which falls on a figure by the share of its variance that lies between days.

    What moves for the whole herd at once, such as its weight over a season, is seen only once however many
    animals there are, and takes the credit for whatever the ration did meanwhile. What tells one animal
    from another on the same day is seen many times over.
    """
    low, high = np.nanquantile(figures, (0.002, 0.998), axis=0)
    clipped = figures.clip(low, high).astype(float)
    scaling = np.array([low, high, np.nanmean(clipped, axis=0), np.nanstd(clipped, axis=0).clip(1e-6)])
    scaled = _scaled(figures, scaling)
    squares, products = scaled.T @ scaled, scaled.T @ (truth - truth.mean())
    _, which, animals = np.unique(day, return_inverse=True, return_counts=True)
    between = np.array([np.square(np.bincount(which, column)) @ (1 / animals) for column in scaled.T])
    herd_share = between / np.diag(squares).clip(1e-9)
    pulls = (np.diag(len(truth) * (max(ridge, 1e-9) + penalty * herd_share)) for penalty in herd_penalties)
    return [
        Line(scaling, np.linalg.solve(squares + pull, products), truth.mean(keepdims=True)) for pull in pulls
    ]


def _scaled(figures: Array, scaling: Array) -> Array:
    """Held within what training saw, so that the line cannot run away in a new season. A gap is the mean."""
    low, high, center, spread = scaling
    return np.nan_to_num((figures.clip(low, high) - center) / spread)
