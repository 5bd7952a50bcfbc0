"""What a farm's API says of its readings, features, predictions and alerts, as flat dictionaries."""

import math

from herdline.domain.kinds import KINDS
from herdline.domain.time import DAY_US, HOUR_US
from herdline.features.views import VIEWS
from herdline.models.family import all_families
from herdline.models.step_family import StepFamily
from herdline.wire.times import stamp


def outcome(call, since_us, now_us):
    """`call` is one farm's. Readings and behavior are those from a time on."""
    return {
        **dict(_readings(call, since_us)),
        **dict(tracks(call, since_us)),
        **dict(_features(call)),
        **dict(_predictions(call, now_us)),
        "alerts": sorted((a.animal, a.title, a.state) for a in call("Alerts.ListAlerts").alerts),
    }


def differences(found, expected):
    """Numbers may differ in their last digits, since a model's arithmetic depends on the size of its batch."""
    return [
        f"{key}: {found.get(key)!r:.200}, not {expected.get(key)!r:.200}"
        for key in {**expected, **found}
        if found.get(key) != expected.get(key) and not _close(found.get(key), expected.get(key))
    ]


def behavior(frames):
    for frame in frames:
        for animal, label, confidence in zip(frame.animals, frame.behaviors, frame.confidences, strict=True):
            yield ("second", animal, frame.time.seconds), (frame.model.architecture, label, confidence)


def _close(found, expected):
    if isinstance(found, tuple) and isinstance(expected, tuple):
        return all(map(_close, found, expected))
    if isinstance(found, float) and isinstance(expected, float):
        return math.isclose(found, expected, rel_tol=1e-4, abs_tol=2e-4)
    return found == expected


def _pages(call, method, since_us, **fields):
    token = ""
    while True:
        yield (page := call(method, start=stamp(since_us), page_token=token, page_size=5000, **fields))
        if not (token := page.next_page_token):
            return


def _readings(call, since_us):
    for kind in KINDS.keys() - {"acceleration", "animals"}:
        pages = _pages(call, "Readings.ListReadings", since_us - 4 * HOUR_US, kind=kind)
        yield kind, sorted(row.SerializeToString() for page in pages for row in getattr(page.batch, kind))


def tracks(call, since_us, **fields):
    """Each second's behavior and samples."""
    for page in _pages(call, "Predictions.ListBehavior", since_us, **fields):
        yield from behavior(page.frames)
    for page in _pages(call, "Readings.ListReadings", since_us, kind="acceleration", **fields):
        for block in page.batch.acceleration:
            size = 6 * round(block.rate_hz)
            for second, first in enumerate(range(0, len(block.samples_mg), size), block.time.seconds):
                yield ("acceleration", block.animal, second), block.samples_mg[first : first + size]


def _features(call):
    for view in VIEWS:
        for row in call("Features.GetFeatures", view=view).rows:
            for name, value in row.values.items():
                yield (view, row.subject, name), (row.time.seconds, value)


def _predictions(call, now_us):
    for name, family in all_families().items():
        answers = {("predicted", p.subject): p for p in call("Predictions.Predict", family=name).predictions}
        if isinstance(family, StepFamily):
            since_us = now_us - min(3 * family.view.grid.value, 2 * DAY_US)
            for page in _pages(call, "Predictions.ListPredictions", since_us, family=name):
                answers |= {("stored", p.subject): p for p in page.predictions}
        for key, answer in answers.items():
            # Where a subject has no closed step, a rebuild of Redis words the reason otherwise.
            lacking = bool(answer.not_enough_data)
            yield (name, *key), (lacking, answer.model.architecture, answer.origin.seconds)
            for e in answer.estimates:
                yield (
                    (name, *key, e.target, e.time.seconds),
                    (e.label, e.value, e.lower, e.upper, e.confidence),
                )
