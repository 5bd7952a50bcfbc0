"""A farm deleted and made again under a running stream service."""

import pytest

from herdline.cli.compose import build_service
from tests.cluster.client import Tenant, eventually
from tests.cluster.test_stream import feature, hours_ago

pytestmark = pytest.mark.cluster


@pytest.fixture
def streaming(servers):
    """A gateway and a stream service. Features need no model server, which is slow to start."""
    build_service(servers.settings)
    started = {role: servers.run(role) for role in ("gateway", "stream") if role not in servers.processes}
    for process in started.values():
        process.wait_ready()
    yield servers
    for role in started:
        servers.processes.pop(role).stop()


def test_a_new_farm_of_an_old_name_starts_empty_and_gets_its_first_readings(streaming):
    tenant = Tenant(streaming, "reborn")

    def send(animal, steps):
        batch = f'{{"activity": [{{"animal": "{animal}", "time": "{hours_ago(2)}", "steps": {steps}}}]}}'
        assert tenant.call("Readings.Ingest", farm="north", encoded=batch.encode()).accepted

    tenant.call("Farms.CreateFarm", name="north", timezone="UTC")
    for animal in ("bella", "daisy", "molly"):
        send(animal, 100)
    eventually(lambda: len(feature(tenant, "steps")) == 3)

    send("rosie", 100)
    tenant.call("Farms.DeleteFarm", farm="north", confirm="north")
    tenant.call("Farms.CreateFarm", name="north", timezone="UTC")
    tenant.call("Herds.SaveAnimal", farm="north", name="bella")
    send("daisy", 7)
    assert eventually(lambda: feature(tenant, "steps")) == {"daisy": 7}
    assert [a.name for a in tenant.call("Herds.ListAnimals", farm="north").animals] == ["bella", "daisy"]
