"""Judging any family on a farm, season and barn that it never saw, before and after a little of its data."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from typing import Any

import numpy as np
import polars as pl
from numpy.typing import NDArray

from herdline.domain.errors import NotEnoughDataError
from herdline.domain.farm import Subject
from herdline.domain.predictions import Params
from herdline.domain.progress import Progress, silent
from herdline.domain.time import Ints
from herdline.features.farm_data import FarmData
from herdline.models.examples import Examples, earliest, pooled
from herdline.models.family import Family
from herdline.models.forecasting.family import SEASONS, ForecastFamily
from herdline.training.recipe import Recipe

SHARES = (0.05, 0.1, 0.2)
_ROWS_MIN = 200
"""A smaller domain is learned from, but not tested on."""


@dataclass(frozen=True)
class LeftOut:
    tables: dict[str, pl.DataFrame]
    """The family's error, by domain and as a mean."""
    answers: list[tuple[FarmData, pl.DataFrame]]
    """`Family.answers` of the architecture asked for, with farm, domain and adapted_on, if they were asked for."""


def leave_one_domain_out(
    farms: Sequence[FarmData], recipe: Recipe, progress: Progress = silent, keep_answers: bool = False
) -> LeftOut:
    """The question, such as the variables or the labels, is the first farm's.

    Every column of a domain is judged on the same rows: those outside the largest share that is adapted on.
    """
    family, params = recipe.family, recipe.params(farms[0])
    parts = [family.examples(data, params) for data in farms]
    domain = np.concatenate([_domains(family, *pair, params) for pair in zip(farms, parts, strict=True)])
    names, counts = np.unique(domain[domain != ""], return_counts=True)
    if len(names) < 2:
        raise NotEnoughDataError(
            "leaving a domain out takes at least two farms, seasons or barns; add a farm with --with"
        )
    farm = np.repeat(np.arange(len(parts)), [len(part) for part in parts])
    own_ids = np.concatenate([part.subject_id for part in parts])
    examples = replace(pooled(parts), subject_id=np.unique(farm << 32 | own_ids, return_inverse=True)[1])
    tested, rows, answers = names[counts >= _ROWS_MIN], dict[tuple[str, str], Params](), []
    for done, name in enumerate(tested):
        progress("Leaving out each domain", done, len(tested))
        others, own = examples[(domain != name) & (domain != "")], examples[domain == name]
        if family.tests_new_subjects:
            others = others[~np.isin(others.subject_id, own.subject_id)]
        (first, test), data = _split(family, own, params, recipe.seed), farms[farm[own.handle[0]]]
        if not (len(test) and len(others)):
            continue
        for architecture, share, predicted in _round(recipe, params, others, first, test, progress):
            row = rows.setdefault(
                (name, architecture), {"domain": name, "architecture": architecture, "n": len(test)}
            )
            error = None if predicted is None else family.error(test, predicted, params)
            row[f"after_{share:.0%}" if share else "unseen"] = error
            if keep_answers and predicted is not None and architecture == recipe.architecture.name:
                table = family.answers(
                    data, replace(test, subject_id=own_ids[test.handle]), predicted, params
                )
                where = {"farm": pl.lit(data.farm.name), "domain": pl.lit(name), "adapted_on": pl.lit(share)}
                answers.append((data, table.with_columns(**where)))
    progress("Leaving out each domain", 1, 1)
    if not rows:
        why = ", or has all the animals of the others" * family.tests_new_subjects
        raise NotEnoughDataError(f"every domain is too short to test on{why}; import more history")
    return LeftOut(_tables(family, list(rows.values())), answers)


def _tables(family: Family, rows: list[Params]) -> dict[str, pl.DataFrame]:
    errors = pl.exclude("domain", "architecture", "n")
    table = pl.DataFrame(rows, infer_schema_length=None).with_columns(errors.cast(pl.Float64))
    # A mean over the easier domains alone would flatter a column, so one that misses any has none.
    mean = pl.when(errors.null_count() == 0).then(errors.mean())
    means = table.group_by("architecture", maintain_order=True).agg(mean)
    return {f"By domain: {family.error_name}": table, "Mean over domains": means}


def _split(
    family: Family, own: Examples, params: Params, seed: int
) -> tuple[dict[float, Examples], Examples]:
    """For each share, the part of a domain to adapt on; and the part to test on."""
    if not family.tests_new_subjects:
        first = {share: earliest(own, share) for share in SHARES}
        return first, own[own.origin_us >= first[max(SHARES)].origin_us.max() + family.reach_us(params)]
    ids = np.random.default_rng(seed).permutation(np.unique(own.subject_id))
    drawn = {share: np.isin(own.subject_id, ids[: int(share * len(ids))]) for share in SHARES}
    return {share: own[rows] for share, rows in drawn.items()}, own[~drawn[max(SHARES)]]


def _round(
    recipe: Recipe,
    params: Params,
    others: Examples,
    first: dict[float, Examples],
    test: Examples,
    progress: Progress,
) -> Iterator[tuple[str, float, NDArray[Any] | None]]:
    """An architecture, the share that it was adapted on, and its answers; none if that share was too little."""
    for name in dict.fromkeys((recipe.architecture.name, recipe.family.baseline, *recipe.family.compared)):
        tried = recipe.with_architecture(name)
        source = tried.fit(others, params, progress)
        yield name, 0.0, source.predict_all(test)
        for share, some in first.items() if tried is recipe and tried.architecture.can_continue else ():
            try:
                adapted = replace(tried, start=source).fit(some, params, progress) if len(some) else None
            except NotEnoughDataError:
                adapted = None
            yield name, share, adapted.predict_all(test) if adapted else None


def _domains(family: Family, data: FarmData, examples: Examples, params: Params) -> NDArray[Any]:
    """Each row's domain; none where its truth reaches into another."""
    first, last = (
        _domain_at(data, family, examples.subject_id, examples.origin_us + later_us)
        for later_us in (0, family.reach_us(params) - 1)
    )
    return np.where(first == last, first, "")


def _domain_at(data: FarmData, family: Family, ids: Ints, time_us: Ints) -> NDArray[Any]:
    """The farm, the season, the barn and, where the farm's animals have several, the production system."""
    herd, barn, system, systems = data.herd, ids, np.zeros_like(ids), [""]
    if family.subject is Subject.ANIMAL:
        barn, kept = herd.barn_of(ids, time_us).clip(0), herd.stays["production_system"].str.to_lowercase()
        if kept.drop_nulls().n_unique() > 1:
            distinct, of_stay = np.unique([*(", " + kept).fill_null(""), ""], return_inverse=True)
            system, systems = of_stay[herd.stay_of(ids, time_us)], distinct.tolist()
    barns = ["no barn", *herd.names[Subject.BARN].texts[1:]]
    season, seasons = ForecastFamily.seasons(time_us), list(SEASONS)
    if family.tests_new_subjects:
        # Every year's animals pass through the same seasons, so leaving out a season would leave out all of them.
        ends = (time_us.astype("datetime64[us]").astype("datetime64[M]") + 1).astype("datetime64[Y]")
        years, year = np.unique(ends, return_inverse=True)
        season, seasons = year * len(SEASONS) + season, [f"{s} {y}" for y in years for s in SEASONS]
    names = [[[f"{data.farm.name}, {s}, {b}{end}" for end in systems] for s in seasons] for b in barns]
    return np.array(names, object).reshape(len(barns), len(seasons), len(systems))[barn, season, system]
