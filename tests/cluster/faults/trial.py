"""Three farms in the cluster, beside an embedded twin that gets the same readings and meets no fault."""

import itertools
import time
from contextlib import closing, contextmanager, suppress
from functools import partial

import grpc
import psutil
from kafka import KafkaConsumer, TopicPartition
from kafka.admin import MemberToRemove

from herdline.alerts.rule import all_rules
from herdline.broker import topics
from herdline.broker.connection import administering
from herdline.broker.consumer import GROUP
from herdline.domain.time import HOUR_US, MINUTE_US, SECOND_US
from herdline.history import work
from herdline.history.database import History
from herdline.history.models import versions
from herdline.history.readings import reader
from herdline.pipeline.schedule import SETTLE_US
from herdline.service.models.training import promote
from herdline.simulator import farm as simulated
from herdline.training.recipe import Recipe
from herdline.training.train import train
from herdline.v1.alerts_pb2 import AlertEvent
from herdline.v1.predictions_pb2 import PredictionBatch
from herdline.wire.decode import decode
from tests.cluster.client import Tenant, eventually
from tests.cluster.faults import sensors
from tests.cluster.faults.launcher import PLAIN_FARM, SharedClock, Trap, launch
from tests.cluster.faults.outcome import behavior, differences, outcome
from tests.cluster.faults.traffic import Traffic
from tests.rig import us

START_US = us("2025-06-15T23:00")
"""The traffic soon crosses midnight, and goes on through many hours."""
_PAST_ENDS_US = START_US - HOUR_US
"""So that tags have an hour to report from the start."""
TRAINED_FARMS = ("east", "west")
_PROMPT_S = 20
"""Generous to a busy machine, yet too short for a call that hangs or waits out the stream's time limits."""
_SETTLINGS_MAX = 4


