"""Have release 0.1.0 write `0.1.0.tar.xz`: what it stores for a simulated farm, and what it then answers.

It imports the release's code, not this tree's. From a checkout of the release (commit be7d2c9):

    PYTHONPATH=services:. python THIS_FILE OUT.tar.xz
"""

import json
import shutil
import sqlite3
import sys
import tarfile
import tempfile
import threading
from contextlib import closing
from pathlib import Path
from types import SimpleNamespace

import numpy as np
from google.protobuf import descriptor_pb2, json_format
from google.protobuf.message_factory import GetMessageClass
from herdline.history.deletion import delete_farm
from sqlalchemy import func, select

from herdline.domain.access import Caller
from herdline.domain.kinds import KINDS
from herdline.domain.time import DAY_US, HOUR_US, MINUTE_US, SECOND_US
from herdline.features.views import VIEWS
from herdline.history import backup, keys, model_records, retention, schema, sessions, tenants, versions
from herdline.models.family import all_families
from herdline.service import models
from herdline.service.core import methods
from herdline.simulator import episodes
from herdline.simulator import farm as simulated
from herdline.simulator.plan import Plan
from herdline.stream import intake
from herdline.training.recipe import Recipe
from herdline.v1.readings_pb2 import ReadingBatch
from herdline.wire import encode
from herdline.worker.chores import accuracy, herd_figures
from tests.rig import NOW_US, Rig, iso
from tests.upkeep.collars import collar

PLAN = episodes.with_troubles(Plan(seed=10, animals=5, barns=1, timezone="Europe/Rome"), NOW_US)
SMALL_MODELS = {
    "behavior": {"width": 12},
    "animal_state": {"trees": 3, "horizon": 2},
    "barn_climate": {"trees": 3, "horizon": 2},
    "stress": {"trees": 4},
    "intake": {"trees": 16},
}
TOPIC_ID = "topic-of-north"


def fill_north(rig):
    farm, clock = rig.farm("north", PLAN.timezone, simulated=True), rig.clock
    farm.call("Alerts.CreateWebhook", url="https://hooks.example/herd")
    farm.call("Alerts.SetAlertRule", name="nh3", threshold=15, hours=0.5)
    farm.call("Alerts.SetAlertRule", name="weight", enabled=False)
    settings = {"behavior_map": {"flehmen": "intense_min"}, "ration_nem_mcal_kg": 1.6}
    farm.call("Farms.UpdateFarm", settings=settings)

    clock.now_us = NOW_US - 2 * DAY_US
    past = simulated.sensors(PLAN, NOW_US - 18 * DAY_US, clock.now_us)
    climate = past[KINDS["climate"]]
    past[KINDS["climate"]] = climate.filter(climate["time_us"] > NOW_US - 7 * DAY_US)
    farm.ingest(simulated.checked(simulated.herd(PLAN) | past))
    start_s = clock.now_us // SECOND_US - 3600
    farm.ingest(simulated.collar_readings(PLAN, 3, start_s, start_s + 120, 10, labelled=True))
    for family, chosen in SMALL_MODELS.items():
        trained = models.train_model(farm.history, Recipe.of(family, None, chosen))
        farm.call("Models.PromoteModel", family=family, version=trained.model.key.version)
        with farm.history.write() as tx:
            run = model_records.Run(family, tx.now_us, tx.now_us + 7 * DAY_US, trained.outcome)
            model_records.save_run(tx, run)
    farm.drain()

    # An animal known by three ids, a collar that changes hands, and an animal that has left.
    tag, then = "982000123456789", iso(clock.now_us - 3 * DAY_US)
    farm.send(weights=[{"animal": tag, "time": then, "weight_kg": 212.5}])
    farm.call("Herds.SaveAnimal", name="heifer", eid=tag, add_ids=["H-7"], barn="barn-1", species="cattle")
    farm.call("Herds.SaveAnimal", name="sold", barn="barn-1", left=stamp(clock.now_us - DAY_US))
    for animal, start_us in (("sold", NOW_US - 9 * DAY_US), ("heifer", NOW_US - 4 * DAY_US)):
        assignment = {"device": "collar-1", "animal": animal, "start": stamp(start_us)}
        farm.call("Farms.AssignDevice", assignment=assignment)
    probe = {"device": "probe-1", "barn": "barn-1", "start": stamp(NOW_US - DAY_US)}
    farm.call("Farms.AssignDevice", assignment=probe)
    farm.send(events=[{"animal": "H-7", "time": then, "event": "vaccination", "state": "leptospirosis"}])
    farm.call("Readings.Ingest", encoded=b'{"weights": [{"animal": "heifer"}]}')

    for hours in (24, 12, 6, 3, 2, 1):
        clock.now_us += hours * HOUR_US
        farm.ingest(simulated.checked(simulated.sensors(PLAN, clock.now_us - hours * HOUR_US, clock.now_us)))
    # Late, so that an answer is replaced and the one first issued is kept beside it.
    farm.send(climate=[{"device": "probe-1", "time": iso(NOW_US - 25 * MINUTE_US), "temp_c": 31}])
    farm.ingest(collar(NOW_US - 3 * HOUR_US, 3600, "", "collar-1", shake=200))
    clock.now_us += 10 * MINUTE_US
    farm.drain()
    for chore in (accuracy, herd_figures):
        chore.CHORE.run(rig.service, threading.Event())

    opened = farm.call("Alerts.GetWorklist").alerts
    assert len(opened) >= 3, opened
    for alert, state in zip(opened, ("acknowledged", "false", "snoozed"), strict=False):
        hours = {"snooze_h": 48} if state == "snoozed" else {}
        farm.call("Alerts.UpdateAlert", id=alert.id, state=state, note=f"Vet: “{state}”, 39,5 °C", **hours)
    farm.call("Models.TrainModel", family="intake", overrides={"trees": "32"})
    farm.call("Models.EvaluateModel", family="stress")
    batch = ReadingBatch(weights=[{"animal": "H-7", "time": stamp(NOW_US - HOUR_US), "weight_kg": 215}])
    take(farm, [batch.SerializeToString()], 0)
    farm.drain()
    # Samples that are still in the log, with no behavior yet.
    farm.ingest(collar(clock.now_us - MINUTE_US, 10, "cow-0001", shake=300), drain=False)
    return farm


