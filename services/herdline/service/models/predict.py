"""Answers now, and answers from history."""

from collections import defaultdict

import numpy as np

from herdline.domain.errors import HerdlineError
from herdline.domain.farm import Subject
from herdline.domain.predictions import Behaviors, Predictions
from herdline.domain.time import FOREVER_US, SECOND_US, Ints, Steps
from herdline.history.access.farm_snapshot import FarmSnapshot
from herdline.history.farm_history import Tx
from herdline.history.herd import herds
from herdline.history.models import predictions, versions
from herdline.history.readings.tracks import BEHAVIOR
from herdline.models.family import family_named
from herdline.models.step_family import StepFamily
from herdline.service import paging
from herdline.service.core import Call, handles
from herdline.v1 import predictions_pb2 as pb
from herdline.wire import encode
from herdline.wire.times import stamp_us

_ANSWERS_PER_PAGE = 500
"""Each may hold about a hundred estimates."""


@handles("Predictions.Predict")
def predict(call: Call, request: pb.PredictRequest) -> pb.PredictResponse:
    farm, family = call.snapshot(request.farm), family_named(request.family)
    with farm.read() as tx:
        names = herds.load(tx).names[family.subject]
        ids, next_page_token = paging.subject_page(request, names, _ANSWERS_PER_PAGE)
        if not isinstance(family, StepFamily):
            # The stream answers for every second as it ends, so the newest stored is the newest there is.
            answers = list(encode.behavior_predictions(predictions.latest_behavior(tx, ids), names.texts))
            for answer in answers:
                answer.input_age_s = (tx.now_us - stamp_us(answer.origin)) / SECOND_US - 1
            nothing = "no whole second of acceleration at 10 Hz or more has arrived"
    if isinstance(family, StepFamily):
        # No connection is held meanwhile: a slow model would use up the pool.
        answers = _from_windows(call, farm, family, names.texts, np.unique(ids))
        nothing = f"no step with readings that {family.name} can use has closed yet"
    found = {answer.subject: answer for answer in answers}
    chosen = (
        found.get(name) or pb.Prediction(subject=name, not_enough_data=nothing) for name in names.texts[ids]
    )
    return pb.PredictResponse(predictions=chosen, next_page_token=next_page_token)


def _from_windows(
    call: Call, snapshot: FarmSnapshot, family: StepFamily, names: np.ndarray, ids: Ints
) -> list[pb.Prediction]:
    pipeline, farm = call.service.pipeline, snapshot.history
    steps, answers, by_version = Steps(family.view.grid, farm.farm.timezone), [], defaultdict(list)
    for subject_id, window in zip(
        ids, pipeline.around.online.read_windows(farm.farm, family.name, list(names[ids])), strict=True
    ):
        if window and window.lacking:
            answers.append(pb.Prediction(subject=names[subject_id], not_enough_data=window.lacking))
        elif window and window.inputs:
            by_version[window.version].append((subject_id, window))
    for version, rows in by_version.items():
        with snapshot.read() as tx:
            model, windows = versions.get(tx, family.name, version), [window for _, window in rows]
        inputs = {
            name: np.concatenate([window.inputs[name] for window in windows]) for name in windows[0].inputs
        }
        (values,) = pipeline.runner.run([(model.key, inputs)])
        if isinstance(values, HerdlineError):
            raise values
        origin_us = np.array([window.origin_us for window in windows])
        fresh = Predictions(model, np.array([subject_id for subject_id, _ in rows]), origin_us, values)
        ages_s = (tx.now_us - steps.start_us(steps.at(origin_us) + 1)) / SECOND_US
        for answer, age_s in zip(
            encode.predictions(fresh, names, steps, family.explain), ages_s, strict=True
        ):
            answer.input_age_s = age_s
            answers.append(answer)
    return answers


@handles("Predictions.ListPredictions")
def list_predictions(call: Call, request: pb.ListPredictionsRequest) -> pb.ListPredictionsResponse:
    farm, family = call.farm(request.farm), family_named(request.family)
    size = paging.page_size(request, 1000, 10_000)
    with farm.read() as tx:
        names = herds.load(tx).names[family.subject]
        if not isinstance(family, StepFamily):
            behaviors, next_page_token = _behavior_page(tx, request, size)
            seconds = encode.behavior_predictions(behaviors, names.texts)
            return pb.ListPredictionsResponse(predictions=seconds, next_page_token=next_page_token)
        # A token is an origin plus a subject's id, so that a page can end among a large herd's answers.
        steps, resume = Steps(family.view.grid, farm.farm.timezone), paging.token(request)
        ids, (start_us, end_us) = paging.chosen_subjects(request, names), paging.asked_range(request)
        start_us = max(start_us, int(steps.start_us(steps.at(resume))))
        stop_us = paging.page_end(
            predictions.origins(tx, family.name, ids, start_us, end_us, size + 1), size, end_us
        )
        stored = predictions.read(tx, family.name, ids, start_us, stop_us, request.first_issued)
    size = min(size, paging.VALUES_MAX // max((part.values.shape[1] for part in stored), default=1))
    keys = [part.origin_us + part.subject_id for part in stored]
    left = np.sort(np.concatenate([np.empty(0, np.int64), *(key[key >= resume] for key in keys)]))
    if len(left) > size:
        stop_key, next_page_token = int(left[size]), str(left[size])
    else:
        stop_key = FOREVER_US
        next_page_token = paging.time_token(int(steps.start_us(steps.at(stop_us - 1) + 1)), end_us)
    parts = (part[(key >= resume) & (key < stop_key)] for part, key in zip(stored, keys, strict=True))
    answers = [a for part in parts for a in encode.predictions(part, names.texts, steps, family.explain)]
    answers.sort(key=lambda answer: (answer.origin.seconds, names.ids[answer.subject]))
    return pb.ListPredictionsResponse(predictions=answers, next_page_token=next_page_token)


@handles("Predictions.ListBehavior")
def list_behavior(call: Call, request: pb.ListBehaviorRequest) -> pb.ListBehaviorResponse:
    with call.farm(request.farm).read() as tx:
        behaviors, next_page_token = _behavior_page(tx, request, paging.page_size(request, 10_000, 100_000))
        frames = encode.behavior_frames(behaviors, herds.load(tx).names[Subject.ANIMAL].texts)
    return pb.ListBehaviorResponse(frames=frames, next_page_token=next_page_token)


def _behavior_page(
    tx: Tx, request: pb.ListBehaviorRequest | pb.ListPredictionsRequest, size: int
) -> tuple[Behaviors, str]:
    herd = herds.load(tx)
    ids, (start_us, end_us) = (
        paging.named_subjects(request, herd.names[Subject.ANIMAL]),
        paging.time_range(request),
    )
    for first_us, stop_us in paging.track_pages(
        tx, BEHAVIOR, herd.sources_of(Subject.ANIMAL, ids), start_us, end_us, size
    ):
        if len(behaviors := predictions.behavior(tx, ids, first_us, stop_us)):
            break
    return behaviors, paging.time_token(stop_us, end_us)
