"""Asking the gateway for every answer until it is there. The time between two asks counts as latency."""

import threading
import time
from collections import defaultdict
from collections.abc import Callable, Iterable
from contextlib import suppress

import grpc

from herdline.v1 import predictions_pb2 as pb
from herdline.v1.features_pb2 import GetFeaturesRequest
from herdline.v1.features_pb2_grpc import FeaturesStub
from herdline.v1.predictions_pb2_grpc import PredictionsStub
from load_tests.herd.expected import COLLAR_HOURS_ON_TOPIC, FEATURES, Answer, Due

BEHAVIOR = "behavior"
_PAUSE_S = 0.03
_SUBJECTS_MAX, _SECONDS_MAX = 500, 30


class Watcher:
    """It asks for an answer once it is told that there may be one. Only a trained model's counts."""

    def __init__(self, channel: grpc.Channel, now: Callable[[], float]) -> None:
        self._predictions, self._features, self._now = PredictionsStub(channel), FeaturesStub(channel), now
        self.steps: dict[Answer, Due] = {}
        self.seconds: dict[tuple[str, int], int] = {}
        """How many collars of a farm still lack their answer for a second."""
        self.seen: dict[str, list[tuple[float, float, int]]] = defaultdict(list)
        """For each group: a due time, how long after it some answers were returned, and how many."""
        self.seen_at = now()
        self._collars: dict[str, int] = {}
        self._wanted: dict[tuple[str, str], set] = {}
        self._ask_at: dict[tuple[str, str], float] = {}
        self._news = threading.Condition()

    def expect_collars(self, farm: str, count: int, sent: range) -> None:
        self._collars[farm] = count
        self.seconds.update({(farm, second): count for second in sent if count})

    def unanswered(self) -> dict[str, list[tuple[float, int]]]:
        """For each group: due times, each with the number of its answers that have not come."""
        left = defaultdict(list, {BEHAVIOR: [(second + 1.0, n) for (_, second), n in self.seconds.items()]})
        for due in self.steps.values():
            left[due.group].append((due.time_s, 1))
        return left

    def told(self, batch: pb.PredictionBatch) -> None:
        """A message on the output topic, which is sent a moment before history has it."""
        self.want(batch.farm, BEHAVIOR, (frame.time.seconds for frame in batch.behavior))
        wanted = defaultdict(list)
        for told in batch.predictions:
            family = told.model.family
            for asked in (family, FEATURES) if family == "stress" else (family,):
                answer = Answer(batch.farm, asked, told.subject, told.origin.seconds)
                if not (due := self.steps.get(answer)):
                    continue
                if due.group != COLLAR_HOURS_ON_TOPIC:
                    wanted[asked].append(answer)
                elif told.estimates and not told.model.baseline:
                    self._saw(self.steps.pop(answer), 1)
        for family, answers in wanted.items():
            self.want(batch.farm, family, answers)

    def want(self, farm: str, family: str, items: Iterable[Answer | int]) -> None:
        if wanted := set(items):
            with self._news:
                self._wanted.setdefault((farm, family), set()).update(wanted)
                self._ask_at.setdefault((farm, family), time.monotonic() + _PAUSE_S)
                self._news.notify_all()

    def run(self, behavior: bool, stop: threading.Event) -> None:
        """Ask for behavior, or for all else."""
        while not stop.is_set():
            with self._news:
                own = (key for key in self._ask_at if (key[1] == BEHAVIOR) == behavior)
                key = min(own, key=self._ask_at.__getitem__, default=None)
                if key is None or self._ask_at[key] > time.monotonic():
                    self._news.wait(self._ask_at[key] - time.monotonic() if key else 0.5)
                    continue
                del self._ask_at[key]
                wanted = self._wanted.pop(key)
            (farm, family), seen_at = key, self.seen_at
            with suppress(grpc.RpcError):
                self._ask_behavior(farm, wanted) if behavior else self._ask_steps(farm, family, wanted)
            self.want(*key, (w for w in wanted if w in self.steps or (farm, w) in self.seconds))
            if behavior and self.seen_at == seen_at and key in self._ask_at:
                time.sleep(_PAUSE_S)

    def _ask_behavior(self, farm: str, wanted: set[int]) -> None:
        if not (wanted := {second for second in wanted if (farm, second) in self.seconds}):
            return
        request = pb.ListBehaviorRequest(farm=farm, page_size=100_000)
        request.start.seconds, request.end.seconds = (
            min(wanted),
            min(max(wanted) + 1, min(wanted) + _SECONDS_MAX),
        )
        counts: dict[int, int] = defaultdict(int)
        for frame in self._predictions.ListBehavior(request, timeout=10).frames:
            counts[frame.time.seconds] += len(frame.animals) * (not frame.model.baseline)
        for second, count in counts.items():
            left = self._collars[farm] - count
            if (new := self.seconds.get((farm, second), 0) - left) > 0:
                self._saw(Due(BEHAVIOR, second + 1), new)
                self.seconds[farm, second] = left
                if not left:
                    del self.seconds[farm, second]

    def _ask_steps(self, farm: str, family: str, wanted: set[Answer]) -> None:
        asked = sorted(answer for answer in wanted if answer in self.steps)[:_SUBJECTS_MAX]
        if not asked:
            return
        subjects, origins = {a.subject for a in asked}, [a.origin_s for a in asked]
        if family == FEATURES:
            features = GetFeaturesRequest(farm=farm, view="animal_hourly", subjects=subjects)
            found = [
                (r.subject, r.time.seconds) for r in self._features.GetFeatures(features, timeout=10).rows
            ]
        else:
            request = pb.ListPredictionsRequest(farm=farm, family=family, subjects=subjects)
            request.start.seconds, request.end.seconds = min(origins), max(origins) + 1
            answers = self._predictions.ListPredictions(request, timeout=10).predictions
            found = [(p.subject, p.origin.seconds) for p in answers if p.estimates and not p.model.baseline]
        for subject, origin_s in found:
            if due := self.steps.pop(Answer(farm, family, subject, origin_s), None):
                self._saw(due, 1)

    def _saw(self, due: Due, count: int) -> None:
        self.seen_at = self._now()
        self.seen[due.group].append((due.time_s, self.seen_at - due.time_s, count))
