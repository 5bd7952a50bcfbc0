"""What is on record about a farm's models: what each promotion replaced, live accuracy, and training runs."""

from dataclasses import asdict, dataclass, field

import polars as pl
from sqlalchemy import JSON, BigInteger, Column, Double, Integer, Text, func, select

from herdline.domain.predictions import Params
from herdline.history.database import History
from herdline.history.farm_history import FarmHistory, Tx
from herdline.history.schema import farm_table, farms, key, required

UNDER_WAY = "training"
"""The outcome of a run that has not ended."""

replaced = farm_table(
    "replaced_models", key("family", Text), key("position", Integer), required("version", Integer)
)

accuracy = farm_table(
    "model_accuracy",
    key("family", Text),
    key("version", Integer),
    key("day_us", BigInteger),
    required("examples", Integer),
    required("error", Double),
    Column("baseline_error", Double),
)

runs = farm_table(
    "training_runs",
    key("family", Text),
    required("time_us", BigInteger),
    required("next_us", BigInteger),
    required("outcome", Text),
)

requests = farm_table("training_requests", key("family", Text), required("request", JSON))


def push_replaced(tx: Tx, family: str, version: int) -> None:
    """Remember the version that is giving way; 0 is the baseline."""
    top = tx.run(tx.select(replaced, func.max(replaced.c.position)).where(replaced.c.family == family))
    tx.insert(replaced, family=family, position=(top.scalar() or 0) + 1, version=version)


def pop_replaced(tx: Tx, family: str) -> int:
    """Take back the version that last gave way; 0 is the baseline."""
    own = replaced.c.family == family
    query = tx.select(replaced, "position", "version").where(own).order_by(replaced.c.position.desc())
    position, version = tx.run(query.limit(1)).first() or (0, 0)
    tx.run(tx.delete(replaced).where(own, replaced.c.position == position))
    return version


@dataclass(frozen=True)
class DayScore:
    version: int
    day_us: int
    examples: int
    error: float
    baseline_error: float | None


def save_score(tx: Tx, family: str, score: DayScore) -> None:
    tx.upsert(accuracy, {name: [value] for name, value in asdict(score).items()}, family=family)


def scores(tx: Tx, family: str) -> pl.DataFrame:
    """The columns of `DayScore`, oldest day first."""
    query = tx.select(accuracy, "version", "day_us", "examples", "error", "baseline_error")
    return tx.frame(query.where(accuracy.c.family == family).order_by("day_us", "version"))


@dataclass(frozen=True)
class Run:
    """A family's newest training by a worker. None starts another by itself before `next_us`."""

    family: str
    time_us: int
    next_us: int
    outcome: str


def save_run(tx: Tx, run: Run) -> None:
    tx.upsert(runs, {name: [value] for name, value in asdict(run).items()})


def newest_runs(tx: Tx) -> dict[str, Run]:
    query = tx.select(runs, "family", "time_us", "next_us", "outcome")
    return {row[0]: Run(*row) for row in tx.tuples(query)}


@dataclass(frozen=True)
class Request:
    """A training that someone asked for. It stays on record until it has ended."""

    time_us: int
    architecture: str
    settings: Params
    seed: int
    trials: int
    source_id: int | None
    """The farm whose live model to start from."""
    other_ids: list[int] = field(default_factory=list)
    """The farms to learn from as well."""


def save_request(tx: Tx, family: str, request: Request | None) -> None:
    tx.run(tx.delete(requests).where(requests.c.family == family))
    if request:
        tx.insert(requests, family=family, request=asdict(request))


def open_requests(tx: Tx) -> dict[str, Request]:
    return {
        family: Request(**request) for family, request in tx.run(tx.select(requests, "family", "request"))
    }


def farms_with_requests(history: History) -> list[FarmHistory]:
    return history.farms(farms.c.id.in_(select(requests.c.farm_id)))
