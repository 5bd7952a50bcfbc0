"""Keys and tenants, over both transports."""

import pytest

from herdline.domain.access import Caller, Scope
from herdline.history.access import keys
from herdline.service import core
from tests.api.clients import refused
from tests.api.running import stored


@pytest.fixture
def operator(site, transport):
    key = keys.create(site.history, Caller("default", frozenset({Scope.OPERATE})), "operator")
    return site.clients[transport].with_key(key)


def test_a_secret_is_shown_once_and_never_stored(site, api):
    key = api.call("Keys.CreateKey", name="gate", scopes=["ingest"], farms=["north"])
    listed = {found.id: found for page in api.pages("Keys.ListKeys", page_size=1) for found in page.keys}
    assert (len(listed), listed[key.id].secret, listed[key.id].scopes) == (2, "", ["ingest"])
    assert key.secret.split("_", 2)[2] not in str(stored(site.history, api.tenant))

    api.with_key(key.secret).call("Readings.Ingest", farm="north")
    assert api.call("Keys.RevokeKey", id=key.id).HasField("revoked")
    with refused("UNAUTHENTICATED"):
        api.with_key(key.secret).call("Readings.Ingest", farm="north")


def test_a_key_cannot_make_see_or_revoke_a_stronger_one(api):
    api.call("Farms.CreateFarm", name="south", timezone="UTC")
    (strong,) = api.call("Keys.ListKeys").keys
    weak = api.with_key(api.call("Keys.CreateKey", scopes=["manage"], farms=["south"]).secret)

    child = weak.call("Keys.CreateKey")
    assert (child.scopes, child.farms) == (["manage"], ["south"])
    assert strong.id not in [key.id for key in weak.call("Keys.ListKeys").keys]
    for caller, method, fields, code in (
        (weak, "Keys.CreateKey", {"scopes": ["read"]}, "PERMISSION_DENIED"),
        (weak, "Keys.CreateKey", {"farms": ["north"]}, "NOT_FOUND"),
        (weak, "Keys.RevokeKey", {"id": strong.id}, "NOT_FOUND"),
        (weak, "Keys.CreateKafkaUser", {}, "PERMISSION_DENIED"),
        (weak, "Farms.CreateFarm", {"name": "west", "timezone": "UTC"}, "PERMISSION_DENIED"),
        (api, "Keys.CreateKey", {"scopes": ["operate"]}, "PERMISSION_DENIED"),
        (api, "Keys.CreateKey", {"scopes": ["write"]}, "INVALID_ARGUMENT"),
    ):
        with refused(code):
            caller.call(method, **fields)
    with refused("PERMISSION_DENIED", "read scope"):
        list(weak.call("Farms.ExportFarm", farm="south"))


def test_revoking_a_key_ends_its_open_stream(api, monkeypatch):
    monkeypatch.setattr(core, "RECHECK_S", 0)
    key = api.call("Keys.CreateKey")
    stream = api.with_key(key.secret).call("Alerts.StreamAlerts", farm="north")
    api.call("Keys.RevokeKey", id=key.id)
    with refused("UNAUTHENTICATED"):
        list(stream)


def test_a_tenants_life(operator, transport):
    name = f"made-by-{transport}"
    own = operator.with_key(operator.call("Tenants.CreateTenant", name=name).key.secret)
    with refused("ALREADY_EXISTS"):
        operator.call("Tenants.CreateTenant", name=name)
    with refused("INVALID_ARGUMENT", "not allowed"):
        operator.call("Tenants.CreateTenant", name="a.b")
    assert name in [
        t.name for page in operator.pages("Tenants.ListTenants", page_size=50) for t in page.tenants
    ]

    operator.call("Tenants.UpdateTenant", tenant=name, limits={"farms_max": 1, "keys_max": 1})
    own.call("Farms.CreateFarm", name="north", timezone="UTC")
    with refused("RESOURCE_EXHAUSTED", "1 farms"):
        own.call("Farms.CreateFarm", name="south", timezone="UTC")
    with refused("RESOURCE_EXHAUSTED", "1 keys"):
        own.call("Keys.CreateKey")
    operator.call("Tenants.UpdateTenant", tenant=name, limits={"farms_max": 0})
    limits = own.call("Tenants.GetTenant").limits
    assert (limits.farms_max, limits.keys_max) == (1000, 1)

    with refused("ALREADY_EXISTS", r"still has farms \(north\)"):
        operator.call("Tenants.DeleteTenant", tenant=name)
    own.call("Farms.DeleteFarm", farm="north", confirm="north")
    operator.call("Tenants.DeleteTenant", tenant=name)
    again = operator.call("Tenants.CreateTenant", name=name)
    assert again.tenant.limits.keys_max == 5000
    with refused("UNAUTHENTICATED"):
        own.call("Tenants.GetTenant")
