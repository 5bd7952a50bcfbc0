"""A farm's own variables and features on TimescaleDB and Redis, and through Kafka."""

import json

import pytest

from tests.cluster.client import Tenant, eventually
from tests.cluster.test_farm_deletion import streaming  # noqa: F401
from tests.cluster.test_stream import feature, hours_ago
from tests.cluster.test_upkeep import new_database
from tests.features.test_declarations import (  # noqa: F401
    cow,
    test_what_is_deleted_leaves_history_and_the_online_store,
)
from tests.rig import Rig

pytestmark = pytest.mark.cluster


@pytest.fixture
def rig(servers, tmp_path):
    redis_url = f"{servers.env['HERDLINE_REDIS_URL']}/11"
    with Rig(tmp_path, database_url=new_database(servers), redis_url=redis_url) as made:
        yield made


def test_a_running_stream_takes_what_is_declared_and_rejects_the_rest(streaming, producer):  # noqa: F811
    tenant = Tenant(streaming, "declaring")
    farm = {"farm": tenant.call("Farms.CreateFarm", name="north", timezone="UTC").name}
    tenant.call("Declarations.SetVariable", **farm, name="methane_g", type="amount")
    values = [
        {"animal": "bella", "time": hours_ago(hours), "period_s": 3600, "variable": variable, "value": hours}
        for hours, variable in ((3, "methane_g"), (2, "methane_g"), (2, "ethane_g"))
    ]
    producer.send("herdline.in.declaring.north", json.dumps({"animal_values": values}).encode()).get(30)
    eventually(lambda: feature(tenant, "methane_g") == {"bella": 2})
    (reject,) = tenant.call("Readings.ListRejects", **farm).rejects
    assert reject.reason.startswith('"ethane_g" is not a declared variable')

    terms = {"view": "animal_hourly", "variable": "methane_g", "transform": "sum", "window": "6h"}
    name = tenant.call("Declarations.AddFeature", **farm, **terms).name
    eventually(lambda: feature(tenant, name) == {"bella": 5})
