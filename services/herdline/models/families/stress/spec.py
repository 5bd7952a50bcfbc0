"""The stress question: what it needs of a farm, its truth, and how answers are judged."""

from collections.abc import Iterator
from typing import Any, ClassVar

import numpy as np
import polars as pl
from numpy.typing import NDArray

from herdline.domain import kinds
from herdline.domain.errors import InvalidError, NotEnoughDataError
from herdline.domain.predictions import Inputs, Params
from herdline.domain.time import Ints
from herdline.features.farm_data import FarmData
from herdline.features.hours import REACH
from herdline.features.views import ANIMAL_HOURLY
from herdline.models import tags
from herdline.models.architecture import Architecture
from herdline.models.examples import Examples, Split, split_in_time
from herdline.models.families.stress import answers, own_labels, rhythm, scores
from herdline.models.families.stress.answers import LEVEL, LEVELS
from herdline.models.families.stress.architectures import ARCHITECTURES
from herdline.models.families.stress.assessment import assess, chosen, figure, level
from herdline.models.families.stress.input_groups import stress_groups
from herdline.models.families.stress.learning import macro_f1
from herdline.models.family import InputGroups
from herdline.models.step_family import StepFamily

_ALONE = ("steps", "activity_index", "lying_min")


class Stress(StepFamily):
    name = "stress"
    view = ANIMAL_HOURLY
    subject = ANIMAL_HOURLY.subject
    shared = (kinds.ACTIVITY, kinds.BUDGETS, kinds.CLIMATE, kinds.WEATHER)
    anchor_kinds, edition = tags.KINDS, 2
    architectures = ARCHITECTURES
    default, baseline, compared = "circadian_trees", "circadian", ("logistic",)
    options: ClassVar[Params] = {"harmonics": 1, "own_labels": False, "label_hours": 6}
    limits: ClassVar = {"harmonics": (1, rhythm.HARMONICS_MAX), "label_hours": (2, 96)}
    class_names: ClassVar = {"level": LEVELS}
    error_name = "1 - macro-F1 of the level an hour ahead"

    def configure(self, data: FarmData, options: Params) -> Params:
        """An animal whose tag has none of the `budgets`, or has them less often, is judged by one of `otherwise`."""
        counts = [name for name in _ALONE if data.hours.has(name)]
        budgets = [name for name in kinds.MINUTES if data.hours.has(name)] or counts[:1]
        if not budgets:
            raise NotEnoughDataError(
                f"stress needs time budgets or one of {', '.join(_ALONE)}, from tags or from collars"
            )
        otherwise = [name for name in counts if name not in budgets]
        return {
            "budgets": budgets,
            "otherwise": otherwise,
            "edition": self.edition,
            **self._asked(data, options),
        }

    def _asked(self, data: FarmData, options: Params) -> Params:
        """The defaults add nothing, so that a model trained before there were options asks the same question."""
        for name, (low, high) in self.limits.items():
            if not low <= options[name] <= high:
                raise InvalidError(f"stress takes {name} from {low} to {high}, not {options[name]}")
        asked = {"harmonics": options["harmonics"]} if options["harmonics"] > 1 else {}
        if options["own_labels"]:
            own_labels.check_logged(data)
            return asked | {"label_hours": options["label_hours"]}
        if options["label_hours"] != self.options["label_hours"]:
            raise InvalidError("label_hours goes with own_labels=true")
        return asked

    def outputs(self, params: Params) -> list[tuple[str, int]]:
        return answers.outputs(params)

    def anchors(self, params: Params) -> list[str]:
        return [*params["budgets"], *params.get("otherwise", ())]

    def anchored(self, data: FarmData, params: Params, ids: Ints, start: int, end: int) -> NDArray[np.bool_]:
        return tags.reported(data, params, self.anchors(params), ids, start, end)[0]

    def askable(self, data: FarmData, params: Params, ids: Ints, start: int, end: int) -> NDArray[np.bool_]:
        """With a farm's own labels, only the hours that have one, or a large farm's sample would lose most."""
        askable = self.anchored(data, params, ids, start, end)
        if answers.own_labels(params):
            animal, hour = np.nonzero(askable)
            askable[animal, hour] = ~np.isnan(
                own_labels.logged_levels(data, params, ids[animal], start + hour)
            )
        return askable

    def inputs(self, data: FarmData, params: Params, ids: Ints, origins: Ints) -> Inputs:
        return assess(data, params, ids, origins)

    def lacking(self, inputs: Inputs, params: Params) -> NDArray[Any]:
        reasons = {
            "its tag has repeated the same values for hours: check the tag, and the animal": figure(
                inputs, "stuck"
            )
            > 0,
            "needs 9 of the last 12 hours, and the same hours yesterday": np.isnan(
                figure(inputs, "distance")
            ),
            "the herd has too little history for thresholds: about three days, or longer from daily totals": np.isnan(
                level(inputs)
            ),
        }
        return np.select(list(reasons.values()), list(reasons), "").astype(object)

    def explain(self, values: NDArray[np.float32], params: Params) -> str:
        return answers.sentence(values, params)

    def truth(self, data: FarmData, params: Params, ids: Ints, origins: Ints) -> NDArray[np.float32]:
        """The level that the thresholds give to each hour once it has passed and its reading has ended.

        With a farm's own labels, the one that was logged for such an hour.
        """
        asked = np.concatenate([origins << 21 | ids, self._following(data, params, ids, origins) << 21 | ids])
        hours, which = np.unique(asked, return_inverse=True)
        parts = np.array_split(hours, len(hours) // 50_000 + 1)
        levels = np.concatenate(
            [level(self.inputs(data, params, part % 2**21, part >> 21)) for part in parts]
        )
        if answers.own_labels(params):
            logged = own_labels.logged_levels(data, params, hours % 2**21, hours >> 21)
            levels = np.where(np.isnan(levels), np.nan, logged)
        truth = np.full((len(ids), len(self.outputs(params))), np.nan, np.float32)
        truth[:, LEVEL] = levels[which].reshape(2, -1).T
        return truth

    def _following(self, data: FarmData, params: Params, ids: Ints, origins: Ints) -> Ints:
        """The hour after each origin or, for a slower tag, the one in which its next reading ends."""
        period_h = chosen(data, params, ids, origins)[1]
        following, slow = origins + 1, np.flatnonzero(period_h > 1)
        if len(slow):
            (animals, animal), start = np.unique(ids[slow], return_inverse=True), int(following.min())
            ended = self.anchored(data, params, animals, start, int(following.max()) + REACH)
            ahead = ended[animal[:, None], (following[slow] - start)[:, None] + np.arange(REACH)]
            # If that reading was lost, it is the hour in which it was due.
            due = np.ceil(period_h[slow]).astype(np.int64)
            following[slow] += np.where(
                ahead.any(axis=1) & (ahead.argmax(axis=1) <= due), ahead.argmax(axis=1), due - 1
            )
        return following

    def examples_from(self, data: FarmData, params: Params, ids: Ints, origins: Ints) -> Examples:
        """In order of time, because a day's animals are assessed together."""
        if not len(ids):
            labelled = " and a label" * answers.own_labels(params)
            raise NotEnoughDataError(f"no hour has enough of a time budget{labelled}")
        order = np.argsort(origins, kind="stable")
        every = self.examples_at(data, params, ids[order], origins[order])
        return every[~np.isnan(every.truth[:, LEVEL.start])]

    def folds(
        self, data: FarmData, examples: Examples, params: Params, test_from_us: int | None
    ) -> Iterator[Split]:
        if test_from_us is None:
            return iter([split_in_time(examples, 1 / 3, self.reach_us(params))])
        return super().folds(data, examples, params, test_from_us)

    def error(self, examples: Examples, predicted: NDArray[Any], params: Params) -> float:
        return 1 - macro_f1(examples.truth[:, LEVEL][:, 1], predicted[:, LEVEL, 0][:, 1])

    def metrics(self, examples: Examples, predicted: NDArray[Any], params: Params) -> dict[str, pl.DataFrame]:
        return scores.tables(examples, predicted)

    def input_groups(self, architecture: Architecture, inputs: Inputs, params: Params) -> InputGroups:
        return stress_groups(params)

    def answers(
        self, data: FarmData, examples: Examples, predicted: NDArray[Any], params: Params
    ) -> pl.DataFrame:
        return super().answers(data, examples, predicted, params).drop_nulls("value").drop("lower", "upper")
