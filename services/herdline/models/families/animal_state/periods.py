"""What an answer says of the readings behind it. After its forecasts come their periods, one for each variable."""

import numpy as np

from herdline.models.forecasting.gaps import Array
from herdline.models.forecasting.question import Question


def of_outputs(answers: Array, question: Question) -> Array:
    """`[row, output]` from `[row, output, 3]`: each forecast's period in hours, where any day counts as 24."""
    count = len(question.variables) * question.horizon
    period_h = np.ones(answers.shape[:2], np.float32)
    if answers.shape[1] > count:
        period_h[:, :count] = np.nan_to_num(answers[:, count:, 0], nan=1).repeat(question.horizon, axis=1)
    return np.where(period_h >= 23, 24, period_h.round(2))


def sentence(answer: Array, question: Question) -> str:
    """Of one answer, `[output, 3]`. It is empty where every reading is hourly or finer."""
    told = answer[len(question.variables) * question.horizon :, 0].tolist()
    slow = [
        f"{name} every {hours:.3g} h"
        for name, hours in zip(question.variables, told, strict=False)
        if hours > 1
    ]
    if not slow:
        return ""
    return f"Its tag reports {', '.join(slow)}, so each value and interval is for the mean hour of such a reading."
