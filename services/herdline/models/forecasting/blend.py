"""The default: the rules, ridge and boosted trees, weighted for each variable by their validation errors."""

from functools import partial
from itertools import chain
from typing import TYPE_CHECKING, ClassVar

import numpy as np

from herdline.domain.errors import InvalidError
from herdline.domain.predictions import Inputs, Params
from herdline.domain.time import DAY_US
from herdline.models.architecture import FitJob, Fitted
from herdline.models.forecasting import gaps, ridge
from herdline.models.forecasting.boosting import PAIRS_MIN, Growth, Task
from herdline.models.forecasting.design import Design, design
from herdline.models.forecasting.forecaster import Forecaster, Sample
from herdline.models.forecasting.gaps import Array
from herdline.models.forecasting.question import Question
from herdline.models.forecasting.simple import RULES
from herdline.models.loaded_bundle import LoadedBundle

if TYPE_CHECKING:
    import optuna


MEMBERS = (*(rule.name for rule in RULES), "ridge", "trees", "inherited")
"""`inherited` is the trees of the model that training started from."""
_RIDGE, _TREES, _INHERITED = range(len(RULES), len(MEMBERS))
_CELLS_MAX = 400_000
"""Rows times variables that are learned from, which bounds the memory whatever the farm's size."""


class Ridge(Forecaster):
    name = "ridge"
    can_continue = True

    def __init__(self, half_life_days: float, bridged_steps: int = 0) -> None:
        super().__init__(bridged_steps)
        self._half_life_days = half_life_days

    def learn(self, job: FitJob, valid: Sample) -> tuple[Fitted, Array]:
        rows, change, weight, trained = self._rows(job, valid)
        first, final = ridge.fit(
            rows, change, weight, trained, job.start.arrays["ridge"] if job.start else None
        )
        return Fitted(arrays={"ridge": final}), rows.level[trained:] + ridge.predict(first, rows[trained:])

    def forecast(self, model: LoadedBundle, inputs: Inputs) -> Array:
        rows = design(inputs)
        return rows.level + ridge.predict(model.arrays["ridge"], rows)

    def _rows(self, job: FitJob, valid: Sample) -> tuple[Design, Array, Array, int]:
        """Training then validation rows, the changes that followed, their weights, and how many are training."""
        question = Question(**job.params)
        train = job.train.sample(
            _CELLS_MAX * 12 // max(question.horizon, 12) // len(question.variables), job.seed
        )
        designs, truths = [], []
        for inputs, truth in chain(
            ((c.inputs(), c.truth) for c in train.chunks()), [(valid.inputs, valid.truth)]
        ):
            designs.append(design(inputs))
            truths.append(self.to_learn(question, inputs, truth))
        rows = Design.joined(designs)
        change = np.concatenate(truths) - rows.level
        origin_us = np.concatenate([train.origin_us, valid.origin_us])
        weight = 0.5 ** ((origin_us.max() - origin_us) / DAY_US / self._half_life_days)
        # Last year's same season still has something to teach.
        return rows, change, weight.clip(0.05), len(train)


