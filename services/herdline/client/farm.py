"""One farm in the Python API. Each method is one of the service's, with data frames for its messages."""

import json
import os
import time
import warnings
from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import polars as pl
from google.protobuf.timestamp_pb2 import Timestamp

from herdline.client import frames
from herdline.client.frames import Time
from herdline.client.transport import Transport
from herdline.domain.errors import HerdlineError, InvalidError, NotEnoughDataError, UnavailableError
from herdline.runtime.whole_file import whole_file

Subjects = str | int | Iterable[str | int] | None
_WAIT_S = 3 * 3600
_ALERT_COLUMNS = {
    "id": int,
    **dict.fromkeys(("kind", "animal", "barn", "title", "reason", "severity", "state"), str),
    **dict.fromkeys(("opened", "updated", "cleared"), Timestamp),
    **dict.fromkeys(("assignee", "note"), str),
}


@dataclass(frozen=True)
class Sent:
    kind: str
    accepted: int
    rejected: int
    rejects: Any
    """A frame of the first 1,000: `row`, counted from 0, and `reason`."""
    notes: list[str]
    import_number: int
    """What `herdline undo` takes back."""


@dataclass(frozen=True)
class Trained:
    version: int
    live: bool
    outcome: str
    error: float
    """The family's own figure, on held-out data. Lower is better."""
    baseline_error: float


@dataclass(frozen=True)
class Evaluated:
    tables: dict[str, Any]
    """Frames by title, as `herdline evaluate` prints them."""
    predictions: Any
    """A frame of the held-out predictions, or None unless `keep_predictions` was given."""


