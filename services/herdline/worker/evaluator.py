"""The evaluations that were asked for over the API, each in a process of its own."""

import logging
import tempfile
import threading
from pathlib import Path

from herdline.domain.errors import HerdlineError
from herdline.history.database import History
from herdline.history.farm_history import FarmHistory
from herdline.history.models import evaluations
from herdline.service.core import Service
from herdline.service.models.evaluations import DONE, QUEUED, UNDER_WAY
from herdline.service.models.study import Study, metric_tables, write_predictions
from herdline.v1 import models_pb2 as pb
from herdline.wire.times import stamp
from herdline.worker.trainer import CLAIM_US, apart

log = logging.getLogger(__name__)

PREDICTIONS_BYTES_MAX = 64_000_000


def evaluate_what_was_asked(service: Service, stop: threading.Event) -> None:
    """One for each farm that waits, so that none holds up the others."""
    for farm in evaluations.farms_with_due(service.pipeline.history):
        if stop.is_set():
            return
        try:
            _evaluate_next(service, farm, stop)
        except Exception:
            log.exception("%s/%s: an evaluation failed", farm.farm.tenant, farm.farm.name)


def _evaluate_next(service: Service, farm: FarmHistory, stop: threading.Event) -> None:
    settings = service.settings
    with farm.write() as tx:
        if not (claimed := evaluations.longest_due(tx)):
            return
        claimed.outcome = UNDER_WAY
        claimed.time.CopyFrom(stamp(tx.now_us))
        evaluations.save(tx, claimed, tx.now_us + CLAIM_US)

    def renew() -> bool:
        with farm.write() as tx:
            if ours := evaluations.newest(tx, claimed.request.family, claimed.importance) == claimed:
                evaluations.save(tx, claimed, tx.now_us + CLAIM_US)
        return ours

    try:
        arguments = settings.history_url, farm.farm.tenant, claimed.request, claimed.importance
        ended, predictions = apart(settings, "evaluation", stop, renew, _evaluate, *arguments)
    except HerdlineError as error:
        ended, predictions = pb.Evaluation(outcome=QUEUED if stop.is_set() else str(error)), None
    with farm.write() as tx:
        if evaluations.newest(tx, claimed.request.family, claimed.importance) == claimed:
            claimed.MergeFrom(ended)
            claimed.time.CopyFrom(stamp(tx.now_us))
            evaluations.save(tx, claimed, tx.now_us if ended.outcome == QUEUED else None, predictions)


def _evaluate(
    url: str, tenant: str, request: pb.EvaluateModelRequest, importance: bool
) -> tuple[pb.Evaluation, bytes | None]:
    study = Study.of(request, History(url).tenant(tenant).farm, importance)
    result = study.run()
    ended = pb.Evaluation(outcome=DONE, tables=metric_tables(result.tables))
    if result.answers is None:
        return ended, None
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder, "predictions.parquet")
        rows = write_predictions(path, result.answers, study.farms[0].farm.timezone)
        if path.stat().st_size > PREDICTIONS_BYTES_MAX:
            ended.outcome = (
                f"done, but its predictions take more than the {PREDICTIONS_BYTES_MAX:,} bytes that are kept;"
                " test from a later time, or with fewer seeds"
            )
            return ended, None
        ended.predictions = rows
        return ended, path.read_bytes()
