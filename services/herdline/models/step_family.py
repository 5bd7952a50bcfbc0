"""A family that answers for a subject each time one of a view's steps closes."""

from abc import abstractmethod
from collections.abc import Callable, Iterator, Sequence
from functools import partial
from typing import Any

import numpy as np
import polars as pl
from numpy.typing import NDArray

from herdline.domain.kinds import Kind
from herdline.domain.predictions import Inputs, Manifest, Params
from herdline.domain.time import DAY_US, Ints, Steps
from herdline.features.farm_data import SILENCE_US, FarmData
from herdline.features.views import View
from herdline.models.examples import Examples, Split, split_at, split_in_time
from herdline.models.family import Family

_CELLS_AT_ONCE, _DAYS_AT_ONCE_MIN = 20_000_000, 90
"""Subjects times steps that are held in memory together, which bounds it however long the history."""


class StepFamily(Family):
    """`origins` are step numbers on the view's grid. By default it forecasts variables of that view."""

    view: View
    shared: Sequence[Kind] = ()
    """Kinds that it reads from other subjects (the herd, the barn, the weather), and events.

    A late reading of one of these has every subject's newest answer made again.
    """

    anchor_kinds: Sequence[Kind] = ()
    """The kinds of reading that its anchors come from, if they are fewer than the view's."""

    truth_kinds: Sequence[Kind] = ()
    """The kinds of reading that its truth comes from, if they are other than its anchors'."""

    @abstractmethod
    def anchors(self, params: Params) -> list[str]:
        """Variables of which one must have a value at a step for that step to be an origin."""

    @abstractmethod
    def inputs(self, data: FarmData, params: Params, ids: Ints, origins: Ints) -> Inputs:
        """What a model is given for each row. It reads nothing after the row's origin."""

    def lacking(self, inputs: Inputs, params: Params) -> NDArray[Any]:
        """For each row, why it is too little to answer from; an empty text where it is enough."""
        return np.full(len(next(iter(inputs.values()))), "", object)

    def declined(self, inputs: Inputs, manifest: Manifest) -> NDArray[Any]:
        """For each row, why this model gives it no answer; an empty text where it does."""
        return self.lacking(inputs, manifest.params)

    def anchored(self, data: FarmData, params: Params, ids: Ints, start: int, end: int) -> NDArray[np.bool_]:
        """`[subject, step]`: the steps that the stream answers from."""
        return data.view(self.view).any_known(self.anchors(params), ids, start, end)

    def askable(self, data: FarmData, params: Params, ids: Ints, start: int, end: int) -> NDArray[np.bool_]:
        """`[subject, step]`: the origins to learn from and be judged on."""
        return self.anchored(data, params, ids, start, end)

    def explain(self, values: NDArray[np.float32], params: Params) -> str:
        """One answer, `[output, 3]`, in a sentence; empty where the figures speak for themselves."""
        return ""

    def truth(self, data: FarmData, params: Params, ids: Ints, origins: Ints) -> NDArray[np.float32]:
        """`[row, output]`: what then happened."""
        targets, ahead = zip(*self.outputs(params), strict=True)
        names = list(dict.fromkeys(targets))
        later = data.view(self.view).windows(names, ids, origins + max(ahead), max(ahead) + 1)
        return later[:, list(ahead), [names.index(target) for target in targets]]

    def origins(self, data: FarmData, params: Params, rows_max: int | None = None) -> tuple[Ints, Ints]:
        """Each subject and step that is `askable` in the farm's whole history, or a sample of `rows_max` at most."""
        everyone, most = data.herd.names[self.subject].all(), self._steps_at_once(data)
        found = [np.empty((2, 0), np.int64)]
        ranges = data.reading_ranges(self.view, self.anchor_kinds)
        # A few misdated rows teach nothing, and going back to them would push the rest out of memory.
        lasting = [(a, b) for a, b in ranges if (b - a) * self.view.grid.value >= self.reach_us(params)]
        for first, stop in lasting or ranges:
            for start in range(first, stop, most):
                subject, step = np.nonzero(
                    self.askable(data, params, everyone, start, min(start + most, stop))
                )
                found.append(np.stack([everyone[subject], start + step]))
                if rows_max:
                    found = [
                        _some_days(np.concatenate(found, axis=1), DAY_US // self.view.grid.value, rows_max)
                    ]
        ids, origins = np.concatenate(found, axis=1)
        return ids, origins

    def examples_at(self, data: FarmData, params: Params, ids: Ints, origins: Ints) -> Examples:
        """Those of these rows whose truth is at least partly known. A handle is the row's place in the arguments."""

        def build(rows: Ints) -> Inputs:
            return self._near_in_time(data, partial(self.inputs, data, params), ids[rows], origins[rows])

        def truths(ids: Ints, origins: Ints) -> Inputs:
            return {"truth": self.truth(data, params, ids, origins)}

        unknown = np.empty((0, len(self.outputs(params))), np.float32)
        truth = self._near_in_time(data, truths, ids, origins)["truth"] if len(ids) else unknown
        every = Examples(ids, data.view(self.view).steps.start_us(origins), truth, np.arange(len(ids)), build)
        return every[np.flatnonzero(~np.isnan(truth).all(axis=1))]

    def examples(self, data: FarmData, params: Params) -> Examples:
        """Every origin that the stream would have answered from and whose truth is at least partly known."""
        return self.examples_from(data, params, *self.origins(data, params))

    def examples_from(self, data: FarmData, params: Params, ids: Ints, origins: Ints) -> Examples:
        """Those of these `origins` that are fit to learn from."""
        known = self.examples_at(data, params, ids, origins)
        if type(self).lacking is StepFamily.lacking:
            return known
        enough = [self.lacking(chunk.inputs(), params) == "" for chunk in known.chunks()]
        return known[np.concatenate([np.empty(0, bool), *enough])]

    def reach_us(self, params: Params) -> int:
        """From the start of an origin to the end of the furthest step predicted."""
        return (max(ahead for _, ahead in self.outputs(params)) + 1) * self.view.grid.value

    def folds(
        self, data: FarmData, examples: Examples, params: Params, test_from_us: int | None
    ) -> Iterator[Split]:
        if test_from_us is None:
            yield split_in_time(examples, 0.2, self.reach_us(params))
        else:
            # The first test origin is the last step before the test data.
            train = split_at(examples, test_from_us, self.reach_us(params))[0]
            yield train, examples[examples.origin_us >= test_from_us - self.view.grid.value]

    def holdout(self, examples: Examples, params: Params, seed: int) -> Split:
        return split_in_time(examples, 1 / 8, self.reach_us(params))

    def error(self, examples: Examples, predicted: NDArray[Any], params: Params) -> float:
        """The mean over targets of the RMSE, each in units of that target's spread."""
        targets = np.array([target for target, _ in self.outputs(params)])
        errors = []
        for target in np.unique(targets):
            truth = examples.truth[:, targets == target]
            miss = predicted[:, targets == target, 0] - truth
            if (known := ~np.isnan(miss)).any():
                errors.append(np.sqrt(np.mean(np.square(miss[known]))) / max(truth[known].std(), 1e-6))
        return float(np.mean(errors))

    def metrics(self, examples: Examples, predicted: NDArray[Any], params: Params) -> dict[str, pl.DataFrame]:
        truth, miss = pl.col("truth"), pl.col("value") - pl.col("truth")
        figures = {
            "n": pl.len(),
            "mae": miss.abs().mean(),
            "rmse": miss.pow(2).mean().sqrt(),
            "r2": 1 - miss.pow(2).sum() / (truth - truth.mean()).pow(2).sum(),
            "in_80%_interval": truth.is_between("lower", "upper").mean(),
        }
        outputs, whole, by_step = self.outputs(params), [], []
        # A row for each figure of every target at once would take several times the memory of the answers.
        for target in dict.fromkeys(target for target, _ in outputs):
            own = [at for at, output in enumerate(outputs) if output[0] == target]
            rows = long_answers([outputs[at] for at in own], predicted[:, own], truth=examples.truth[:, own])
            rows = rows.drop_nulls(["truth", "value"])
            whole.append(rows.group_by("target").agg(**figures))
            by_step.append(rows.group_by("target", "ahead").agg(**figures))
        tables = {"By target": pl.concat(whole)}
        if (steps := pl.concat(by_step))["ahead"].n_unique() > 1:
            tables["By steps ahead"] = steps.sort("target", "ahead")
        return tables

    def answers(
        self, data: FarmData, examples: Examples, predicted: NDArray[Any], params: Params
    ) -> pl.DataFrame:
        steps, outputs = data.view(self.view).steps, self.outputs(params)
        return timed_answers(
            steps, outputs, examples.subject_id, examples.origin_us, predicted, truth=examples.truth
        )

    def _steps_at_once(self, data: FarmData) -> int:
        least = _DAYS_AT_ONCE_MIN * DAY_US // self.view.grid.value
        return max(least, _CELLS_AT_ONCE // (1 + len(data.herd.names[self.subject].all())))

    def _near_in_time(
        self, data: FarmData, make: Callable[[Ints, Ints], Inputs], ids: Ints, origins: Ints
    ) -> Inputs:
        """`make` holds every step between its rows' origins, so it gets only rows that are near each other."""
        steps, which = np.unique(origins, return_inverse=True)
        silent = np.diff(steps, prepend=steps[0]) > SILENCE_US // self.view.grid.value
        first = np.maximum.accumulate(np.where(silent, steps, steps[0]))
        group = (steps - (steps - first) % self._steps_at_once(data))[which]
        groups = [np.flatnonzero(group == one) for one in np.unique(group)]
        if len(groups) == 1:
            return make(ids, origins)
        parts, back = [make(ids[rows], origins[rows]) for rows in groups], np.argsort(np.concatenate(groups))
        return {name: np.concatenate([part[name] for part in parts])[back] for name in parts[0]}


def _some_days(rows: Ints, steps_a_day: int, rows_max: int) -> Ints:
    """Of `[subject and step, row]`: whole days of a subject, since they are worked out together.

    The draw depends only on the subject and the day, so it can be made again as more rows are found.
    """
    if rows.shape[1] <= rows_max:
        return rows
    draw = pl.Series(rows[1] // steps_a_day << 21 | rows[0]).hash().to_numpy()
    return rows[:, draw < np.partition(draw, rows_max)[rows_max]]


def long_answers(
    outputs: Sequence[tuple[str, int]], values: NDArray[Any], **more: NDArray[Any]
) -> pl.DataFrame:
    """A row for each of `values[row, output, 3]`; `more` are further `[row, output]` columns."""
    targets, ahead = zip(*outputs, strict=True)
    flat = values.reshape(-1, 3)
    table = pl.DataFrame({"target": targets, "ahead": ahead})[np.tile(np.arange(len(outputs)), len(values))]
    columns = {"value": flat[:, 0], "lower": flat[:, 1], "upper": flat[:, 2], **more}
    return table.with_columns(
        pl.Series(name, column.ravel(), nan_to_null=True) for name, column in columns.items()
    )


def timed_answers(
    steps: Steps,
    outputs: Sequence[tuple[str, int]],
    subject_id: Ints,
    origin_us: Ints,
    values: NDArray[Any],
    **more: NDArray[Any],
) -> pl.DataFrame:
    """`long_answers` with subject_id, origin_us and the time_us of each step predicted."""
    ahead = np.array([ahead for _, ahead in outputs])
    return long_answers(
        outputs,
        values,
        subject_id=subject_id.repeat(len(ahead)),
        origin_us=origin_us.repeat(len(ahead)),
        time_us=steps.start_us(steps.at(origin_us)[:, None] + ahead),
        **more,
    ).drop("ahead")