class Farm:
    def __init__(self, transport: Transport, name: str, timezone: str, pandas: bool) -> None:
        self.name, self.timezone, self._transport, self._pandas = name, timezone, transport, pandas

    def __repr__(self) -> str:
        return f"Farm({self.name!r}, {self.timezone!r})"

    def send(self, frame: Any, *, map: Mapping[str, str] | None = None, **options: Any) -> Sent:
        """Import a pandas or Polars frame of one kind of reading, with the options of `herdline import`."""
        mapped = [f"{heading}={column}" for heading, column in (map or {}).items()]
        file = {"name": "frame.parquet", "encoded": frames.to_parquet(frame), "map": mapped}
        found = self._call("Imports.ImportFile", **file, **options)
        columns = {"row": int, "reason": str}
        rejects = frames.of_messages(found.rejects, columns, self.timezone).with_columns(pl.col("row") - 1)
        if found.rejected:
            row, reason = rejects.row(0)
            warnings.warn(
                f"rows with faults: {found.rejected:,}; the first is row {row}: {reason}", stacklevel=2
            )
        notes = list(found.notes)
        return Sent(
            found.kind, found.accepted, found.rejected, self._given(rejects), notes, found.import_number
        )

    def readings(self, kind: str, subjects: Subjects = None, start: Time = None, end: Time = None) -> Any:
        """Stored readings of a kind such as `weights`, in the columns that `send` takes."""
        return self._table("Tables.GetReadingsTable", subjects, start, end, kind=kind)

    def features(self, view: str, subjects: Subjects = None, start: Time = None, end: Time = None) -> Any:
        """A row for each closed step of a view such as `animal_daily`, and a column for each feature."""
        return self._table("Tables.GetFeaturesTable", subjects, start, end, view=view)

    def predictions(
        self, family: str, subjects: Subjects = None, start: Time = None, end: Time = None
    ) -> Any:
        """A family's stored answers whose origin is in the range, with a row for each estimate."""
        return self._table("Tables.GetPredictionsTable", subjects, start, end, family=family)

    def alerts(self, start: Time = None, end: Time = None, **filters: Any) -> Any:
        """The alerts that overlap the range, newest first. Filter by `animal`, `barn`, `kind` or `states`."""
        asked = {**self._range(start, end), **filters, "page_size": 1000}
        pages = [self._call("Alerts.ListAlerts", **asked)]
        while token := pages[-1].next_page_token:
            pages.append(self._call("Alerts.ListAlerts", **asked, page_token=token))
        alerts = (alert for page in pages for alert in page.alerts)
        return self._given(frames.of_messages(alerts, _ALERT_COLUMNS, self.timezone))

    def train(
        self,
        family: str,
        *,
        settings: Mapping[str, Any] | None = None,
        wait_s: float = _WAIT_S,
        **options: Any,
    ) -> Trained:
        """Train a version and wait for it. The options are `TrainModel`'s, such as `architecture` and `from_farm`."""
        self._call("Models.TrainModel", family=family, overrides=_overrides(settings), **options)
        ended = self._wait(lambda: self._call("Models.ListModels", family=family).trainings[0], wait_s)
        if not ended.version:
            raise (NotEnoughDataError if ended.outcome.startswith("not trained") else HerdlineError)(
                ended.outcome
            )
        listed = self._call("Models.ListModels", family=family).versions
        model = next(one for one in listed if one.model.version == ended.version)
        return Trained(
            ended.version, model.live, ended.outcome, model.held_out.error, model.held_out.baseline_error
        )

    def evaluate(
        self,
        family: str,
        *,
        settings: Mapping[str, Any] | None = None,
        test_from: Time = None,
        wait_s: float = _WAIT_S,
        **options: Any,
    ) -> Evaluated:
        """Train without the test data and judge on it. The options are `EvaluateModel`'s. No model is stored."""
        asked = {"overrides": _overrides(settings), "test_from": frames.to_stamp(test_from, self.timezone)}
        self._call("Models.EvaluateModel", family=family, **asked, **options)
        ended = self._wait(lambda: self._call("Models.GetEvaluation", family=family), wait_s)
        if not ended.tables:
            raise HerdlineError(f"{family} was not evaluated: {ended.outcome}")
        if ended.outcome != "done":
            warnings.warn(ended.outcome, stacklevel=2)
        file = self._call("Models.ExportEvaluation", family=family) if ended.predictions else None
        tables = {table.title: self._given(frames.of_metrics(table)) for table in ended.tables}
        return Evaluated(tables, file and self._given(pl.read_parquet(file)))

    def export_model(self, family: str, path: str | os.PathLike[str], **options: Any) -> None:
        """Write the live model to a file. The options are `version` and `note`."""
        content = self._call("Models.ExportModel", family=family, **options)
        with whole_file(Path(path).expanduser()) as file:
            file.write(content)

    def import_model(self, path: str | os.PathLike[str]) -> Any:
        """Add an exported model. The answer is an `ImportModelResponse`."""
        file = Path(path).expanduser()
        try:
            encoded = file.read_bytes()
        except OSError as error:
            raise InvalidError(f"{file}: {error.strerror}") from None
        return self._call("Models.ImportModel", name=file.name, encoded=encoded)

    def _call(self, method: str, **fields: Any) -> Any:
        return self._transport.call(method, farm=self.name, **fields)

    def _range(self, start: Time, end: Time) -> dict[str, Timestamp | None]:
        return {"start": frames.to_stamp(start, self.timezone), "end": frames.to_stamp(end, self.timezone)}

    def _table(self, method: str, subjects: Subjects, start: Time, end: Time, **what: str) -> Any:
        several = isinstance(subjects, Iterable) and not isinstance(subjects, str)
        names = list(dict.fromkeys(subjects)) if several else subjects  # type: ignore[arg-type]
        if several and not names:
            raise InvalidError("subjects is empty; leave it out for all of them")
        return self._given(
            pl.read_parquet(self._call(method, subjects=names, **self._range(start, end), **what))
        )

    def _wait(self, state: Callable[[], Any], wait_s: float) -> Any:
        deadline = time.monotonic() + wait_s
        while (found := state()).outcome in ("queued", "training", "evaluating"):
            if time.monotonic() > deadline:
                raise UnavailableError(
                    f"it is still {found.outcome} after {wait_s:g} s, and the worker goes on with it"
                )
            self._transport.let_work(self.name)
        return found

    def _given(self, frame: pl.DataFrame) -> Any:
        return frame.to_pandas() if self._pandas else frame


def _overrides(settings: Mapping[str, Any] | None) -> dict[str, str]:
    """NumPy's numbers, which a grid of settings is often made of, count as Python's."""
    return {
        name: json.dumps(getattr(value, "item", lambda v=value: v)())
        for name, value in (settings or {}).items()
    }