class Blend(Ridge):
    name = "blend"
    hyper: ClassVar[Params] = {"trees": 70, "learning_rate": 0.1, "features": 32}
    """`features` is the most that one variable's trees read, of a hundred or more."""

    def __init__(self, half_life_days: float, growth: Growth, bridged_steps: int = 0) -> None:
        super().__init__(half_life_days, bridged_steps)
        self._growth = growth

    def search(self, trial: "optuna.Trial") -> Params:
        return {"trees": trial.suggest_int("trees", 30, 500, log=True)}

    def learn(self, job: FitJob, valid: Sample) -> tuple[Fitted, Array]:
        from herdline.models.trees import export_boosted

        if job.hyper["trees"] < 1:
            raise InvalidError("setting trees must be at least 1; for none, choose the architecture ridge")
        if not job.hyper["learning_rate"]:
            raise InvalidError("setting learning_rate must be above 0")
        (rows, change, weight, trained), start = self._rows(job, valid), job.start
        first, final = ridge.fit(rows, change, weight, trained, start.arrays["ridge"] if start else None)
        linear, held = ridge.predict(first, rows), np.arange(trained, len(rows))
        members = _members(valid.inputs, rows[trained:], linear[trained:])
        fitted = Fitted(arrays={"ridge": final})
        if start:
            theirs = ridge.predict(start.arrays["ridge"], rows[trained:])
            self._run_trees(start, "trees", rows[trained:], theirs, members[..., _INHERITED])
            fitted |= Fitted(arrays={"inherited_ridge": start.arrays["ridge"]})
        shares = np.zeros((change.shape[1], len(MEMBERS)), np.float32)
        for variable in range(len(shares)):
            job.progress("Growing trees", variable, len(shares))
            if (~np.isnan(own := change[:, variable])[:trained]).sum() >= PAIRS_MIN:
                task = Task(rows, variable, linear[:, variable], self._growth)
                task = task.narrowed(own, weight, trained, job.hyper["features"], job.seed)
                grow = partial(task.grow, own, weight, hyper=job.hyper, seed=job.seed)
                trees = grow(trained)
                members[:, variable, :, _TREES] = task.predict(trees.predict, held)
            shares[variable] = weigh(members[:, variable], own[trained:])
            if shares[variable, _TREES]:
                graph = f"trees_{variable}"
                fitted |= export_boosted(graph, [grow(len(rows)) if self._growth.refit else trees])
                fitted |= Fitted({f"columns_{graph}": task.columns})
            if start and shares[variable, _INHERITED]:
                fitted |= Fitted(
                    {f"columns_inherited_{variable}": start.config.get(f"columns_trees_{variable}")},
                    graphs={f"inherited_{variable}": start.bundle.graphs[f"trees_{variable}"]},
                )
        job.progress("Growing trees", 1, 1)
        told = {
            name: dict(zip(MEMBERS, own.tolist(), strict=True))
            for name, own in zip(job.params["variables"], shares.astype(float).round(2), strict=True)
        }
        return fitted | Fitted({"shares": told}, {"shares": shares}), _mixed(rows[trained:], members, shares)

    def forecast(self, model: LoadedBundle, inputs: Inputs) -> Array:
        rows = design(inputs)
        linear = ridge.predict(model.arrays["ridge"], rows)
        members = _members(inputs, rows, linear)
        self._run_trees(model, "trees", rows, linear, members[..., _TREES])
        if "inherited_ridge" in model.arrays:
            theirs = ridge.predict(model.arrays["inherited_ridge"], rows)
            self._run_trees(model, "inherited", rows, theirs, members[..., _INHERITED])
        return _mixed(rows, members, model.arrays["shares"])

    def _run_trees(
        self, model: LoadedBundle, graphs: str, rows: Design, linear: Array, changes: Array
    ) -> None:
        """Fill in `changes[row, variable, ahead]` for the variables that have such trees, given their ridge's."""
        for variable in range(linear.shape[1]):
            if (graph := f"{graphs}_{variable}") in model.bundle.graphs:
                columns = model.config.get(f"columns_{graph}")
                task = Task(rows, variable, linear[:, variable], self._growth, columns)
                changes[:, variable] = task.predict(partial(model.run, graph), np.arange(len(rows)))


def _members(inputs: Inputs, rows: Design, linear: Array) -> Array:
    """`[row, variable, ahead, member]` of changes, with NaN where the trees' go."""
    absent = np.full_like(linear, np.nan)
    return np.stack([*(rule.apply(inputs) - rows.level for rule in RULES), linear, absent, absent], axis=-1)


def _mixed(rows: Design, members: Array, shares: Array) -> Array:
    return rows.level + (gaps.either(members, 0) @ shares[:, :, None])[..., 0]


def weigh(members: Array, truth: Array) -> Array:
    """Shares that add up to 1, for `members[..., member]`. No member alone does better on these rows.

    A few days of validation are a noisy judge, so the best shares are moved toward an even mix of the
    learners, as far as keeps that promise.
    """
    from scipy.optimize import nnls

    shares, known = np.zeros(members.shape[-1]), ~np.isnan(truth)
    if not known.any():
        shares[_RIDGE] = 1
        return shares
    misses = members[known].astype(float) - truth[known][:, None]
    present = np.flatnonzero(~np.isnan(misses).any(axis=0))
    misses = misses[:, present] / (np.linalg.norm(misses[:, present], axis=0).min() + 1e-9)
    # Fitting zero with the misses while fitting one with the sum gives the best mix, up to a factor.
    best = nnls(np.vstack([misses, np.ones(len(present))]), np.append(np.zeros(len(misses)), 1))[0]
    best, even = best / best.sum(), (present >= _RIDGE) / (present >= _RIDGE).sum()
    mixes = (best + moved * (even - best) for moved in (1, 0.75, 0.5, 0.25, 0.1))
    alone = np.linalg.norm(misses, axis=0).min()
    shares[present] = next((mix for mix in mixes if np.linalg.norm(misses @ mix) <= alone), best)
    return shares
