"""A running gateway on the embedded profile, where each test has a tenant of its own."""

import base64
import itertools
import json
from contextlib import ExitStack, contextmanager

import numpy as np

from herdline.domain.access import TENANT_SCOPES, Caller
from herdline.domain.time import HOUR_US, SECOND_US
from herdline.gateway.main import serving
from herdline.history.access import keys
from herdline.history.schema import tables_with
from tests.api.clients import connect
from tests.rig import NOW_US, Rig, iso

_numbers = itertools.count()


class Site:
    def __init__(self, rig, addresses, clients):
        self.rig, self.addresses, self.clients = rig, addresses, clients
        self.history = rig.pipeline.history

    def tenant(self, transport="grpc", scopes=TENANT_SCOPES, name=None):
        """A client with the key of a new tenant, which has an empty farm called north."""
        name = name or f"tenant-{next(_numbers)}"
        self.history.tenant(name).create_farm("north", "UTC")
        client = self.clients[transport].with_key(keys.create(self.history, Caller(name, scopes), "test"))
        client.tenant = name
        return client

    def drain(self, client, farm="north"):
        self.rig.pipeline.drain(self.history.tenant(client.tenant).farm(farm))

    def feed(self, client, farm="north", **batch):
        """Send good readings, and do the work that they make due."""
        assert not client.call("Readings.Ingest", farm=farm, batch=batch).rejects
        self.drain(client, farm)


@contextmanager
def running(data_dir, ca_file=None, **settings):
    with Rig(data_dir, **settings) as rig, serving(rig.service) as addresses, ExitStack() as stack:
        yield Site(rig, addresses, connect(stack, addresses, ca_file))


def hours_ago(count):
    return iso(NOW_US - round(count * HOUR_US))


def steps(values, **source):
    """An hourly count of steps for each value, the last one's hour ending now."""
    return [
        {**source, "time": hours_ago(len(values) - hour), "period_s": 3600, "steps": value}
        for hour, value in enumerate(values)
    ]


def shaking(seconds, ago_s, **source):
    """A block of acceleration at 25 Hz."""
    samples = np.random.default_rng(seconds).integers(-900, 900, (seconds * 25, 3)).astype("<i2")
    packed = base64.b64encode(samples.tobytes()).decode()
    return {**source, "time": iso(NOW_US - ago_s * SECOND_US), "rate_hz": 25, "samples_mg": packed}


def stock(site, client, level):
    """Give farm north one of everything, under names that every tenant uses, with values set by `level`."""
    client.call("Declarations.SetVariable", farm="north", name="bella", type="level", unit=f"unit-{level}")
    feature = {
        "view": "animal_hourly",
        "variable": "bella",
        "transform": "last",
        "window": f"{1 + level % 100}h",
    }
    client.call("Declarations.AddFeature", farm="north", **feature)
    site.feed(
        client,
        animal_values=[{"animal": "bella", "time": hours_ago(3), "variable": "bella", "value": level}],
        animals=[{"animal": "bella", "barn": "east", "species": "cattle", "breed": f"breed-{level}"}],
        activity=steps([level] * 3, animal="bella"),
        acceleration=[shaking(3 + level % 5, 20, animal="bella")],
        climate=[{"barn": "east", "time": hours_ago(m / 6), "temp_c": level % 40} for m in range(1, 80)],
        weather=[{"time": hours_ago(36), "period_s": 86400, "temp_c": level % 40}],
        weights=[{"animal": "bella", "time": hours_ago(30), "weight_kg": level}],
        events=[{"barn": "east", "time": hours_ago(1), "event": f"event-{level}"}],
    )
    client.call(
        "Readings.Ingest", farm="north", batch={"weights": [{"animal": "bella", "weight_kg": -level}]}
    )
    assignment = {"device": "collar-1", "animal": "bella", "start": hours_ago(level)}
    client.call("Farms.AssignDevice", farm="north", assignment=assignment)
    mapping = {"kind": "climate", "columns": [{"column": "temp_c", "field": f"event-{level}"}]}
    client.call("Uplinks.SetDeviceType", farm="north", device_type={"name": "bella", "readings": [mapping]})
    client.call("Icar.SetIcarLocations", farm="north", locations=[{"scheme": "test", "id": f"event-{level}"}])
    weighing = {"meta": {"sourceId": "weighing"}, "animal": {"scheme": "test", "id": "bella"}}
    weighing |= {"eventDateTime": hours_ago(31), "weight": {"measurement": level}}
    resources = base64.b64encode(json.dumps([weighing]).encode()).decode()
    client.call("Icar.SendIcarResources", farm="north", collection="weights", resources=resources)
    # No worker runs here, so nothing is ever sent to it.
    client.call("Alerts.CreateWebhook", farm="north", url=f"{site.addresses.http}/hook-{level}")
    client.call("Keys.CreateKey", name=f"key-{level}", farms=["north"])
    client.call("People.InvitePerson", name=f"person-{level}", email="ann@example.com", role="vet")
    site.drain(client)


def stored(history, tenant):
    """Every row in history that belongs to a tenant or its farms."""
    ids = [farm.farm.id for farm in history.tenant(tenant).farms()]
    queries = [t.select().where(t.c.farm_id.in_(ids)) for t in tables_with("farm_id")]
    queries += [t.select().where(t.c.tenant == tenant) for t in tables_with("tenant")]
    with history.connect() as connection:
        return {q.get_final_froms()[0].name: sorted(map(repr, connection.execute(q))) for q in queries}
