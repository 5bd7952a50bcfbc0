"""The largest herd of collars that is answered within a second: the stream service, beside a plain consumer.

python -m infra.local python -m load_tests.peers.collars
"""

import json
import re
import sys
import time
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing
from pathlib import Path
from typing import Annotated

import psutil
import psycopg
import typer
from kafka import KafkaAdminClient, KafkaProducer

from herdline.broker.topics import input_prefix
from herdline.domain.errors import NotFoundError
from herdline.domain.time import SECOND_US
from herdline.history.farm_history import FarmHistory
from herdline.history.models import versions
from herdline.service.core import Call
from herdline.service.models.training import promote, train_model
from herdline.simulator.farm import collar_readings
from herdline.simulator.plan import Plan
from herdline.training.recipe import Recipe
from herdline.wire.times import stamp
from infra.local import servers
from infra.local.process import Process
from infra.local.stack import Stack
from load_tests.herd import host
from load_tests.herd.farms import Farm
from load_tests.herd.generator import Collars
from load_tests.peers.harness import TENANT, new_farm, operator, wait_until
from load_tests.peers.largest_herd import PER_MESSAGE, Side, herd, search

_PEER_PREFIX, _PEER_OUTPUT = "peer.in.", "peer.out"
_CHECKED_S = 12
_PEER_HAS = """SELECT FROM peer_behavior
WHERE farm = %s COLLATE "C" AND animal = %s COLLATE "C" AND time >= to_timestamp(%s) LIMIT 1"""

Answers = dict[tuple[str, str, int], tuple[str, float]]
"""A label and its confidence, by farm, animal and second."""


def _train(call: Call, farms: list[FarmHistory], bundle_file: Path) -> None:
    """One default model, which every farm then holds as its own."""
    school, earlier_s = new_farm(call, "school"), int(time.time()) - 7200
    call.service.pipeline.ingest(
        school, collar_readings(Plan(), 6, earlier_s, earlier_s + 600, labelled=True)
    )
    model = train_model(school, Recipe.of("behavior")).model
    with school.read() as tx:
        bundle_file.write_bytes(bundle := versions.bundle(tx, model.key))
    call.ask("Farms.DeleteFarm", farm="school", confirm="school")
    for farm in farms:
        with farm.write() as tx:
            promote(tx, versions.add(tx, model.manifest, bundle))


def _herdline(stack: Stack, call: Call) -> Side:
    def has(farm: str, animal: str, second: int) -> bool:
        try:
            (answer,) = call.ask(
                "Predictions.Predict", farm=farm, family="behavior", subjects=[animal]
            ).predictions
        except NotFoundError:
            # The animal is unknown until its first message has been stored.
            return False
        return answer.origin.seconds >= second

    return Side(stack, stack.run("stream"), input_prefix(TENANT), has)


def _herdline_answers(call: Call, farms: list[Farm], seconds: range) -> Answers:
    span = {"start": stamp(seconds.start * SECOND_US), "end": stamp(seconds.stop * SECOND_US)}
    return {
        (farm.name, animal, frame.time.seconds): (label, confidence)
        for farm in farms
        for frame in call.ask_all("Predictions.ListBehavior", farm=farm.name, **span)
        if not frame.model.baseline
        for animal, label, confidence in zip(frame.animals, frame.behaviors, frame.confidences, strict=True)
    }


def _baseline(stack: Stack, database: psycopg.Connection, farms: list[Farm], bundle_file: Path) -> Side:
    names = [_PEER_OUTPUT, *(_PEER_PREFIX + farm.name for farm in farms)]
    with KafkaAdminClient(bootstrap_servers=stack.settings.kafka_servers) as admin:
        shape = {"num_partitions": 1, "replication_factor": 1}
        admin.create_topics(dict.fromkeys(names, shape), wait_for_metadata=True)
    arguments = [bundle_file, f"{re.escape(_PEER_PREFIX)}.*", _PEER_OUTPUT]
    command, env = (
        [sys.executable, "-m", "load_tests.peers.serve_app", *arguments],
        servers.ray_env(stack.folder),
    )
    worker = stack.add("baseline", Process(command, stack.folder / "baseline.log", env=stack.env | env))
    made = "SELECT FROM pg_tables WHERE tablename = 'peer_behavior'"
    wait_until(lambda: database.execute(made).rowcount > 0, worker)

    def has(farm: str, animal: str, second: int) -> bool:
        return database.execute(_PEER_HAS, (_PEER_PREFIX + farm, animal, second)).rowcount > 0

    return Side(stack, worker, _PEER_PREFIX, has)


def _baseline_answers(database: psycopg.Connection) -> Answers:
    rows = database.execute("SELECT farm, animal, time, behavior, confidence FROM peer_behavior")
    return {
        (topic.removeprefix(_PEER_PREFIX), animal, int(at.timestamp())): (label, confidence)
        for topic, animal, at, label, confidence in rows
    }


def _check(ours: Answers, theirs: Answers) -> None:
    if ours.keys() != theirs.keys():
        raise RuntimeError("the two sides answered for different seconds")
    for key, (label, confidence) in theirs.items():
        # Where two labels are as likely, rounding may choose either.
        if abs(ours[key][1] - confidence) > 1e-3 or (ours[key][0] != label and confidence > 0.501):
            raise RuntimeError(f"for {key}, Herdline gave {ours[key]} and the baseline {theirs[key]}")


def main(
    farms: int = 20,
    collars: Annotated[int, typer.Option(help="The herd with which each search starts.")] = 15_000,
    hold: Annotated[
        int, typer.Option(help="Seconds for which a herd must hold. With 0, only compare answers.")
    ] = 60,
    cores: Annotated[int | None, typer.Option(min=1, help="Pin all but the generator to so many.")] = None,
) -> None:
    few, (own_cores, generator_cores) = herd(farms, farms * PER_MESSAGE), host.share_cores(cores)
    with Stack() as stack, ThreadPoolExecutor(1) as beside:
        stack.start_servers()
        call, bundle_file = operator(stack), stack.folder / "behavior.bundle"
        ray = beside.submit(stack.start_ray, "behavior")
        _train(call, [new_farm(call, farm.name) for farm in few], bundle_file)
        ray.result()
        producer = KafkaProducer(
            bootstrap_servers=stack.settings.kafka_servers, linger_ms=5, batch_size=1 << 20
        )
        checked, made = range((now_s := int(time.time())) - _CHECKED_S, now_s), Collars(few, PER_MESSAGE)

        def warm_up(side: Side) -> Side:
            for second in checked:
                side.send(producer, made.at(second))
            side.wait_for(few, checked[-1])
            return side

        def largest_herd(side: Side) -> dict[str, object]:
            host.pin((own for process in stack.processes.values() for own in process.tree()), own_cores)
            host.pin([psutil.Process()], generator_cores)
            found = search(side, producer, farms, collars, hold) if hold else {}
            host.pin([psutil.Process()], own_cores | generator_cores)
            side.worker.stop(3)
            return found

        with closing(producer), psycopg.connect(stack.settings.history_url, autocommit=True) as database:
            stream = warm_up(_herdline(stack, call))
            answers = _herdline_answers(call, few, checked)
            ours = largest_herd(stream)
            baseline = warm_up(_baseline(stack, database, few, bundle_file))
            _check(answers, _baseline_answers(database))
            theirs = largest_herd(baseline)
    result = {
        "farms": farms,
        "cores": len(own_cores),
        "same_answers": len(answers),
        "herdline": ours,
        "baseline": theirs,
    }
    print(json.dumps(result, indent=1))


if __name__ == "__main__":
    typer.run(main)