def fill_the_rest(rig):
    """Another tenant with a day that has expired, a deleted farm, keys and a login. Returns their secrets."""
    history, rig.clock.now_us = rig.pipeline.history, NOW_US - 60 * DAY_US
    with rig.farm("gone").history.write() as tx:
        delete_farm(tx)
    other = rig.farm("hill", "Pacific/Auckland", "acme")
    for days in (60, 2):
        rig.clock.now_us = NOW_US - days * DAY_US
        other.send(weights=[{"animal": "ewe", "time": iso(rig.clock.now_us - DAY_US), "weight_kg": days + 9}])
    assert sum(retention.expire_readings(other.history, NOW_US - 40 * DAY_US)) == 1
    tenants.set_limits(history, "acme", {"farms_max": 3})
    key = keys.create(history, Caller("acme"), "office")
    return {"key": key, "session": sessions.begin(history, rig.service.authenticate(key).key_id)}


def kafka_messages(start_us, end_us):
    """The next hour of every sensor as protobuf, and a collar's samples as JSON."""
    batch = ReadingBatch()
    for kind, table in simulated.checked(simulated.sensors(PLAN, start_us, end_us)).tables.items():
        encode.add_readings(batch, kind, table)
    samples = np.tile(np.array([[0, 0, 1000], [0, 300, 700]], "<i2"), (25, 1)).tobytes()
    block = {"device": "collar-1", "time": stamp(end_us - MINUTE_US), "rate_hz": 10, "samples_mg": samples}
    return [batch.SerializeToString(), json_format.MessageToJson(ReadingBatch(acceleration=[block])).encode()]


def take(farm, messages, first_offset):
    sent_ms = farm.rig.clock.now_us // 1000
    records = [
        SimpleNamespace(value=message, offset=offset, timestamp=sent_ms, topic="")
        for offset, message in enumerate(messages, first_offset)
    ]
    intake.take(farm.rig.pipeline, farm.history, TOPIC_ID, records)


