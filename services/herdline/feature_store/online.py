"""Each subject's newest closed step: named features for integrators, and a packed window for each family."""

import json
import threading
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, field
from functools import lru_cache
from itertools import chain
from typing import Protocol

import numpy as np
import safetensors.numpy
import zstandard

from herdline.domain.farm import Farm, Subject
from herdline.domain.predictions import Inputs
from herdline.domain.time import SECOND_US, Ints, Steps
from herdline.feature_store.encoding import Cell, Rows, Type, doubles, entity_keys
from herdline.feature_store.in_sqlite import SqliteRows
from herdline.feature_store.layout import STEP_START, WINDOW_KEY, WINDOWS, feast_dir, key_columns
from herdline.features.measures import Floats
from herdline.features.views import VIEWS, View
from herdline.runtime.settings import Settings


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


class Backend(Protocol):
    """One of Feast's online stores, reached with no Feast: its SDK takes seconds and 200 MB to import."""

    def write(self, parts: Sequence[Rows]) -> None: ...

    def read(self, view: str, keys: list[bytes], names: tuple[str, ...]) -> list[list[Cell]]: ...

    def delete(self, view: str, keys: list[bytes]) -> None: ...

    def drop(self, view: str, keys: list[bytes], names: tuple[str, ...]) -> None: ...

    def if_lost(self, make_due: Callable[[], None]) -> None:
        """Call `make_due` if rows may have been lost since it was last called."""


class WriteBatch:
    """Rows and windows of any farms, which `OnlineStore.batch` sends together."""

    def __init__(self) -> None:
        self.parts: list[Rows] = []

    def write(self, farm: Farm, view: View, rows: FeatureRows) -> None:
        if not len(rows.subjects):
            return
        steps, starts_us = Steps(view.grid, farm.timezone), rows.time_us.tolist()
        keys = entity_keys(key_columns(view), farm, rows.subjects)
        ends_us = steps.start_us(steps.at(rows.time_us) + 1).tolist()
        start = {STEP_START: (Type.UNIX_TIMESTAMP, [us // SECOND_US if us else None for us in starts_us])}
        self.parts.append(Rows(view.name, keys, ends_us, start, tuple(rows.names), rows.values))

    def write_windows(self, farm: Farm, family: str, windows: dict[str, Window]) -> None:
        if not windows:
            return
        compress, each = zstandard.ZstdCompressor(level=1).compress, windows.values()
        columns: dict[str, tuple[Type, Sequence[object]]] = {
            "inputs": (Type.BYTES, [compress(_safetensors(window.inputs)) for window in each]),
            "version": (Type.INT64, [window.version for window in each]),
            "origin_us": (Type.INT64, [window.origin_us for window in each]),
            "lacking": (Type.STRING, [window.lacking for window in each]),
        }
        stamps_us = [window.origin_us + SECOND_US for window in each]
        self.parts.append(Rows(WINDOWS, _window_keys(farm, family, windows), stamps_us, columns))


class OnlineStore:
    def __init__(self, settings: Settings) -> None:
        self._settings = settings
        self._backend: Backend | None = None
        self._opening = threading.Lock()

    def open(self) -> Backend:
        """Nothing is opened or created until features are first needed."""
        with self._opening:
            if self._backend is None:
                if url := self._settings.redis_url:
                    from herdline.feature_store.in_redis import RedisRows

                    self._backend = RedisRows(url.get_secret_value())
                else:
                    self._backend = SqliteRows(feast_dir(self._settings.data_dir) / "online.db")
            return self._backend

    @contextmanager
    def batch(self) -> Iterator[WriteBatch]:
        """What is written in the block is sent when it ends: one transaction in SQLite, one pipeline to Redis."""
        batch = WriteBatch()
        yield batch
        if batch.parts:
            self.open().write(batch.parts)

    def write(self, farm: Farm, view: View, rows: FeatureRows) -> None:
        with self.batch() as batch:
            batch.write(farm, view, rows)

    def write_windows(self, farm: Farm, family: str, windows: dict[str, Window]) -> None:
        with self.batch() as batch:
            batch.write_windows(farm, family, windows)

    def read(self, farm: Farm, view: View, subjects: Sequence[str], names: list[str]) -> FeatureRows:
        keys = entity_keys(key_columns(view), farm, subjects)
        rows = self.open().read(view.name, keys, (*names, STEP_START))
        time_us = np.array([Type.UNIX_TIMESTAMP.read(row.pop()) * SECOND_US for row in rows], np.int64)
        values = doubles(chain.from_iterable(rows)).reshape(len(rows), len(names))
        return FeatureRows(subjects, time_us, names, values)

    def read_windows(self, farm: Farm, family: str, subjects: Sequence[str]) -> list[Window | None]:
        names = ("inputs", "version", "origin_us", "lacking")
        rows = self.open().read(WINDOWS, _window_keys(farm, family, subjects), names)
        decompress = zstandard.ZstdDecompressor().decompress
        return [
            Window(
                Type.INT64.read(version),
                Type.INT64.read(origin_us),
                safetensors.numpy.load(decompress(Type.BYTES.read(inputs))),
                Type.STRING.read(lacking),
            )
            if inputs
            else None
            for inputs, version, origin_us, lacking in rows
        ]

    def drop(self, farm: Farm, view: View, subjects: Sequence[str], names: Sequence[str]) -> None:
        """Remove these features from the subjects' rows."""
        self.open().drop(view.name, entity_keys(key_columns(view), farm, subjects), tuple(names))

    def delete(
        self, farm: Farm, subjects: Mapping[Subject, list[str]], families: Mapping[str, Subject]
    ) -> None:
        """Remove every row and window of these subjects."""
        backend = self.open()
        for view in VIEWS.values():
            backend.delete(view.name, entity_keys(key_columns(view), farm, subjects[view.subject]))
        for family, subject in families.items():
            backend.delete(WINDOWS, _window_keys(farm, family, subjects[subject]))


def _window_keys(farm: Farm, family: str, subjects: Iterable[str]) -> list[bytes]:
    return entity_keys(WINDOW_KEY, farm, [f"{family}/{subject}" for subject in subjects])


def _safetensors(inputs: Inputs) -> bytes:
    """What `safetensors.numpy.save` gives. A herd's windows share one header, which is most of its work.

    The library takes 0.37 CPU-seconds longer for 10,000 animals' windows, over a tenth of their hourly work.
    """
    header, order = _header(tuple([(name, array.dtype, array.shape) for name, array in inputs.items()]))
    return b"".join([header, *[inputs[name].tobytes() for name in order]])


@lru_cache(256)
def _header(layout: tuple[tuple[str, np.dtype, tuple[int, ...]], ...]) -> tuple[bytes, list[str]]:
    saved = safetensors.numpy.save({name: np.zeros(shape, dtype) for name, dtype, shape in layout})
    end = 8 + int.from_bytes(saved[:8], "little")
    tensors = json.loads(saved[8:end])
    return saved[:end], sorted(tensors, key=lambda name: tensors[name]["data_offsets"])
