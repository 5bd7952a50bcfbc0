"""The intake question: what it needs of a farm, how animals are split, and how answers are judged."""

from collections.abc import Iterator
from typing import Any, ClassVar

import numpy as np
import polars as pl
from numpy.typing import NDArray

from herdline.domain import kinds
from herdline.domain.errors import NotEnoughDataError
from herdline.domain.predictions import Inputs, Manifest, Params
from herdline.domain.time import DAY_US, Ints
from herdline.features.derived import DAILY_FACTS, WEATHER
from herdline.features.farm_data import FarmData
from herdline.features.measures import WEATHER_LEVELS
from herdline.features.views import ANIMAL_DAILY, FARM_WEATHER
from herdline.models.architecture import Architecture
from herdline.models.examples import Examples, Split, folds_by_subject
from herdline.models.families.intake import diagnostics, unlike
from herdline.models.families.intake.architectures import ARCHITECTURES, NEM_ASSUMED, nasem_kg
from herdline.models.families.intake.backtests import LATER_DAYS
from herdline.models.families.intake.inputs import PAST_INTAKE, WATER, gather, grazing
from herdline.models.families.intake.weighings import CARRY_DAYS
from herdline.models.family import InputGroups
from herdline.models.step_family import StepFamily

FOLDS = 5
_LATER_ANIMALS = 20
"""On fewer, one odd appetite could decide whether a model goes live."""
_FROM_TAGS = (*(name for name in kinds.MINUTES if name != "feeding_min"), "steps", "body_temp_c")
_OUTDOORS = (
    *(name + part for name in WEATHER_LEVELS for part in ("", "_min", "_max", "_range")),
    *("thi", "precip_mm", "radiation_wm2", *DAILY_FACTS[FARM_WEATHER.subject]),
)


