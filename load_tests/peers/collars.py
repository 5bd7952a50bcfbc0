"""Collars from Kafka to a stored prediction: the stream service, beside a Serve call for each event.

python -m infra.local python -m load_tests.peers.collars
"""

import json
import sys
import time
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from functools import partial
from pathlib import Path

import numpy as np
import psycopg
import typer
from kafka import KafkaProducer
from kafka.admin import KafkaAdminClient, NewTopic

from herdline.broker.topics import input_topic
from herdline.domain.time import SECOND_US
from herdline.history.farm_history import FarmHistory
from herdline.history.models import versions
from herdline.service.core import Call
from herdline.service.models.training import promote, train_model
from herdline.simulator import collars
from herdline.simulator.farm import collar_readings
from herdline.simulator.plan import Plan
from herdline.training.recipe import Recipe
from herdline.v1.readings_pb2 import ReadingBatch
from herdline.wire.times import stamp
from infra.local import servers
from infra.local.process import Process
from infra.local.stack import Stack
from load_tests.peers.harness import Meter, new_farm, operator, paused, wait_until

RATE_HZ, PER_MESSAGE, PEER_TOPIC = 30, 50, "peer-collars"
WARM_S, BACKLOG_S, SINGLE_S = 2, 10, 5

Answers = dict[tuple[str, int], tuple[str, float]]
"""A label and its confidence, by animal and second."""


def _messages(plan: Plan, seconds: range) -> dict[int, list[bytes]]:
    second, names = np.array(seconds), plan.animal_names
    samples = collars.acceleration(plan, collars.behavior(plan, plan.animals, second), second, RATE_HZ)
    blocks = samples.astype("<i2").reshape(plan.animals, len(seconds), -1)

    def message(first: int, at: int) -> bytes:
        batch, time = ReadingBatch(), stamp(seconds[at] * SECOND_US)
        for n in range(first, min(first + PER_MESSAGE, plan.animals)):
            batch.acceleration.add(
                animal=names[n], time=time, rate_hz=RATE_HZ, samples_mg=blocks[n, at].tobytes()
            )
        return batch.SerializeToString()

    return {
        own: [message(n, at) for n in range(0, plan.animals, PER_MESSAGE)] for at, own in enumerate(seconds)
    }


def _train(call: Call, farms: list[FarmHistory], plan: Plan, bundle_file: Path) -> None:
    """One default model, which every farm then holds as its own."""
    school, earlier_s = new_farm(call, "school"), int(time.time()) - 7200
    call.service.pipeline.ingest(school, collar_readings(plan, 6, earlier_s, earlier_s + 600, labelled=True))
    model = train_model(school, Recipe.of("behavior")).model
    with school.read() as tx:
        bundle_file.write_bytes(bundle := versions.bundle(tx, model.key))
    call.ask("Farms.DeleteFarm", farm="school", confirm="school")
    for farm in farms:
        with farm.write() as tx:
            promote(tx, versions.add(tx, model.manifest, bundle))


def _measure(
    stack: Stack,
    worker: Process,
    topics: dict[str, dict[int, list[bytes]]],
    count: int,
    stored: Callable[[int], bool],
) -> dict[str, Meter]:
    """The same steps for both sides: some seconds to warm up, a backlog, then one second at a time."""
    seconds, meters = (
        list(next(iter(topics.values()))),
        {"backlog": Meter(stack), "second_by_second": Meter(stack)},
    )
    spells = [(Meter(stack), seconds[:WARM_S]), (meters["backlog"], seconds[WARM_S:-SINGLE_S])]
    spells += [(meters["second_by_second"], [second]) for second in seconds[-SINGLE_S:]]
    producer = KafkaProducer(bootstrap_servers=stack.settings.kafka_servers, linger_ms=5, batch_size=1 << 18)
    for meter, spell in spells:
        with paused(worker):
            for topic, messages in topics.items():
                for message in (message for second in spell for message in messages[second]):
                    producer.send(topic, message)
            producer.flush()
        with meter.timing(count * len(spell)):
            wait_until(partial(stored, spell[-1]), worker)
    producer.close()
    return meters


