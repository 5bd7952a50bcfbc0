"""Readings and predictions as messages."""

from collections.abc import Callable, Iterator
from functools import lru_cache

import numpy as np
import polars as pl
from numpy.typing import NDArray

from herdline.domain.errors import InvalidError
from herdline.domain.event_keys import DETAIL
from herdline.domain.kinds import ACCELERATION, KINDS, Kind
from herdline.domain.predictions import Behaviors, ModelVersion, Params, Predictions, Second
from herdline.domain.records import runs
from herdline.domain.time import SECOND_US, Ints, Steps
from herdline.v1 import predictions_pb2 as pb
from herdline.v1 import readings_pb2
from herdline.wire.times import stamp

_GAP_US = 110_000
_JITTER_US = 2000

Explain = Callable[[NDArray[np.float32], Params], str]


def add_readings(batch: readings_pb2.ReadingBatch, kind: Kind, table: pl.DataFrame) -> None:
    """Add a table with the columns of `domain.readings.schema`; acceleration becomes blocks."""
    if kind is ACCELERATION:
        batch.acceleration.extend(_blocks(table))
        return
    if kind.name not in KINDS:
        raise InvalidError(f"{kind.name} have no message: export them as a file")
    add = getattr(batch, kind.name).add
    table = table.cast({n.name: pl.Int64 for n in kind.numbers if n.whole and n.name in table})
    for row in table.drop("row", DETAIL, strict=False).iter_rows(named=True):
        given = {name: value for name, value in row.items() if value is not None}
        add(**{n.removesuffix("_us"): stamp(v) if n.endswith("_us") else v for n, v in given.items()})


def _blocks(table: pl.DataFrame) -> Iterator[readings_pb2.Acceleration]:
    """A block for each evenly spaced run of one source's samples under one label."""
    names = [name for name in ("animal", "device", "behavior") if name in table]
    for key, own in table.group_by(names, maintain_order=True):
        time_us = own["time_us"].to_numpy()
        milli_g = np.rint(own.select(ACCELERATION.number_names).to_numpy() * 1000).astype("<i2")
        gaps_us = np.diff(time_us)
        breaks = gaps_us > _GAP_US
        breaks[1:] |= (np.abs(np.diff(gaps_us)) > _JITTER_US) & ~breaks[:-1]
        for first, stop in zip(*runs(np.append(0, breaks.cumsum())), strict=True):
            span_us = time_us[stop - 1] - time_us[first]
            yield readings_pb2.Acceleration(
                time=stamp(time_us[first]),
                rate_hz=round((stop - first - 1) * SECOND_US / span_us, 3) if span_us else 10,
                samples_mg=milli_g[first:stop].tobytes(),
                **dict(zip(names, key, strict=True)),
            )


def model(version: ModelVersion) -> pb.Model:
    return pb.Model(
        family=version.key.family,
        architecture=version.manifest.architecture,
        version=version.key.version,
        baseline=not version.manifest.trained,
        simulated=version.manifest.simulated,
    )


def predictions(
    answers: Predictions, names: NDArray[np.object_], steps: Steps, explain: Explain
) -> Iterator[pb.Prediction]:
    manifest, answered_by = answers.model.manifest, model(answers.model).SerializeToString()
    outputs, values = tuple(manifest.outputs), np.ascontiguousarray(answers.values, "<f4")
    for name, origin_us, own, missing in zip(
        names[answers.subject_id], answers.origin_us.tolist(), values, np.isnan(values[..., :2]), strict=True
    ):
        blank, places, figures = _form(outputs, steps, answered_by, origin_us, missing.tobytes())
        filled = blank.copy()
        filled[places] = own.take(figures).view(np.uint8)
        prediction = pb.Prediction.FromString(filled.tobytes())
        prediction.subject, prediction.explanation = name, explain(own, manifest.params)
        yield prediction


@lru_cache(1024)
def _form(
    outputs: tuple[tuple[str, int], ...], steps: Steps, answered_by: bytes, origin_us: int, missing: bytes
) -> tuple[NDArray[np.uint8], Ints, Ints]:
    """An answer's bytes, where its figures go in them, and which of `values[output, 3]` those are.

    A herd's answers differ in little else, and filling in a form is ten times as quick as adding each estimate.
    """
    times_s = (
        steps.start_us(steps.at(origin_us) + np.array([ahead for _, ahead in outputs])) // SECOND_US
    ).tolist()
    known = ~np.frombuffer(missing, bool).reshape(-1, 2)[:, [0, 1, 1]]
    known &= known[:, :1]

    def with_figures(byte: bytes) -> NDArray[np.uint8]:
        figure = float(np.frombuffer(4 * byte, "<f4")[0])
        prediction = pb.Prediction(model=pb.Model.FromString(answered_by), origin=stamp(origin_us))
        for (target, _), time_s, (has_value, has_interval, _) in zip(
            outputs, times_s, known.tolist(), strict=True
        ):
            if has_value:
                estimate = prediction.estimates.add(target=target, value=figure)
                estimate.time.seconds = time_s
                if has_interval:
                    estimate.lower = estimate.upper = figure
        return np.frombuffer(prediction.SerializeToString(), np.uint8)

    blank = with_figures(b"A")
    return blank, np.flatnonzero(blank != with_figures(b"B")), np.flatnonzero(known)


def behavior_predictions(behaviors: Behaviors, names: NDArray[np.object_]) -> Iterator[pb.Prediction]:
    models = {number: model(version) for number, version in behaviors.models.items()}
    versions = behaviors.values[:, Second.VERSION].tolist()
    columns = (
        names[behaviors.animal_id],
        behaviors.time_us,
        behaviors.labels(),
        behaviors.confidence(),
        versions,
    )
    for animal, time_us, label, confidence, version in zip(*columns, strict=True):
        time = stamp(time_us)
        estimate = pb.Estimate(target="behavior", time=time, label=label, confidence=confidence)
        yield pb.Prediction(subject=animal, model=models[version], origin=time, estimates=[estimate])


def behavior_frames(behaviors: Behaviors, names: NDArray[np.object_]) -> Iterator[pb.BehaviorFrame]:
    models = {number: model(version) for number, version in behaviors.models.items()}
    key = behaviors.time_us + behaviors.values[:, Second.VERSION]
    order = np.argsort(key, kind="stable")
    ordered = behaviors[order]
    animals, labels, confidences = (
        names[ordered.animal_id].tolist(),
        ordered.labels().tolist(),
        ordered.confidence().tolist(),
    )
    for first, stop in zip(*runs(key[order]), strict=True):
        yield pb.BehaviorFrame(
            time=stamp(ordered.time_us[first]),
            model=models[int(ordered.values[first, Second.VERSION])],
            animals=animals[first:stop],
            behaviors=labels[first:stop],
            confidences=confidences[first:stop],
        )