class Intake(StepFamily):
    name = "intake"
    view = ANIMAL_DAILY
    subject = ANIMAL_DAILY.subject
    truth_kinds = (kinds.FEED,)
    architectures = ARCHITECTURES
    default, baseline = "mixed_trees", "nasem"
    compared = ("herd_mean",)
    edition = 2
    options: ClassVar[Params] = {"feeding_time": False, "past_intake": False}
    """Feeding time is off because it may come from the feeder, which the animals asked about do not have."""
    error_name = "RMSE, kg a day"
    tests_new_subjects = True

    def configure(self, data: FarmData, options: Params) -> Params:
        series = data.view(self.view)
        if (target := measured(data)) is None:
            raise NotEnoughDataError("training intake needs the measured feed of some animals")
        wanted = (*WATER, *_FROM_TAGS, *["feeding_min"] * options["feeding_time"])
        signals = [name for name in wanted if series.has(name)] + [PAST_INTAKE] * options["past_intake"]
        if not (signals or series.has("weight_kg")):
            raise NotEnoughDataError(
                "intake is estimated from weights, water or tags, and the farm sends none"
            )
        outdoors = (WEATHER + name for name in _OUTDOORS if series.has(WEATHER + name))
        params = _params(data, target, signals, [*DAILY_FACTS[self.subject], *outdoors])
        return params | {"edition": self.edition}

    def baseline_params(self, data: FarmData) -> Params:
        """The equation needs no measured intake, and reads nothing but the weight."""
        if not data.view(self.view).has("weight_kg"):
            return self.configure(data, self.options) | {"equation": True}
        return _params(data, "dmi_kg", [], []) | {"equation": True}

    def outputs(self, params: Params) -> list[tuple[str, int]]:
        return [(params["target"], 0)]

    def anchors(self, params: Params) -> list[str]:
        signals = (params["target"] if name == PAST_INTAKE else name for name in params["signals"])
        return [f"weight_kg_last_{CARRY_DAYS}d", *signals]

    def inputs(self, data: FarmData, params: Params, ids: Ints, origins: Ints) -> Inputs:
        return gather(data, params, ids, origins)

    def lacking(self, inputs: Inputs, params: Params) -> NDArray[Any]:
        own = np.delete(inputs["days"][:, -7:, : 2 + len(params["signals"])], 1, axis=2)
        reasons: dict[str, Any] = {"it has left the farm": ~inputs["present"]}
        if params.get("equation"):
            reason = (
                f"until a model is trained, only cattle weighed in the last {CARRY_DAYS} days get an answer"
            )
            reasons[
                "until a model is trained, a cow in milk gets no answer: the equation is for beef yearlings"
            ] = inputs["in_milk"]
            reasons[reason] = np.isnan(nasem_kg(inputs, params))
        reasons["needs a weighing, or water or tag readings in the last week"] = np.isnan(own).all(
            axis=(1, 2)
        )
        return np.select(list(reasons.values()), list(reasons), "").astype(object)

    def declined(self, inputs: Inputs, manifest: Manifest) -> NDArray[Any]:
        lacking = self.lacking(inputs, manifest.params)
        return np.where(manifest.borrowed & (lacking == ""), unlike.reasons(inputs, manifest.config), lacking)

    def explain(self, values: NDArray[np.float32], params: Params) -> str:
        value, lower, upper = values[0].tolist()
        said = f"{value:.1f} kg {'of dry matter' if params['target'] == 'dmi_kg' else 'as fed'}"
        if params.get("equation"):
            nem = params["ration_nem_mcal_kg"]
            ration = f"{nem:g} Mcal/kg" if nem else f"{NEM_ASSUMED} Mcal/kg (assumed: set the ration's)"
            return (
                f"{said}, by NASEM's equation for beef cattle at an NEm of {ration}. Cows in milk eat more."
            )
        return f"{said}." if np.isnan(lower) else f"{said} (80% interval {lower:.1f} to {upper:.1f})."

    def truth(self, data: FarmData, params: Params, ids: Ints, origins: Ints) -> NDArray[np.float32]:
        """A day with no feed at all is nearly always a day away from the feeder that measures."""
        eaten = super().truth(data, params, ids, origins)
        return np.where(eaten > 0, eaten, np.nan)

    def askable(self, data: FarmData, params: Params, ids: Ints, start: int, end: int) -> NDArray[np.bool_]:
        return data.view(self.view).get(params["target"], ids, start, end) > 0

    def examples_from(self, data: FarmData, params: Params, ids: Ints, origins: Ints) -> Examples:
        """Every measured day, however little else is known of it, so that no hard day escapes judgment."""
        return self.examples_at(data, params, ids, origins)

    def folds(
        self, data: FarmData, examples: Examples, params: Params, test_from_us: int | None
    ) -> Iterator[Split]:
        """By animal. With a time, each fold also learns only from before it and is tested only from it on."""
        for train, test in folds_by_subject(examples, FOLDS, seed=0):
            if test_from_us is None:
                yield train, test
            else:
                before = train.origin_us + self.reach_us(params) <= test_from_us
                yield train[before], test[test.origin_us >= test_from_us]

    def holdout(self, examples: Examples, params: Params, seed: int) -> Split:
        if len(np.unique(examples.subject_id)) < 2:
            raise NotEnoughDataError(
                "intake is checked on other animals than it learns from: measure the feed of three or more"
            )
        return next(folds_by_subject(examples, FOLDS, seed))

    def later_folds(self, examples: Examples, params: Params, seed: int) -> list[Split]:
        """Other animals on the last quarter of the days, eight weeks at most."""
        origin_us = examples.origin_us
        cut_us = max(
            np.quantile(origin_us, 0.75, method="higher"), origin_us.max() - (LATER_DAYS - 1) * DAY_US
        )
        folds: list[Split] = []
        for train, test in folds_by_subject(examples, FOLDS, seed):
            train, test = train[train.origin_us < cut_us], test[test.origin_us >= cut_us]
            if len(test) and len(np.unique(train.subject_id)) > 1:
                folds.append((train, test))
            if sum(len(np.unique(test.subject_id)) for _, test in folds) >= _LATER_ANIMALS:
                break
        return folds

    def error(self, examples: Examples, predicted: NDArray[Any], params: Params) -> float:
        return diagnostics.rmse(examples.truth[:, 0], predicted[:, 0, 0])

    def input_groups(self, architecture: Architecture, inputs: Inputs, params: Params) -> InputGroups:
        return diagnostics.input_groups(inputs, params)

    def metrics(self, examples: Examples, predicted: NDArray[Any], params: Params) -> dict[str, pl.DataFrame]:
        grazes = np.concatenate([grazing(chunk.inputs()) for chunk in examples.chunks()])
        parts = {"all": np.ones(len(examples), bool)}
        if 0 < grazes.sum() < len(grazes):
            parts |= {"grazing": grazes, "other": ~grazes}
        rows = [
            {
                "days": name,
                **diagnostics.accuracy(
                    examples.subject_id[part], examples.truth[part, 0].astype(float), predicted[part, 0]
                ),
            }
            for name, part in parts.items()
        ]
        title = "Dry matter, kg a day" if params["target"] == "dmi_kg" else "Feed as fed, kg a day"
        return {title: pl.DataFrame(rows).fill_nan(None)}


def measured(data: FarmData) -> str | None:
    """The variable that holds the farm's measured intake: dry matter where that is known."""
    return next((name for name in ("dmi_kg", "feed_kg") if data.view(ANIMAL_DAILY).has(name)), None)


def _params(data: FarmData, target: str, signals: list[str], context: list[str]) -> Params:
    nem = data.settings.get("ration_nem_mcal_kg")
    return {"target": target, "signals": signals, "context": context, "ration_nem_mcal_kg": nem}
