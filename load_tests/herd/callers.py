"""Predict calls at a steady rate, each for one subject, made whether or not the earlier ones have returned."""

import random
import time
from collections.abc import Callable
from functools import partial

import grpc

from herdline.v1.predictions_pb2 import PredictRequest
from herdline.v1.predictions_pb2_grpc import PredictionsStub
from load_tests.herd.farms import Farm


class Callers:
    def __init__(self, channel: grpc.Channel, farms: list[Farm]) -> None:
        self._stub = PredictionsStub(channel)
        self._choices = [
            (farm.name, family, subjects)
            for farm in farms
            for family, subjects in _subjects(farm).items()
            if subjects
        ]
        self.asked = 0
        self.seen: list[tuple[float, float, int]] = []
        """As the watcher's, for the calls that a trained model answered."""

    def run(self, now: Callable[[], float], start_s: float, end_s: float, per_s: int) -> None:
        def answered(due_s: float, call: grpc.Future) -> None:
            if (
                not call.exception()
                and (p := call.result().predictions[0]).estimates
                and not p.model.baseline
            ):
                self.seen.append((due_s, now() - due_s, 1))

        choose, calls = random.Random(0).choice, list[grpc.Future]()
        for number in range(round((end_s - start_s) * per_s)):
            farm, family, subjects = choose(self._choices)
            request = PredictRequest(farm=farm, family=family, subjects=[choose(subjects)])
            time.sleep(max((due_s := start_s + number / per_s) - now(), 0))
            calls = [call for call in calls if not call.done()] + [self._stub.Predict.future(request, 30)]
            calls[-1].add_done_callback(partial(answered, due_s))
            self.asked += 1
        for call in calls:
            call.exception()


def _subjects(farm: Farm) -> dict[str, list[str]]:
    plan = farm.plan(farm.tags)
    return {
        "behavior": farm.collar_names[: farm.collars],
        "stress": farm.working_tags,
        "animal_state": farm.working_tags,
        "barn_climate": plan.barn_names if farm.tags else [],
        "intake": farm.metered,
    }
