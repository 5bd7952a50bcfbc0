"""A forecaster's inputs as the features that ridge and the trees read.

Everything in a variable's own unit is measured from its last value, so that what is learned at 15 °C holds at 25.
"""

from dataclasses import dataclass

import numpy as np

from herdline.domain.predictions import Inputs
from herdline.models.forecasting import gaps
from herdline.models.forecasting.forecaster import level
from herdline.models.forecasting.gaps import Array
from herdline.models.forecasting.question import RECENT

_NEVER = 1e6


@dataclass(frozen=True)
class Design:
    """A missing feature is 0, which is no change; the ages of the last values say when that is so."""

    level: Array
    """[row, variable, 1]"""
    shared: Array
    """[row, feature]: the time, events, and how every variable has been moving."""
    own: Array
    """[row, variable, feature]"""
    ahead: Array
    """[row, variable, ahead, feature]: the routine at the step to forecast."""
    plain: Array
    """[row, feature]: for the trees alone, the hour, events and the last values as they are."""

    def __len__(self) -> int:
        return len(self.level)

    def __getitem__(self, rows: slice | Array) -> "Design":
        return Design(*(array[rows] for array in vars(self).values()))

    @classmethod
    def joined(cls, parts: list["Design"]) -> "Design":
        return cls(*(np.concatenate([vars(part)[name] for part in parts]) for name in vars(parts[0])))


def design(inputs: Inputs) -> Design:
    now, rows = level(inputs), len(inputs["own"])
    own = gaps.filled(inputs["own"]) - now
    around = gaps.filled(inputs["around"])
    surprise = _surprise(inputs["own"][..., -RECENT:], inputs["usual"])
    usual = gaps.either(inputs["usual"] - now[..., None], 0)
    spans = [2, 3, 4, 6, 9, 12, 18, 24, 48, own.shape[-1]]
    moves = np.abs(np.diff(own[..., -RECENT:])).mean(axis=-1, keepdims=True)
    mine = [_means(own, spans), surprise, usual.mean(axis=-1), gaps.last(inputs["own"])[1], moves]
    change = usual[..., RECENT:] - usual[..., RECENT - 1 : RECENT]
    others = np.broadcast_to(change[:, None, :, 1], (rows, own.shape[1], *change[:, :, 1].shape[1:]))
    ahead = [usual[..., RECENT:], _smoothed(usual, 1), _smoothed(usual, 3), change[:, :, ::2], others]
    hour = inputs["clock"] * np.float32(2 * np.pi / 24) * np.arange(1, 4, dtype=np.float32)
    shared = [np.sin(hour), np.cos(hour), _means(own, [2, 6, 24]), surprise[..., -3:]]
    shared.append(_means(around - around[..., -1:], [2, 4, 12, 36, own.shape[-1]]))
    plain = [inputs["clock"], now[..., 0], around[..., -1]]
    if "herd" in inputs:
        herd = gaps.either(inputs["herd_usual"] - now[..., None], usual)
        mine += [_surprise(inputs["herd"], inputs["herd_usual"]), herd.mean(axis=-1)]
        mine.append(_surprise(inputs["own"][..., -RECENT:], inputs["herd_usual"][:, :, -1:]))
        ahead += [herd[..., RECENT:], _smoothed(herd, 1)]
        plain.append(inputs["events"])
    return Design(
        now,
        _known([part.reshape(rows, -1) for part in shared], 1),
        _known(mine, 2),
        np.moveaxis(_known(ahead, 2), 2, 3),
        np.nan_to_num(np.concatenate(plain, axis=1), nan=_NEVER),
    )


def _known(parts: list[Array], axis: int) -> Array:
    joined = np.concatenate(parts, axis, dtype=np.float32)
    joined[~np.isfinite(joined)] = 0
    return joined


def _means(values: Array, spans: list[int]) -> Array:
    """Over the last so many steps."""
    return np.stack([values[..., -span:].mean(axis=-1) for span in spans], axis=-1)


def _surprise(recent: Array, usual: Array) -> Array:
    """`[row, variable, feature]`: how far the last step, and the last few, were from each memory's routine."""
    gap = gaps.filled(recent[:, :, None] - usual[..., RECENT - recent.shape[-1] : RECENT])
    return _means(gap, [1, 3, RECENT]).reshape(*recent.shape[:2], -1)


def _smoothed(usual: Array, reach: int) -> Array:
    """The steps ahead, each averaged with its neighbors: a routine is seldom punctual."""
    step = np.arange(RECENT, usual.shape[-1])
    near = np.abs(np.arange(usual.shape[-1])[:, None] - step) <= reach
    return usual @ (near / near.sum(axis=0)).astype(np.float32)
