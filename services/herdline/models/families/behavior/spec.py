"""The behavior question: its labels, inputs, splits and metrics."""

from collections.abc import Callable, Collection, Iterator
from dataclasses import replace
from functools import partial
from itertools import product
from typing import Any

import numpy as np
import polars as pl
from numpy.typing import NDArray

from herdline.domain.errors import NotEnoughDataError
from herdline.domain.farm import Subject
from herdline.domain.herd import Herd
from herdline.domain.kinds import LABELS
from herdline.domain.predictions import Inputs, Params
from herdline.domain.records import Records, Spans
from herdline.domain.time import FOREVER_US, SECOND_US, Ints, pair_key
from herdline.features import motion, motion_context
from herdline.features.farm_data import FarmData
from herdline.models.architecture import Architecture
from herdline.models.examples import Examples, Split, folds_by_subject, split_at, split_in_time
from herdline.models.families.behavior import scores
from herdline.models.families.behavior.architectures import (
    BehaviorArchitecture,
    MotionMlp,
    Recurrent,
    Threshold,
)
from herdline.models.families.behavior.classical import Forest, Svm
from herdline.models.families.behavior.input_groups import groups_of
from herdline.models.family import Family, InputGroups

_FOLDS_MAX = 10
_CONTEXT_US = motion.CONTEXT_S * SECOND_US


class Behavior(Family):
    name = "behavior"
    subject = Subject.ANIMAL
    architectures = (
        MotionMlp(),
        Recurrent("cnn_blstm", convolve=True, both_ways=True),
        Recurrent("blstm", convolve=False, both_ways=True),
        Recurrent("lstm", convolve=False, both_ways=False),
        Forest(),
        Svm(),
        Threshold(),
    )
    default = "motion_mlp"
    baseline = Threshold.name
    error_name = "1 - macro-F1"
    tests_new_subjects = True

    def configure(self, data: FarmData, options: Params) -> Params:
        labels = sorted(_labels(data)["behavior"].unique())
        if len(labels) < 2:
            raise NotEnoughDataError(
                "training behavior needs recordings with at least two labels: import acceleration with a"
                " `behavior` column, or a file of labels"
            )
        return {"labels": labels}

    def widened(self, params: Params, data: FarmData) -> Params:
        return params | {"labels": sorted({*params["labels"], *_labels(data)["behavior"].unique()})}

    def baseline_params(self, data: FarmData | None) -> Params:
        return {"labels": list(Threshold.labels)}

    def outputs(self, params: Params) -> list[tuple[str, int]]:
        return [("behavior", 0)]

    def reach_us(self, params: Params) -> int:
        return SECOND_US

    def inputs(self, architecture: str, samples: Records, summaries: Records, rows: Ints) -> Inputs:
        """What one architecture needs for these rows of `motion.summarize(samples)`."""
        chosen = self.architecture(architecture)
        assert isinstance(chosen, BehaviorArchitecture)
        return _inputs([chosen.reads], samples, summaries, rows)

    def examples(self, data: FarmData, params: Params) -> Examples:
        labelled, label = labelled_spans(data, params)
        worn = by_source(data.herd, labelled)
        if not len(labelled):
            raise NotEnoughDataError("the farm has no labels")
        if not len(worn):
            raise NotEnoughDataError("no label belongs to an animal yet: assign the labelled devices")
        samples = data.reader.samples(replace(worn, start_us=worn.start_us - _CONTEXT_US))
        summaries = motion.summarize(samples)
        wearer = data.herd.subject_of(summaries.source, summaries.time_us)
        truth = label_seconds(wearer, summaries.time_us, labelled, label)
        rows = np.flatnonzero(truth >= 0)
        if not len(rows):
            raise NotEnoughDataError("no label overlaps the acceleration of its animal: check their times")
        return Examples(wearer[rows], summaries.time_us[rows], truth[rows], rows, builder(samples, summaries))

    def folds(
        self, data: FarmData, examples: Examples, params: Params, test_from_us: int | None
    ) -> Iterator[Split]:
        """Each animal is left out in turn; past ten animals, in ten groups."""
        if test_from_us is not None:
            return iter([split_at(examples, test_from_us, SECOND_US)])
        if len(np.unique(examples.subject_id)) < 2:
            raise NotEnoughDataError("only one animal has labels, so none can be left out: give --test-from")
        return folds_by_subject(examples, _FOLDS_MAX, seed=0)

    def holdout(self, examples: Examples, params: Params, seed: int) -> Split:
        """By animal, since neighboring seconds of one animal are too alike to check each other."""
        if len(np.unique(examples.subject_id)) >= 3:
            # Prefer a split that leaves every label to learn from, then one that checks the most.
            return max(
                folds_by_subject(examples, 5, seed), key=lambda s: [len(np.unique(e.truth)) for e in s]
            )
        held = np.zeros(len(examples), bool)
        for label in np.unique(examples.truth):
            if (rows := examples.truth == label).sum() > 1:
                held[rows] = np.isin(examples.handle[rows], split_in_time(examples[rows], 0.2, 0)[1].handle)
        return examples[~held], examples[held]

    def error(self, examples: Examples, predicted: NDArray[Any], params: Params) -> float:
        """1 - macro-F1."""
        return 1 - scores.overall(examples.truth, predicted.argmax(axis=1), len(params["labels"]))["macro_f1"]

    def metrics(self, examples: Examples, predicted: NDArray[Any], params: Params) -> dict[str, pl.DataFrame]:
        return scores.tables(examples, predicted.argmax(axis=1), params["labels"])

    def input_groups(self, architecture: Architecture, inputs: Inputs, params: Params) -> InputGroups:
        assert isinstance(architecture, BehaviorArchitecture)
        return groups_of(architecture.reads)

    def answers(
        self, data: FarmData, examples: Examples, predicted: NDArray[Any], params: Params
    ) -> pl.DataFrame:
        labels = pl.Series(params["labels"])
        return pl.DataFrame(
            {
                "subject_id": examples.subject_id,
                "origin_us": examples.origin_us,
                "time_us": examples.origin_us,
                "target": "behavior",
                "value": labels[predicted.argmax(axis=1)],
                "truth": labels[examples.truth],
                "confidence": predicted.max(axis=1),
                **{f"p_{label}": chances for label, chances in zip(labels, predicted.T, strict=True)},
                **scores.labelled_bouts(examples, predicted.argmax(axis=1)),
            }
        )


