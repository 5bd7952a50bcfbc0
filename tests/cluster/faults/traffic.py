"""Steady traffic to the farms' topics, at about two simulated minutes a second."""

import threading
from collections import defaultdict
from contextlib import contextmanager

from kafka.errors import KafkaError

from herdline.domain.time import HOUR_US, MINUTE_US
from tests.cluster.client import eventually
from tests.cluster.faults import sensors

_ROUND_S = 0.5


class Traffic:
    def __init__(self, producer, tenant, clock, start_us):
        self._producer, self._tenant, self._clock = producer, tenant, clock
        self.minute = start_us // MINUTE_US
        """Everything before it has been sent."""
        self.offsets = {}
        self.patients = defaultdict(list)
        self.network = lambda messages: messages
        """What becomes of each round's `(farm, message)` pairs on their way to Kafka."""
        self._planned = defaultdict(list)
        self._clean = defaultdict(list)
        self._lock = threading.RLock()

    @contextmanager
    def flowing(self):
        stop, failures = threading.Event(), []

        def flow():
            try:
                while not stop.wait(_ROUND_S):
                    self._clock.jump(MINUTE_US)
                    self.catch_up()
            except Exception as error:
                failures.append(error)

        thread = threading.Thread(target=flow)
        thread.start()
        try:
            yield
        finally:
            stop.set()
            thread.join()
        assert not failures

    def wait(self, minutes):
        until = self.minute + minutes
        eventually(lambda: self.minute >= until, 120 + 3 * minutes)

    def catch_up(self):
        with self._lock:
            while (self.minute + 1) * MINUTE_US <= self._clock():
                start_us = self.minute * MINUTE_US
                if not start_us % HOUR_US:
                    self._plan(start_us)
                collars = [(farm, sensors.collars(farm, start_us)) for farm in sensors.PLANS]
                self.send([*collars, *self._planned.pop(self.minute, [])])
                self.minute += 1

    def fall_ill(self, farm):
        """A new animal has had a fever for three hours, and keeps it."""
        with self._lock:
            self.patients[farm].append(name := f"patient-{len(self.patients[farm])}")
            hour_us = (self.minute - 1) * MINUTE_US // HOUR_US * HOUR_US
            self.send([(farm, sensors.fever([name], hour_us - ago * HOUR_US)) for ago in (3, 2, 1)])

    def send(self, messages):
        with self._lock:
            self.record(messages)
            self.deliver(self.network(messages))

    def record(self, messages):
        """Only for the undisturbed run."""
        with self._lock:
            for farm, message in messages:
                self._clean[farm].append(message)

    def deliver(self, messages):
        """Only to Kafka. Like a farm's gateway, it sends again what was not acknowledged."""
        with self._lock:
            eventually(lambda: self._delivered(messages), 400)

    def take_recorded(self, before_minute=None):
        """All of it, or what came before the collars' seconds of a minute."""
        with self._lock:
            taken, self._clean = self._clean, defaultdict(list)
            for farm in sensors.PLANS if before_minute else ():
                first = taken[farm].index(sensors.collars(farm, before_minute * MINUTE_US))
                taken[farm], self._clean[farm] = taken[farm][:first], taken[farm][first:]
        return taken

    def _delivered(self, messages):
        try:
            sent = [(f, self._producer.send(f"herdline.in.{self._tenant}.{f}", m)) for f, m in messages]
            self.offsets |= {farm: future.get(60).offset for farm, future in sent}
        except KafkaError:
            return False
        return True

    def _plan(self, start_us):
        for farm in sensors.PLANS:
            for minute, messages in sensors.hour(farm, start_us).items():
                self._planned[minute] += [(farm, message) for message in messages]
        for farm, names in self.patients.items():
            self._planned[self.minute].append((farm, sensors.fever(names, start_us - HOUR_US)))
