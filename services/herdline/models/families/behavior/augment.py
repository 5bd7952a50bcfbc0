"""More to learn from: varied copies for the default, and the paper's SMOTE for the others."""

import numpy as np
from numpy.typing import NDArray

from herdline.domain.time import Ints
from herdline.features import motion, motion_context
from herdline.features.motion import CONTEXT_S, Singles
from herdline.models.examples import Examples

_COPIES = 3
_ROWS_MAX = 60_000
_VIGOR_SD = 0.12
_SPLICED_SHARE = 0.15
_CUT_SHARE = 0.1
_AGREEING_SD = 0.2
"""Between collars that sit at random, the sd of an axis's share of gravity is 0.29."""
_ROWS_PER_LABEL_MAX = 20_000
_SMOTE_SHARE = 0.2
"""The paper raises its rare labels to a fifth of the commonest."""


def varied(examples: Examples, seed: int) -> tuple[Singles, Examples]:
    """Features of varied copies of the examples, and the example behind each. Rare labels get more copies."""
    random = np.random.default_rng(seed)
    total, labels = min(_COPIES * len(examples), _ROWS_MAX), np.unique(examples.truth)
    chosen = []
    for label in labels:
        rows = random.permutation(np.flatnonzero(examples.truth == label))
        chosen.append(np.resize(rows, int(total * max(len(rows) / len(examples), 1 / (3 * len(labels))))))
    copies = examples[np.concatenate(chosen)]
    copies = copies[np.lexsort((random.random(len(copies)), copies.subject_id))]
    return np.concatenate([_vary(chunk, random) for chunk in copies.chunks(1024)]), copies


def _vary(examples: Examples, random: np.random.Generator) -> Singles:
    """As if each animal moved a little more or less, and some had just done something else or just been heard.

    Recordings are mostly single bouts, so without the splices a model is slow to see a behavior change.
    """
    points, count = examples.inputs()["recent"], len(examples)
    second, own_s = np.arange(CONTEXT_S), random.integers(1, CONTEXT_S, (count, 1))
    earlier, chance = second < CONTEXT_S - own_s, random.random((count, 1))
    # The row before is a random other moment of the same animal.
    before = np.roll(points, 1, axis=0)[np.arange(count)[:, None], np.minimum(second + own_s, CONTEXT_S - 1)]
    same_animal = (np.roll(examples.subject_id, 1) == examples.subject_id)[:, None]
    spliced = earlier & same_animal & (chance < _SPLICED_SHARE)
    points[spliced] = before[spliced]
    present = ~np.isnan(points[:, :, 0, 0]) & ~(earlier & (chance > 1 - _CUT_SHARE))
    mean = points.mean(axis=3, keepdims=True)
    vigor = np.exp(_VIGOR_SD * random.standard_normal((count, 1, 1, 1), np.float32))
    points = np.nan_to_num(mean + vigor * (points - mean)).reshape(count * CONTEXT_S, 3, -1)
    summaries = motion.summary_of(np.ascontiguousarray(points.transpose(1, 2, 0)))
    return motion_context.in_context(summaries, np.arange(len(points)).reshape(count, -1), present)


def comparable(features: Singles, examples: Examples) -> NDArray[np.bool_]:
    """Which features mean the same on another animal: an axis counts only if the collars agree on how it lies."""
    axes = motion_context.AXIS_OF_LAST
    gravity, squares, freedom = features[:, -len(axes) :][:, :3], np.zeros(3), 0
    for label in np.unique(examples.truth):
        rows = examples.truth == label
        own, animal = gravity[rows], examples.subject_id[rows]
        means = np.array([own[animal == one].mean(axis=0) for one in np.unique(animal)])
        squares, freedom = squares + len(means) * means.var(axis=0), freedom + len(means) - 1
    agreed = (squares < freedom * _AGREEING_SD**2) & (len(np.unique(examples.subject_id)) >= 3)
    return np.append(np.ones(features.shape[1] - len(axes), bool), agreed[axes])


def signals(examples: Examples, seed: int) -> tuple[Singles, Ints]:
    """`[row, 30, 5]` and the labels, for a bounded number of rows of each label."""
    parts = [
        examples[examples.truth == label].sample(_ROWS_PER_LABEL_MAX, seed)
        for label in np.unique(examples.truth)
    ]
    chosen = sum(parts[1:], parts[0])
    return np.concatenate([chunk.inputs()["signal"] for chunk in chosen.chunks()]), chosen.truth


def smote(signal: Singles, truth: Ints, seed: int) -> tuple[Singles, Ints]:
    """The rows, then new ones for rare labels, each between two whole seconds that are near in z-scores."""
    from imblearn.over_sampling import SMOTE

    counts = np.bincount(truth)
    wanted = int(_SMOTE_SHARE * counts.max())
    rare = np.flatnonzero((counts > 1) & (counts < wanted))
    if not len(rare):
        return signal, truth
    scale = signal.std(axis=(0, 1)) + np.float32(1e-6)
    neighbors = min(5, int(counts[rare].min()) - 1)
    sampler = SMOTE(
        sampling_strategy=dict.fromkeys(rare.tolist(), wanted), k_neighbors=neighbors, random_state=seed
    )
    flat, truth = sampler.fit_resample((signal / scale).reshape(len(signal), -1), truth)
    return flat.reshape(-1, *signal.shape[1:]) * scale, truth
