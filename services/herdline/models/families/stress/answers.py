"""The figures in an answer, and its sentence."""

import math

import numpy as np
from numpy.typing import NDArray

from herdline.domain.predictions import Inputs, Params
from herdline.features.measures import Floats
from herdline.models import tags
from herdline.models.families.stress.assessment import EXPLAINING, figure
from herdline.models.families.stress.comparison import CHANGES

LEVELS = ("normal", "mild", "high")
OUTPUTS = [
    ("score", 0),
    *(("level", ahead) for ahead in (0, 1)),
    *((f"p_{name}", ahead) for ahead in (0, 1) for name in LEVELS),
    *((name, 0) for name in EXPLAINING),
]
LEVEL = slice(1, 3)
CHANCES = slice(3, 9)
FAR_SCORE = 4
"""From this score on an animal is far from her usual day, even if the level is normal because yesterday was too."""


def outputs(params: Params) -> list[tuple[str, int]]:
    return OUTPUTS + [(tags.PERIOD, 0)] * tags.any_period(params)


def own_labels(params: Params) -> bool:
    """Whether the levels are those that the farm logs, and not the thresholds'."""
    return "label_hours" in params


def answer(inputs: Inputs, levels: Floats, chances: Floats) -> Floats:
    """`[row, output, 3]` from `levels[row, ahead]` and `chances[row, ahead, level]`."""
    values = np.full((len(levels), len(OUTPUTS), 3), np.nan)
    explaining = (figure(inputs, name) for name in EXPLAINING)
    values[..., 0] = np.column_stack([figure(inputs, "score"), levels, chances.reshape(-1, 6), *explaining])
    if tags.PERIOD in inputs:
        return np.concatenate([values, tags.told_period(inputs[tags.PERIOD][:, None])], axis=1)
    return values


def sentence(values: NDArray[np.float32], params: Params) -> str:
    said = dict(zip(outputs(params), values[:, 0].tolist(), strict=True))
    now = {name: value for (name, ahead), value in said.items() if not ahead and not math.isnan(value)}
    following = LEVELS[int(said["level", 1])]
    chance = said[f"p_{following}", 1]
    whose = "its own" if now["own_thresholds"] else "the herd's"
    compared = (
        "The daily rhythm" if "amplitude" in now else "With too few readings to show a rhythm, the activity"
    )
    period_h = now.get(tags.PERIOD)
    when = f"at its next reading, in {period_h:.3g} h" if period_h else "in an hour"
    parts = [
        f"{LEVELS[int(now['level'])].capitalize()} now, {following} {when}"
        + ("" if math.isnan(chance) else f" ({chance:.0%})"),
        f"{compared} is {now['distance']:.1f} from yesterday's; {whose} thresholds are"
        f" {now['threshold_mild']:.1f} for mild and {now['threshold_high']:.1f} for high",
        f"Score {now['score']:.1f} (0 is its usual day, and {FAR_SCORE} or more is far from it)",
    ]
    if own_labels(params):
        parts[0] += ", as learned from the farm's own labels"
    elif now["score"] >= FAR_SCORE and not now["level"]:
        parts[0] = (
            f"Far from its usual day. The level, which compares only with yesterday, is {parts[0].lower()}"
        )
    if "amplitude" in now:
        parts[-1] += f", amplitude {now['amplitude']:.1f}"
    if "phase_shift_h" in now:
        shift_h = now["phase_shift_h"]
        parts[-1] += (
            f" (usually {now['usual_amplitude']:.1f}),"
            f" peak {abs(shift_h):.1f} h {'late' if shift_h > 0 else 'early'}"
        )
    if changes := [f"{name.split('_')[0]} {now[name]:+.0f} min" for name in CHANGES if name in now]:
        parts.append(f"Last 12 h against the usual: {', '.join(changes)}")
    if "thi" in now:
        parts.append(f"THI {now['thi']:.0f}")
    return ". ".join(parts) + "."