def stamp(time_us):
    return {"seconds": time_us // SECOND_US}


def ask(farm, method, **fields):
    request = GetMessageClass(methods()[method].input_type)(farm=farm.name, **fields)
    response = farm.rig.service.call(farm.caller, method, request)
    as_json = json_format.MessageToDict(response, True, preserving_proto_field_name=True)
    as_json.pop("next_page_token", None)
    return {"method": method, "request": json_format.MessageToDict(request), "response": as_json}


def stored_answers(farm):
    lists = (
        "Farms.GetFarm Farms.ListAssignments Herds.ListAnimals Herds.ListBarns Readings.ListRejects"
        " Alerts.ListAlerts Alerts.ListAlertRules Alerts.ListWebhooks Models.ListModels"
    )
    yield from (ask(farm, method) for method in lists.split())
    yield ask(farm, "Models.GetEvaluation", family="stress")
    for kind in KINDS:
        # Features stand for the older readings.
        since = {"start": stamp(NOW_US - DAY_US)} if kind in ("activity", "climate", "water") else {}
        yield ask(farm, "Readings.ListReadings", kind=kind, page_size=5000, **since)
    for start_us in (0, NOW_US - 3 * HOUR_US):
        yield ask(farm, "Predictions.ListBehavior", start=stamp(start_us), page_size=100)
    for family in all_families().keys() - {"behavior"}:
        for first in (False, True):
            since = stamp(NOW_US - (2 * DAY_US if family == "intake" else 2 * HOUR_US))
            yield ask(farm, "Predictions.ListPredictions", family=family, start=since, first_issued=first)
    for view, declared in VIEWS.items():
        yield ask(farm, "Features.ListFeatures", view=view, start=stamp(NOW_US - 3 * declared.grid.value))


def live_answers(farm):
    yield from (ask(farm, "Features.GetFeatures", view=view) for view in VIEWS)
    yield from (ask(farm, "Predictions.Predict", family=family) for family in all_families())


def proto_fields():
    """Each field's number, type and whether it repeats."""
    files = {method.containing_service.file for method in methods().values()}
    files |= {used for file in files for used in file.dependencies if used.package == "herdline.v1"}
    protos = (descriptor_pb2.FileDescriptorProto.FromString(file.serialized_pb) for file in files)
    return {
        f"herdline.v1.{message.name}.{field.name}": [field.number, field.type, field.label == 3]
        for proto in protos
        for message in proto.message_type
        for field in message.field
    }


def write(rig, out):
    expected = fill_the_rest(rig)
    farm, history = fill_north(rig), rig.pipeline.history
    with history.connect() as connection:
        tables = schema.all_tables().items()
        rows = {name: connection.scalar(select(func.count()).select_from(table)) for name, table in tables}
    assert all(rows.values()), rows
    backup.write(history, out / "backup.zip")
    shutil.copytree(rig.settings.data_dir, out / "data", ignore=shutil.ignore_patterns("*-wal", "*-shm"))
    for name in ("history.db", "feast/online.db"):
        (out / "data" / name).unlink()
        with closing(sqlite3.connect(rig.settings.data_dir / name)) as database:
            database.execute("VACUUM INTO ?", [str(out / "data" / name)])
    (out / "bundles").mkdir()
    with farm.history.read() as tx:
        for family in all_families():
            (out / f"bundles/{family}.zip").write_bytes(versions.bundle(tx, versions.live(tx, family).key))

    expected |= {"now_us": rig.clock.now_us, "rows": rows, "fields": proto_fields(), "topic_id": TOPIC_ID}
    expected["stored"] = list(stored_answers(farm))
    farm.drain()
    expected["live"] = list(live_answers(farm))
    rig.clock.now_us = expected["later_us"] = NOW_US + HOUR_US + 10 * MINUTE_US
    messages = kafka_messages(NOW_US, NOW_US + HOUR_US)
    (out / "kafka").mkdir()
    for offset, message in enumerate(messages, 1):
        (out / f"kafka/{offset}").write_bytes(message)
    take(farm, messages, 1)
    farm.drain()
    expected["later"] = list(live_answers(farm))
    (out / "expected.json").write_text(json.dumps(expected, sort_keys=True))


def anonymous(member):
    return member.replace(uid=0, gid=0, uname="", gname="", mtime=0, deep=False)


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as folder, Rig(Path(folder, "live")) as rig:
        (out := Path(folder, "out")).mkdir()
        write(rig, out)
        with tarfile.open(sys.argv[1], "w:xz", preset=9) as archive:
            for path in sorted(out.iterdir()):
                archive.add(path, path.name, filter=anonymous)