class Trial:
    def __init__(self, stack, producer, twin):
        self.stack, self.tenant, self._rig = stack, Tenant(stack, "faults"), twin
        self.clock, self.trap = SharedClock(START_US), Trap()
        self.history = History(stack.settings.history_url, self.clock)
        self.traffic = Traffic(producer, self.tenant.name, self.clock, _PAST_ENDS_US)
        self.processes, self.farms, self.twins = {}, {}, {}
        self._since_us = START_US
        """Readings and behavior before this have been compared."""
        self._outputs = KafkaConsumer(
            bootstrap_servers=stack.settings.kafka_servers, auto_offset_reset="earliest"
        )
        self._told, self._events = {farm: {} for farm in sensors.PLANS}, {}
        self.answered_again = {}
        """By farm, seconds that a new model has answered again. That reaches history, but not the topic."""
        self._patients_farms = itertools.cycle(sensors.PLANS)

    def open(self):
        for role in ("gateway", "stream", "worker"):
            self.start(role)
        for name in sensors.PLANS:
            self._create(name)
        self._outputs.assign(
            [TopicPartition(topics.output_topic(self.tenant.name, t), 0) for t in ("predictions", "alerts")]
        )
        self.traffic.send([(farm, sensors.past(farm, _PAST_ENDS_US)) for farm in sensors.PLANS])
        self.feed_twins()
        self._train()
        self.check()

    def close(self):
        """No other test's stream or worker should find these farms, so far in its past."""
        try:
            for name in self.farms:
                self.call(name, "Farms.DeleteFarm", confirm=name)
        finally:
            for name in list(self.processes):
                self.kill(name)
            self._outputs.close()
            self.history.close()

    def start(self, role, name=""):
        env = {**self.stack.env, "HERDLINE_TRAIN_AUTOMATICALLY": "false"}
        log = self.stack.folder / f"faults-{name or role}.log"
        self.processes[name or role] = launch(["run", role], env, log, self.clock, self.trap)

    def kill(self, name):
        process = self.processes.pop(name)
        process.kill()
        process.join()
        if name.startswith("stream") and not any(other.startswith("stream") for other in self.processes):
            self._empty_the_group()

    def stop(self, name):
        """Ask a process to end, and give its exit status."""
        process = self.processes[name]
        process.terminate()
        process.join(60)
        self.kill(name)
        return process.exitcode

    def steps_process(self, name="stream"):
        """The second process of a replica of the stream service, once it has one."""
        parent = psutil.Process(self.processes[name].pid)

        def found():
            with suppress(psutil.NoSuchProcess):
                return [child for child in parent.children() if "spawn_main" in " ".join(child.cmdline())]

        return eventually(found)[0]

    def committed_offset(self, farm):
        part = TopicPartition(topics.input_topic(self.farms[farm].farm), 0)
        with closing(
            KafkaConsumer(bootstrap_servers=self.stack.settings.kafka_servers, group_id=GROUP)
        ) as client:
            return client.committed(part)

    def shares(self):
        """The topics of each replica of the stream service, other tests' farms among them."""
        assigned = ((m["member_assignment"] or {}).get("assigned_partitions", []) for m in self._members())
        return [{part["topic"] for part in own} for own in assigned]

    def call(self, farm, method, **fields):
        return self.tenant.call(method, farm=farm, **fields)

    def refusal(self, farm, method, **fields):
        """The words of a call that must fail promptly as unavailable."""
        with self.promptly():
            try:
                answer = self.call(farm, method, **fields)
            except grpc.RpcError as error:
                if error.code() is not grpc.StatusCode.UNAVAILABLE:
                    raise
                return error.details()
        raise AssertionError(f"{method} was answered: {answer!s:.300}")

    @contextmanager
    def promptly(self):
        started = time.monotonic()
        yield
        assert time.monotonic() - started < _PROMPT_S

    def behavior_goes_on(self, farms=tuple(sensors.PLANS)):
        """Wait for an answer to acceleration that has yet to be sent."""
        after_s = (self.traffic.minute + 1) * 60
        for farm in farms:
            ask = partial(self.call, farm, "Predictions.Predict", family="behavior", subjects=sensors.COLLARS)
            eventually(lambda ask=ask: all(p.origin.seconds > after_s for p in ask().predictions))

    def readings_go_on(self):
        """Wait until history holds readings that have yet to be sent."""
        self.traffic.wait(2)
        eventually(partial(self._stored, dict(self.traffic.offsets)))

    def features_go_on(self):
        """Wait for the features of a tag's report that has yet to be sent."""

        def hours():
            rows = self.call("east", "Features.GetFeatures", view="animal_hourly").rows
            return {row.subject: row.time.seconds for row in rows if row.subject.startswith("cow")}

        before = hours()
        eventually(lambda: hours() != before)

    def alerts_are_whole(self):
        for farm in self.farms:
            alerts = sorted((a.animal, a.title) for a in self.call(farm, "Alerts.ListAlerts").alerts)
            assert alerts == sorted((name, "Fever") for name in self.traffic.patients.get(farm, []))
        return True

    def fall_ill(self):
        self.traffic.fall_ill(next(self._patients_farms))

    @contextmanager
    def under_load(self):
        """Traffic flows before, during and after the block; then the cluster must equal its twin."""
        with self.traffic.flowing():
            self.traffic.wait(1)
            yield
            self.traffic.wait(1)
        self.check()

    def check(self):
        self.traffic.catch_up()
        self.feed_twins()
        # What late readings and new time budgets reopen waits a little, and may reopen more.
        for _ in range(_SETTLINGS_MAX):
            eventually(self._idle)
            self.clock.jump(SETTLE_US)
            eventually(self._idle)
            self.feed_twins()
            expected = {name: self._outcome(twin.call) for name, twin in self.twins.items()}
            found = eventually(lambda: {f: self._outcome(partial(self.call, f)) for f in self.farms})
            wrong = [f"{f} {line}" for f in self.farms for line in differences(found[f], expected[f])]
            if not wrong:
                break
        assert not wrong, f"{len(wrong)} differences:\n" + "\n".join(wrong[:: len(wrong) // 25 + 1])
        assert self.alerts_are_whole()
        eventually(partial(self._topics_tell, expected))
        self._since_us = (self.traffic.minute - 1) * MINUTE_US

    def make_live(self, tx, bundle):
        promote(tx, model := versions.add(tx, bundle.manifest, bundle.to_bytes()))
        return model

    def trained(self, farm, family, architecture=None, **settings):
        with farm.history.read() as tx:
            return train(reader.farm_data(tx), Recipe.of(family, architecture, settings)).bundle

    def _create(self, name):
        opened = partial(topics.create, self.stack.settings)
        self.farms[name] = self.history.tenant(self.tenant.name).create_farm(name, "UTC", True, opened)
        self.twins[name] = self._rig.farm(name, simulated=True)
        eventually(lambda: self.call(name, "Farms.GetFarm"))
        # The other rules' episodes may begin and end within an outage, and are then rightly never told.
        for call in (partial(self.call, name), self.twins[name].call):
            for rule in all_rules().keys() - {"fever"}:
                call("Alerts.SetAlertRule", name=rule, enabled=False)

    def _train(self):
        """The plain farm keeps its baselines."""
        school, start_s = self._rig.farm("school", simulated=True), (START_US - HOUR_US) // SECOND_US
        plan = sensors.PLANS[PLAIN_FARM]
        school.ingest(simulated.collar_readings(plan, 4, start_s, start_s + 400, 10, True), drain=False)
        bundles = [
            self.trained(school, "behavior"),
            self.trained(self.twins["east"], "animal_state", "ridge"),
        ]
        for farm, bundle in itertools.product(TRAINED_FARMS, bundles):
            for history in (self.farms[farm], self.twins[farm].history):
                with history.write() as tx:
                    self.make_live(tx, bundle)

    def feed_twins(self, before_minute=None):
        self._rig.clock.now_us, recorded = self.clock(), self.traffic.take_recorded(before_minute)
        for name, twin in self.twins.items():
            twin.ingest(decode(recorded[name], self._rig.clock()))

    def _outcome(self, call):
        return outcome(call, self._since_us, self._rig.clock())

    def _stored(self, offsets):
        for name, farm in self.farms.items():
            with farm.read() as tx:
                if tx.state.offset < offsets[name]:
                    return False
        return True

    def _idle(self):
        ids = [farm.farm.id for farm in self.farms.values()]
        marked = (work.marked(self.history, ids, 0, rescoring) for rescoring in (False, True))
        return self._stored(self.traffic.offsets) and not work.unscored(self.history, ids) and not any(marked)

    def _topics_tell(self, expected):
        """Each second's behavior is on the tenant's topic, and each alert under one sequence number."""
        for part, records in self._outputs.poll(100, 100_000).items():
            for record in records:
                if part.topic.endswith("alerts"):
                    event = AlertEvent.FromString(record.value)
                    self._events[event.farm, event.sequence] = (event.farm, event.alert.animal, event.type)
                else:
                    batch = PredictionBatch.FromString(record.value)
                    self._told[batch.farm].update(behavior(batch.behavior))
        for farm, own in expected.items():
            seconds = {key: value for key, value in own.items() if key[0] == "second"}
            assert seconds.keys() <= self._told[farm].keys()
            seconds = {
                key: value
                for key, value in seconds.items()
                if key[2] not in self.answered_again.get(farm, ())
            }
            assert not differences({key: self._told[farm].get(key) for key in seconds}, seconds)[:10]
        patients = self.traffic.patients.items()
        opened = [(farm, name, "alert.opened") for farm, names in patients for name in names]
        assert sorted(self._events.values()) == sorted(opened)
        return True

    def _members(self):
        with administering(self.stack.settings) as admin:
            return admin.describe_groups([GROUP])[GROUP]["members"]

    def _empty_the_group(self):
        """Kafka would otherwise wait ten seconds for the dead."""
        dead = [MemberToRemove(member["member_id"]) for member in self._members()]
        with administering(self.stack.settings) as admin:
            admin.remove_group_members(GROUP, dead)
