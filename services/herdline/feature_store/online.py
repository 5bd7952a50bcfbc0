"""Each subject's newest closed step: named features for integrators, and a packed window for each family."""

import math
import sys
import threading
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from typing import TYPE_CHECKING

import numpy as np
import safetensors.numpy
import zstandard

from herdline.domain.farm import Farm, Subject
from herdline.domain.predictions import Inputs
from herdline.domain.time import SECOND_US, Ints, Steps, from_us
from herdline.feature_store.layout import STEP_START, WINDOWS, key_columns
from herdline.features.measures import Floats
from herdline.features.views import VIEWS, View
from herdline.runtime.settings import Settings

if TYPE_CHECKING:
    from herdline.feature_store.backend import Backend

_WINDOW_KEY = ["tenant", "farm", "window"]


@dataclass(frozen=True)
class FeatureRows:
    """`values[subject, feature]`, NaN for a gap. A `time_us` of 0 means that the subject has no step."""

    subjects: Sequence[str]
    time_us: Ints
    names: list[str]
    values: Floats

    def __getitem__(self, rows: np.ndarray) -> "FeatureRows":
        return FeatureRows(
            list(np.array(self.subjects, object)[rows]), self.time_us[rows], self.names, self.values[rows]
        )


@dataclass(frozen=True)
class Window:
    """One row of inputs for one version of a model, or the reason why there is none."""

    version: int
    origin_us: int = 0
    inputs: Inputs = field(default_factory=dict)
    lacking: str = ""


class OnlineStore:
    def __init__(self, settings: Settings) -> None:
        self._settings = settings
        self._backend: Backend | None = None
        self._opening = threading.Lock()

    def open(self) -> "Backend":
        """Importing Feast takes seconds, so it waits until features are first needed."""
        with self._opening:
            if self._backend is None:
                _import_feast_without_torch()
                from herdline.feature_store.backend import Backend

                self._backend = Backend(self._settings)
            return self._backend

    def write(self, farm: Farm, view: View, rows: FeatureRows) -> None:
        backend, steps = self.open(), Steps(view.grid, farm.timezone)
        value, null = backend.value, backend.value()
        ends_us = steps.start_us(steps.at(rows.time_us) + 1).tolist()
        data = []
        for subject, time_us, end_us, numbers in zip(
            rows.subjects, rows.time_us.tolist(), ends_us, rows.values.tolist(), strict=True
        ):
            row = {
                n: null if math.isnan(x) else value(double_val=x)
                for n, x in zip(rows.names, numbers, strict=True)
            }
            row[STEP_START] = value(unix_timestamp_val=time_us // SECOND_US) if time_us else null
            data.append(((farm.tenant, farm.name, subject), row, from_us(end_us)))
        backend.write(view.name, key_columns(view), data)

    def read(self, farm: Farm, view: View, subjects: Sequence[str], names: list[str]) -> FeatureRows:
        keys = [(farm.tenant, farm.name, subject) for subject in subjects]
        time_us, values = np.zeros(len(keys), np.int64), np.full((len(keys), len(names)), np.nan)
        for index, row in enumerate(
            self.open().read(view.name, key_columns(view), keys, [*names, STEP_START])
        ):
            if row:
                time_us[index] = row[STEP_START].unix_timestamp_val * SECOND_US
                cells = (row.get(name) for name in names)
                values[index] = [
                    c.double_val if c is not None and c.HasField("double_val") else np.nan for c in cells
                ]
        return FeatureRows(subjects, time_us, names, values)

    def write_windows(self, farm: Farm, family: str, windows: dict[str, Window]) -> None:
        backend, compress = self.open(), zstandard.ZstdCompressor(level=1).compress
        value, data = backend.value, []
        for subject, window in windows.items():
            row = {
                "inputs": value(bytes_val=compress(safetensors.numpy.save(window.inputs))),
                "version": value(int64_val=window.version),
                "origin_us": value(int64_val=window.origin_us),
                "lacking": value(string_val=window.lacking),
            }
            data.append(
                ((farm.tenant, farm.name, f"{family}/{subject}"), row, from_us(window.origin_us + SECOND_US))
            )
        backend.write(WINDOWS, _WINDOW_KEY, data)

    def read_windows(self, farm: Farm, family: str, subjects: Sequence[str]) -> list[Window | None]:
        keys = [(farm.tenant, farm.name, f"{family}/{subject}") for subject in subjects]
        decompress = zstandard.ZstdDecompressor().decompress
        return [
            Window(
                row["version"].int64_val,
                row["origin_us"].int64_val,
                safetensors.numpy.load(decompress(row["inputs"].bytes_val)),
                row["lacking"].string_val,
            )
            if row
            else None
            for row in self.open().read(
                WINDOWS, _WINDOW_KEY, keys, ["inputs", "version", "origin_us", "lacking"]
            )
        ]

    def delete(
        self, farm: Farm, subjects: Mapping[Subject, list[str]], families: Mapping[str, Subject]
    ) -> None:
        """Remove every row and window of these subjects."""
        backend, own = self.open(), (farm.tenant, farm.name)
        for view in VIEWS.values():
            backend.delete(view.name, key_columns(view), [(*own, name) for name in subjects[view.subject]])
        keys = [
            (*own, f"{family}/{name}") for family, subject in families.items() for name in subjects[subject]
        ]
        backend.delete(WINDOWS, _WINDOW_KEY, keys)


def _import_feast_without_torch() -> None:
    """Feast imports torch wherever it is installed, for `to_tensor` alone: two seconds and 300 MB a process."""
    hidden = "torch" not in sys.modules
    if hidden:
        sys.modules["torch"] = None  # type: ignore[assignment]
    try:
        import feast  # noqa: F401
    finally:
        if hidden:
            del sys.modules["torch"]