def builder(samples: Records, summaries: Records) -> Callable[[Ints], Inputs]:
    """Everything that any architecture reads, for rows of `motion.summarize(samples)`."""
    return partial(_inputs, ("movement", "motion", "recent", "signal"), samples, summaries)


def _inputs(names: Collection[str], samples: Records, summaries: Records, rows: Ints) -> Inputs:
    builders = {
        "movement": lambda: summaries.values[rows, motion.MOVEMENT],
        "motion": lambda: motion_context.in_context(
            summaries.values, *motion_context.places(summaries, rows)
        ),
        "recent": lambda: motion_context.recent_points(summaries, rows),
        "signal": lambda: motion.signal(samples, summaries[rows]),
    }
    return {name: builders[name]() for name in names}


def _labels(data: FarmData) -> pl.DataFrame:
    return data.reader.table(LABELS, data.herd.sources_of(Subject.ANIMAL), 0, FOREVER_US)


def labelled_spans(data: FarmData, params: Params) -> tuple[Spans, Ints]:
    """The stretches of each animal that have one of these labels, and the label's index."""
    labels = _labels(data).filter(pl.col("behavior").is_in(params["labels"]))
    source, start_us, end_us = labels.select("source_id", "time_us", "end_us").to_numpy().T
    label = np.searchsorted(params["labels"], labels["behavior"].to_numpy())
    return Spans(data.herd.subject_of(source, start_us), start_us, end_us), label


def by_source(herd: Herd, labelled: Spans) -> Spans:
    """Whole seconds of each source of these animals: a label may name the animal, and its samples the collar."""
    pairs = [
        (source, row)
        for animal in np.unique(labelled.source[labelled.source > 0])
        for source, row in product(
            herd.sources_of(Subject.ANIMAL, animal), np.flatnonzero(labelled.source == animal)
        )
    ]
    source, rows = np.array(pairs, np.int64).reshape(-1, 2).T
    first_s, last_s = labelled.start_us[rows] // SECOND_US, labelled.end_us[rows] // SECOND_US
    return Spans(source, first_s * SECOND_US, (last_s + 1) * SECOND_US)


def label_seconds(wearer: Ints, second_us: Ints, labelled: Spans, label: Ints) -> Ints:
    """The label at the middle of each second, or -1. Where two overlap, the shorter is the more exact."""
    middle = pair_key(wearer, second_us + SECOND_US // 2)
    order = np.argsort(middle)
    first, stop = (
        np.searchsorted(middle[order], pair_key(labelled.source, edge_us)).tolist()
        for edge_us in (labelled.start_us, labelled.end_us)
    )
    truth = np.full(len(middle), -1)
    for row in np.argsort(labelled.start_us - labelled.end_us, kind="stable").tolist():
        truth[order[first[row] : stop[row]]] = label[row]
    return np.where(wearer > 0, truth, -1)
