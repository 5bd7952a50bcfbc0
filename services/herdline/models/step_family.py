"""A family that answers for a subject each time one of a view's steps closes."""

from abc import abstractmethod
from collections.abc import Iterator, Sequence
from typing import Any

import numpy as np
import polars as pl
from numpy.typing import NDArray

from herdline.domain.kinds import Kind
from herdline.domain.predictions import Inputs, Params
from herdline.domain.time import Ints, Steps
from herdline.features.farm_data import FarmData
from herdline.features.views import View
from herdline.models.examples import Examples, Split, split_at, split_in_time
from herdline.models.family import Family


class StepFamily(Family):
    """`origins` are step numbers on the view's grid. By default it forecasts variables of that view."""

    view: View
    shared: Sequence[Kind] = ()
    """Kinds that it reads from other subjects (the herd, the barn, the weather), and events.

    A late reading of one of these has every subject's newest answer made again.
    """

    @abstractmethod
    def anchors(self, params: Params) -> list[str]:
        """Variables of which one must have a value at a step for that step to be an origin."""

    @abstractmethod
    def inputs(self, data: FarmData, params: Params, ids: Ints, origins: Ints) -> Inputs:
        """What a model is given for each row. It reads nothing after the row's origin."""

    def lacking(self, inputs: Inputs, params: Params) -> NDArray[Any]:
        """For each row, why it is too little to answer from; an empty text where it is enough."""
        return np.full(len(next(iter(inputs.values()))), "", object)

    def askable(self, anchored: NDArray[Any], params: Params) -> NDArray[Any]:
        """`[subject, step]`: the origins to learn from and be judged on, given the steps with an anchor."""
        return anchored

    def explain(self, values: NDArray[np.float32], params: Params) -> str:
        """One answer, `[output, 3]`, in a sentence; empty where the figures speak for themselves."""
        return ""

    def truth(self, data: FarmData, params: Params, ids: Ints, origins: Ints) -> NDArray[np.float32]:
        """`[row, output]`: what then happened."""
        targets, ahead = zip(*self.outputs(params), strict=True)
        names = list(dict.fromkeys(targets))
        later = data.view(self.view).windows(names, ids, origins + max(ahead), max(ahead) + 1)
        return later[:, list(ahead), [names.index(target) for target in targets]]

    def examples(self, data: FarmData, params: Params) -> Examples:
        """Every origin that the stream would have answered from and whose truth is at least partly known."""
        series, (start, end) = data.view(self.view), data.extent(self.view)
        everyone = data.herd.names[self.subject].all()
        anchored = ~np.all(np.isnan(series.table(self.anchors(params), everyone, start, end)), axis=2)
        subject, step = np.nonzero(self.askable(anchored, params))
        ids, origins = everyone[subject], start + step

        def build(rows: Ints) -> Inputs:
            return self.inputs(data, params, ids[rows], origins[rows])

        unknown = np.empty((0, len(self.outputs(params))), np.float32)
        truth = self.truth(data, params, ids, origins) if len(ids) else unknown
        known = Examples(ids, series.steps.start_us(origins), truth, np.arange(len(ids)), build)
        known = known[np.flatnonzero(~np.isnan(truth).all(axis=1))]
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
