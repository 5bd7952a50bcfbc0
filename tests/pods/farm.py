"""A farm that talks to the gateway through its Service, and steady traffic from it."""

import math
import random
import threading
import time
from contextlib import contextmanager
from dataclasses import dataclass, field

import grpc
import httpx

from herdline.v1.predictions_pb2 import PredictRequest
from herdline.v1.predictions_pb2_grpc import PredictionsStub
from tests.cluster.client import eventually
from tests.pods.release import PATIENCE_S
from tests.rig import iso

COWS = ("bella", "daisy", "flora")
_ROUND_S = 0.25


@dataclass
class Calls:
    made: int = 0
    failures: list = field(default_factory=list)
    """The time of each, and its error."""

    def __str__(self):
        span_s = self.failures[-1][0] - self.failures[0][0] if self.failures else 0
        return f"{len(self.failures)} of {self.made} failed, over {span_s:.0f} s"


class Farm:
    def __init__(self, release):
        release.herdline("farm", "create", "north", "--timezone=UTC")
        self.key, self.address = release.herdline("key", "create"), release.address("herdline-gateway")
        self.authorization = {"authorization": f"Bearer {self.key}"}
        # Each REST call is a new connection, which the Service may give to any pod. gRPC keeps its one.
        self.rest = httpx.Client(
            base_url=f"http://{self.address}:8080/v1/farms/north",
            headers={**self.authorization, "connection": "close"},
            timeout=60,
        )
        self._channel = grpc.insecure_channel(f"{self.address}:8081")
        self._weighed = set()

    def send(self, **batch):
        answer = self.rest.post("/readings", json=batch).raise_for_status().json()
        assert answer["rejected"] == 0, answer

    def get(self, path, **params):
        answer = self.rest.get(path, params=params)
        assert answer.is_success, answer.text
        return answer.json()

    def send_past(self):
        """Ten days of hourly tags, so that there is stress to predict."""
        noise, now = random.Random(0), int(time.time()) // 3600
        self.send(
            activity=[
                _hour(cow, hour, feeding_min=15 + 8 * math.sin(hour * math.tau / 24) + noise.uniform(-3, 3))
                for cow in COWS
                for hour in range(now - 240, now)
            ]
        )
        eventually(self.predict, PATIENCE_S)

    def predict(self, channel=None):
        """The gateway asks the model server for this answer each time."""
        request = PredictRequest(farm="north", family="stress", subjects=COWS[:1])
        ask = PredictionsStub(channel or self._channel).Predict
        (answer,) = ask(request, 60, list(self.authorization.items())).predictions
        assert answer.estimates, answer
        return answer

    def behavior_of_a_new_collar(self, animal):
        """What the stream stored for a second in which the collar lay still."""
        second = {"animal": animal, "time": iso((int(time.time()) - 5) * 10**6), "rate_hz": 20}
        self.send(acceleration=[{**second, "x_g": [0] * 20, "y_g": [0] * 20, "z_g": [1] * 20}])

        def estimates():
            return self.get("/predict/behavior", subjects=animal)["predictions"][0]["estimates"]

        return eventually(estimates, PATIENCE_S)[0]["label"]

    def alert_for_a_fever(self, animal):
        now = int(time.time()) // 3600
        self.send(activity=[_hour(animal, hour, body_temp_c=41) for hour in range(now - 5, now)])
        return eventually(lambda: self.get("/alerts", animal=animal)["alerts"], PATIENCE_S)[0]

    def weigh(self):
        stamp = iso(time.time_ns() // 10**6 * 1000)
        weight_kg = 600 + len(self._weighed) / 1000
        self.send(weights=[{"animal": COWS[0], "time": stamp, "weight_kg": weight_kg}])
        self._weighed.add(round(weight_kg, 3))

    def has_every_weighing(self):
        page = self.get("/readings/weights", page_size=10_000)
        stored = [round(weight["weight_kg"], 3) for weight in page["batch"]["weights"]]
        assert sorted(stored) == sorted(self._weighed)
        return True

    @contextmanager
    def traffic(self, predict_may_fail=False):
        """Weighings and `Predict` calls while the block runs. None is sent again, and no weighing may be lost."""
        stop, weighings, predictions = threading.Event(), Calls(), Calls()

        def repeat(call, calls):
            while not stop.wait(_ROUND_S):
                calls.made += 1
                try:
                    call()
                except Exception as error:
                    calls.failures.append((time.time(), error))

        threads = [
            threading.Thread(target=repeat, args=pair)
            for pair in ((self.weigh, weighings), (self.predict, predictions))
        ]
        for thread in threads:
            thread.start()
        try:
            yield predictions
        finally:
            stop.set()
            for thread in threads:
                thread.join()
            print(f"Ingest: {weighings}. Predict: {predictions}.")
        assert weighings.made and not weighings.failures, weighings.failures
        assert predictions.made and (predict_may_fail or not predictions.failures), predictions.failures
        eventually(self.has_every_weighing, PATIENCE_S)


def _hour(animal, hour, **values):
    return {"animal": animal, "time": iso(hour * 3600 * 10**6), "period_s": 3600, **values}
