"""How behavior's answers are judged: by label, by animal and by bout."""

from collections.abc import Sequence
from typing import Any

import numpy as np
import polars as pl
from numpy.typing import NDArray

from herdline.domain import bouts
from herdline.domain.time import Ints
from herdline.models import class_scores
from herdline.models.examples import Examples


def overall(truth: Ints, said: Ints, labels: int) -> dict[str, float]:
    """The macro-F1 is over the labels that the truth has."""
    counts = class_scores.confusion(truth, said, labels)
    f1 = class_scores.by_class(counts)["f1"][counts.sum(axis=1) > 0]
    return {"accuracy": float(counts.trace() / counts.sum()), "macro_f1": float(f1.mean())}


def tables(examples: Examples, said: Ints, labels: Sequence[str]) -> dict[str, pl.DataFrame]:
    counts = class_scores.confusion(examples.truth, said, len(labels))
    animals = (
        {"subject_id": animal, "seconds": own.sum(), **overall(examples.truth[own], said[own], len(labels))}
        for animal in np.unique(examples.subject_id)
        for own in (examples.subject_id == animal,)
    )
    by_label = {"label": labels, "seconds": counts.sum(axis=1), **class_scores.by_class(counts)}
    return {
        "Overall": pl.DataFrame(overall(examples.truth, said, len(labels))),
        "By label": pl.DataFrame(by_label),
        "Confusion": class_scores.confusion_table(counts, "label", labels),
        "By animal": pl.DataFrame(animals),
        "By bout": _by_bout(examples, said, labels),
    }


def labelled_bouts(examples: Examples, said: Ints) -> dict[str, NDArray[Any]]:
    """For each second, the number of its labelled bout, and the share of that bout that was told rightly."""
    bout = _bout_numbers(examples, examples.truth, 1)
    right = np.bincount(bout, said == examples.truth) / np.bincount(bout)
    return {"bout": bout + 1, "bout_accuracy": right[bout]}


def _by_bout(examples: Examples, said: Ints, labels: Sequence[str]) -> pl.DataFrame:
    """A labelled bout and a predicted one match if they have the same label and share a second."""
    truth, (bout, accuracy) = examples.truth, labelled_bouts(examples, said).values()
    told = _bout_numbers(examples, said, bouts.SECONDS_MIN)
    matched = (said == truth) & (told >= 0)

    def count(numbers: Ints, label: Ints, rows: NDArray[np.bool_]) -> Ints:
        """How many bouts of each label these rows touch."""
        return np.bincount(label[rows][np.unique(numbers[rows], return_index=True)[1]], minlength=len(labels))

    labelled, predicted = count(bout, truth, bout > 0), count(told, said, told >= 0)
    return pl.DataFrame(
        {
            "label": labels,
            "bouts": labelled,
            "recall": count(bout, truth, matched) / np.maximum(labelled, 1),
            "mostly_right": count(bout, truth, accuracy > 0.5) / np.maximum(labelled, 1),
            "predicted_bouts": predicted,
            "precision": count(told, said, matched) / np.maximum(predicted, 1),
        }
    )


def _bout_numbers(examples: Examples, label: Ints, seconds_min: int) -> Ints:
    """Each second's bout, as `herdline bouts` would cut them, earliest first; -1 if its bout is too short."""
    seconds = pl.DataFrame(
        {"animal_id": examples.subject_id, "behavior": label, "time_us": examples.origin_us, "confidence": 1}
    )
    found = bouts.bouts(seconds, seconds_min).with_row_index("bout")
    joined = (
        seconds.with_row_index()
        .sort("time_us")
        .join_asof(
            found,
            left_on="time_us",
            right_on="start_us",
            by=["animal_id", "behavior"],
            check_sortedness=False,
        )
        .sort("index")
    )
    inside = pl.when(pl.col("time_us") < pl.col("end_us")).then(pl.col("bout").cast(pl.Int64)).otherwise(-1)
    return joined.select(inside).to_series().to_numpy()
