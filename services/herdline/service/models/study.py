"""An evaluation or a measure of importance, from its request to its tables and held-out predictions."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass, replace
from pathlib import Path

import polars as pl

from herdline.domain.errors import InvalidError, LimitError
from herdline.domain.progress import Progress, silent
from herdline.features.farm_data import FarmData
from herdline.history.farm_history import FarmHistory
from herdline.history.models import versions
from herdline.importers import table_files
from herdline.models.family import family_named
from herdline.service.models.training import asked_recipe, farm_data
from herdline.service.readings.exports import with_names
from herdline.training.domains import leave_one_domain_out
from herdline.training.evaluate import evaluate
from herdline.training.importance import measure_importance
from herdline.training.recipe import Recipe
from herdline.training.seeds import over_seeds
from herdline.v1 import models_pb2 as pb
from herdline.wire.times import stamp_us

SEEDS_MAX = 20


@dataclass(frozen=True)
class Result:
    tables: dict[str, pl.DataFrame]
    answers: pl.DataFrame | None
    """The held-out predictions with their truth, if they were asked for."""


@dataclass(frozen=True)
class Study:
    """A request that has been checked. The first farm is the one evaluated."""

    request: pb.EvaluateModelRequest
    farms: list[FarmHistory]
    recipe: Recipe
    importance: bool = False
    """Whether it measures what the model relies on, in place of how well it does."""

    @classmethod
    def of(
        cls,
        request: pb.EvaluateModelRequest,
        farm_named: Callable[[str], FarmHistory],
        importance: bool = False,
    ) -> "Study":
        names = list(dict.fromkeys([request.farm, *request.with_farms]))
        if request.with_farms and not request.leave_one_domain_out:
            raise InvalidError("naming other farms goes with leaving one domain out")
        if request.HasField("share") and not 0 < request.share <= 1:
            raise InvalidError("share must be above 0 and 1 at most")
        if request.leave_one_domain_out and (request.HasField("test_from") or 0 < request.share < 1):
            raise InvalidError(
                "leaving one domain out makes its own splits: it takes no time to test from and no share"
            )
        if request.seeds > SEEDS_MAX:
            raise LimitError(f"seeds may be {SEEDS_MAX} at most")
        farms = [farm_named(name) for name in names]
        if request.from_farm:
            _check_unseen(farm_named(request.from_farm), family_named(request.family).name, names)
        return cls(request, farms, asked_recipe(request, farm_named), importance)

    @property
    def simulated(self) -> bool:
        return any(farm.farm.simulated for farm in self.farms)

    @property
    def seeds(self) -> range:
        return range(self.recipe.seed, self.recipe.seed + max(self.request.seeds, 1))

    def run(self, progress: Progress = silent) -> Result:
        data = [farm_data(farm) for farm in self.farms]
        if len(self.seeds) == 1:
            return self._once(data, self.recipe, progress)
        tables, answers = list[dict[str, pl.DataFrame]](), []
        for seed in self.seeds:
            progress("Seeds", len(tables), len(self.seeds))
            result = self._once(data, replace(self.recipe, seed=seed), progress)
            tables.append(result.tables)
            if result.answers is not None:
                answers.append(result.answers.with_columns(seed=pl.lit(seed, pl.Int64)))
        progress("Seeds", 1, 1)
        found = over_seeds(tables)
        if self.importance:
            title = next(iter(found))
            found[title] = found[title].sort("across", descending=True, nulls_last=True)
        return Result(found, pl.concat(answers) if answers else None)

    def _once(self, data: list[FarmData], recipe: Recipe, progress: Progress) -> Result:
        request, family = self.request, recipe.family
        if self.importance:
            return Result(measure_importance(data[0], recipe, progress), None)
        if request.leave_one_domain_out:
            left_out = leave_one_domain_out(data, recipe, progress, request.keep_predictions)
            named = [with_names(farm.herd, family.subject, table) for farm, table in left_out.answers]
            return Result(left_out.tables, pl.concat(named) if named else None)
        test_from_us = stamp_us(request.test_from) if request.HasField("test_from") else None
        found, herd = evaluate(data[0], recipe, test_from_us, progress, request.share or 1), data[0].herd
        tables = {
            title: with_names(herd, family.subject, table) if "subject_id" in table.columns else table
            for title, table in found.tables.items()
        }
        if len(self.seeds) > 1:
            errors = pl.DataFrame({"architecture": list(found.errors), "error": list(found.errors.values())})
            tables[f"Error ({family.error_name})"] = errors
        return Result(
            tables, with_names(herd, family.subject, found.answers) if request.keep_predictions else None
        )


def _check_unseen(source: FarmHistory, family: str, tested: list[str]) -> None:
    """A model to start from may have learned on no farm under test. One that a farm only borrows has not, there."""
    with source.read() as tx:
        live = versions.live(tx, family)
    origin = live.manifest.origin if live else None
    learned_on = {
        *(origin.farms if origin else ()),
        *([] if live and live.manifest.borrowed else [source.farm.name]),
    }
    if seen := [name for name in tested if name in learned_on]:
        raise InvalidError(
            f"the model of {source.farm.name!r} learned on {seen[0]!r}, and so has seen that farm's test data;"
            " start from another farm's"
        )


def write_predictions(path: Path, answers: pl.DataFrame, timezone: str) -> int:
    """The columns that an export of predictions has too come first."""
    shared = ("subject", "origin_us", "time_us", "target", "value", "lower", "upper", "confidence")
    first = [name for name in shared if name in answers.columns]
    public = answers.select(*first, pl.exclude(first))
    return table_files.write(path, public.iter_slices(1_000_000) if len(public) else [public], timezone)


def metric_tables(tables: dict[str, pl.DataFrame]) -> Iterator[pb.MetricTable]:
    for title, table in tables.items():
        message = pb.MetricTable(title=title, columns=table.columns)
        for row in table.fill_nan(None).iter_rows(named=True):
            known = {name: value for name, value in row.items() if value is not None}
            numbers = {name: value for name, value in known.items() if table.schema[name].is_numeric()}
            message.rows.add(numbers=numbers, texts={n: str(v) for n, v in known.items() if n not in numbers})
        yield message
