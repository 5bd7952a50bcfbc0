"""Each family's newest evaluation that was asked for over the API, from its request to its result."""

from sqlalchemy import BigInteger, Column, LargeBinary, Text, select

from herdline.history.database import History
from herdline.history.farm_history import FarmHistory, Tx
from herdline.history.schema import farm_table, farms, key, required
from herdline.v1.models_pb2 import Evaluation

table = farm_table(
    "evaluations",
    key("family", Text),
    Column("due_us", BigInteger),
    required("message", LargeBinary),
    Column("predictions", LargeBinary),
    blobs=True,
)
"""`due_us` is when a worker may take it: at once if queued, when a claim lapses, and never once it has ended."""


def _key(family: str, importance: bool) -> str:
    """A measure of importance is kept beside the family's evaluation, so that neither replaces the other."""
    return f"{family} importance" if importance else family


def save(tx: Tx, evaluation: Evaluation, due_us: int | None, predictions: bytes | None = None) -> None:
    row = {"due_us": [due_us], "message": [evaluation.SerializeToString()], "predictions": [predictions]}
    tx.upsert(table, row, family=_key(evaluation.request.family, evaluation.importance))


def newest(tx: Tx, family: str, importance: bool = False) -> Evaluation | None:
    stored = tx.run(tx.select(table, "message").where(table.c.family == _key(family, importance))).scalar()
    return stored and Evaluation.FromString(stored)


def predictions(tx: Tx, family: str) -> bytes | None:
    return tx.run(tx.select(table, "predictions").where(table.c.family == family)).scalar()


def longest_due(tx: Tx) -> Evaluation | None:
    query = tx.select(table, "message").where(table.c.due_us <= tx.now_us).order_by("due_us", "family")
    stored = tx.run(query.limit(1)).scalar()
    return stored and Evaluation.FromString(stored)


def farms_with_due(history: History) -> list[FarmHistory]:
    return history.farms(farms.c.id.in_(select(table.c.farm_id).where(table.c.due_us <= history.clock())))
