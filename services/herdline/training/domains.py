"""Judging a forecaster on a farm, season and barn that it never saw, before and after a little of its data."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np
import polars as pl

from herdline.domain.errors import InvalidError, NotEnoughDataError
from herdline.domain.farm import Subject
from herdline.domain.predictions import Params
from herdline.domain.progress import Progress, silent
from herdline.features.farm_data import FarmData
from herdline.models.examples import Examples, earliest, pooled
from herdline.models.forecasting.family import SEASONS, ForecastFamily
from herdline.training.recipe import Recipe

SHARES = (0.05, 0.1, 0.2)
_ROWS_MIN = 200
"""A smaller domain is learned from, but not tested on."""


def leave_one_domain_out(
    farms: Sequence[FarmData], recipe: Recipe, progress: Progress = silent
) -> dict[str, pl.DataFrame]:
    """Titled tables of the family's error. The first farm's variables are the ones forecast.

    Every column of a domain is judged on the same rows: those after the largest share that is adapted on.
    """
    family, params = recipe.family, recipe.params(farms[0])
    if not isinstance(family, ForecastFamily):
        raise InvalidError(f"{family.name} is no forecaster, so it has no farm-season-barn domains")
    parts = [family.examples(data, params) for data in farms]
    domain = np.concatenate([_domains(family, *pair, params) for pair in zip(farms, parts, strict=True)])
    examples, (names, counts) = pooled(parts), np.unique(domain[domain != ""], return_counts=True)
    tested = names[counts >= _ROWS_MIN]
    if len(names) < 2:
        raise NotEnoughDataError(
            "leaving a domain out takes at least two farms, seasons or barns; add a farm with --with"
        )
    rows = []
    for done, name in enumerate(tested):
        progress("Leaving out each domain", done, len(tested))
        others, own = examples[(domain != name) & (domain != "")], examples[domain == name]
        rows += [{"domain": name, **row} for row in _round(recipe, params, others, own, progress)]
    progress("Leaving out each domain", 1, 1)
    if not rows:
        raise NotEnoughDataError("every domain is too short to test on; import more history")
    table = pl.DataFrame(rows, infer_schema_length=None)
    errors = pl.exclude("domain", "architecture", "n")
    # A mean over the easier domains alone would flatter a column, so one that misses any has none.
    mean = pl.when(errors.null_count() == 0).then(errors.mean())
    means = table.group_by("architecture", maintain_order=True).agg(mean)
    return {f"By domain: {family.error_name}": table, "Mean over domains": means}


def _round(
    recipe: Recipe, params: Params, others: Examples, own: Examples, progress: Progress
) -> list[Params]:
    family = recipe.family
    test = own[own.origin_us >= earliest(own, max(SHARES)).origin_us.max() + family.reach_us(params)]
    if not len(test):
        return []
    rows = []
    for name in dict.fromkeys((recipe.architecture.name, family.baseline, *family.compared)):
        tried = recipe.with_architecture(name)
        source = tried.fit(others, params, progress)
        row = {
            "architecture": name,
            "n": len(test),
            "unseen": family.error(test, source.predict_all(test), params),
        }
        for share in SHARES if tried is recipe and tried.architecture.can_continue else ():
            try:
                adapted = replace(tried, start=source).fit(earliest(own, share), params, progress)
                row[f"after_{share:.0%}"] = family.error(test, adapted.predict_all(test), params)
            except NotEnoughDataError:
                row[f"after_{share:.0%}"] = None
        rows.append(row)
    return rows


def _domains(family: ForecastFamily, data: FarmData, examples: Examples, params: Params) -> np.ndarray:
    """Each row's domain; none where its truth reaches into another."""
    steps, ends = data.view(family.view).steps, []
    barns = ["no barn", *data.herd.names[Subject.BARN].texts[1:]]
    names = np.array(
        [[f"{data.farm.name}, {season}, {barn}" for season in SEASONS] for barn in barns], object
    )
    for time_us in (examples.origin_us, examples.origin_us + family.reach_us(params) - 1):
        ends.append(
            names[family.barns(data, examples.subject_id, steps.at(time_us)), family.seasons(time_us)]
        )
    return np.where(ends[0] == ends[1], ends[0], "")