def _herdline_stored(call: Call, farms: list[FarmHistory], animal: str) -> Callable[[int], bool]:
    """A farm's messages are answered in order, so its last animal speaks for all. The end checks every answer."""
    reached = dict.fromkeys((farm.farm.name for farm in farms), 0)

    def has(farm: str, second: int) -> bool:
        if not reached[farm]:
            # The animal is unknown until its first message has been stored.
            found = call.ask_all("Predictions.Predict", farm=farm, family="behavior")
            reached[farm] = max((a.origin.seconds for a in found if a.subject == animal), default=0)
        elif reached[farm] < second:
            (answer,) = call.ask(
                "Predictions.Predict", farm=farm, family="behavior", subjects=[animal]
            ).predictions
            reached[farm] = answer.origin.seconds
        return reached[farm] >= second

    return lambda second: all(has(farm, second) for farm in reached)


def _herdline_answers(call: Call, farm: FarmHistory, seconds: range) -> Answers:
    span = {"start": stamp(seconds.start * SECOND_US), "end": stamp(seconds.stop * SECOND_US)}
    return {
        (animal, frame.time.seconds): (label, confidence)
        for frame in call.ask_all("Predictions.ListBehavior", farm=farm.farm.name, **span)
        if not frame.model.baseline
        for animal, label, confidence in zip(frame.animals, frame.behaviors, frame.confidences, strict=True)
    }


def _check(ours: Answers, theirs: Answers) -> None:
    if ours.keys() != theirs.keys():
        raise RuntimeError("the two sides answered for different seconds")
    for key, (label, confidence) in theirs.items():
        # Where two labels are as likely, rounding may choose either.
        if abs(ours[key][1] - confidence) > 1e-3 or (ours[key][0] != label and confidence > 0.501):
            raise RuntimeError(f"for {key}, Herdline gave {ours[key]} and the baseline {theirs[key]}")


def main(farms: int = 20, collars_a_farm: int = 1000) -> None:
    """The baseline gets one farm's collars, and Herdline all."""
    plan = Plan(animals=collars_a_farm)
    with Stack() as stack, ThreadPoolExecutor(1) as beside:
        stack.start_servers()
        call, bundle_file = operator(stack), stack.folder / "behavior.bundle"
        ray = beside.submit(stack.start_ray, "behavior")
        own = [new_farm(call, f"farm-{number:02}") for number in range(farms)]
        _train(call, own, plan, bundle_file)
        now_s = int(time.time())
        seconds = range(now_s - WARM_S - BACKLOG_S - SINGLE_S, now_s)
        messages = _messages(plan, seconds)
        ray.result()

        stream, topics = stack.run("stream"), {input_topic(farm.farm): messages for farm in own}
        stored = _herdline_stored(call, own, plan.animal_names[-1])
        herdline = _measure(stack, stream, topics, farms * plan.animals, stored)
        stream.stop()
        ours = [_herdline_answers(call, farm, seconds) for farm in own]

        with KafkaAdminClient(bootstrap_servers=stack.settings.kafka_servers) as admin:
            admin.create_topics([NewTopic(PEER_TOPIC, 1, 1)])
        command = [sys.executable, "-m", "load_tests.peers.serve_app", bundle_file, PEER_TOPIC]
        env = {**stack.env, **servers.ray_env(stack.folder)}
        worker = stack.add("consumer", Process(command, stack.folder / "consumer.log", env=env))
        with psycopg.connect(stack.settings.history_url, autocommit=True) as database:

            def peer_stored(second: int) -> bool:
                query = "SELECT FROM peer_behavior WHERE animal = %s AND time = to_timestamp(%s)"
                return database.execute(query, (plan.animal_names[-1], second)).rowcount > 0

            tables = "SELECT FROM pg_tables WHERE tablename = 'peer_behavior'"
            wait_until(lambda: database.execute(tables).rowcount > 0, worker)
            peer = _measure(stack, worker, {PEER_TOPIC: messages}, plan.animals, peer_stored)
            rows = database.execute("SELECT animal, time, behavior, confidence FROM peer_behavior")
            theirs = {(animal, int(at.timestamp())): (label, sure) for animal, at, label, sure in rows}
    if len(theirs) != plan.animals * len(seconds):
        raise RuntimeError("the baseline lost some seconds")
    for answers in ours:
        _check(answers, theirs)
    results = {
        name: {
            "herdline_over_baseline": round(herdline[name].per_s / peer[name].per_s, 1),
            "herdline": herdline[name].figures(),
            "baseline": peer[name].figures(),
        }
        for name in herdline
    }
    print(json.dumps({"farms": farms, "collars_a_farm": collars_a_farm, "same": True, **results}, indent=1))


if __name__ == "__main__":
    typer.run(main)
