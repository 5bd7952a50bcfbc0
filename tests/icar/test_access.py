"""What a key may do over ICAR. `tests/api/test_isolation.py` walks the service's own methods."""

import json

from typer.testing import CliRunner

from herdline.cli.main import create_app
from tests.api.clients import refused
from tests.api.running import stored
from tests.icar.system import LOCATION, System, cow, deletion, resource, tag, weight
from tests.pages.visiting import raise_alert


def every_route(system, location=LOCATION):
    asked = [("GET", "", name, None) for name in ("attention-events", "heats")]
    asked += [
        ("POST", "", "weights", weight(1, 1, 500)),
        ("POST", "/batches", "weights", [weight(1, 1, 500)]),
    ]
    return [
        system.request(verb, f"/icar{batches}/locations/{location}/{name}", json=body).status_code
        for verb, batches, name, body in asked
    ]


def test_two_tenants_with_the_same_location_and_source_ids_never_meet(site):
    first, second = System(site), System(site)
    first.api.call(
        "Icar.SetIcarLocations",
        farm="north",
        locations=[{"scheme": "uk.cph", "id": "34/123/1234"}, {"scheme": "au.nlis.pic", "id": "Q731"}],
    )
    first.store("animals", cow(1, managementTag="731"))
    first.store("weights", weight(1, 5, 731, "w"))
    first.store("devices", resource("Device", "d", id="c-1", animal=tag(1)))
    raise_alert(first.farm, "731")
    rows = stored(site.history, first.api.tenant)

    assert second.fetch("attention-events") == [] and len(first.fetch("attention-events")) == 1
    assert "731" not in second.request("GET", "/icar/locations").text
    assert every_route(second, "au.nlis.pic/Q731") == [404] * 4
    second.store("weights", weight(1, 4, 222, "w", modified_h=9))
    assert second.stored("weights", "weight_kg") == [(tag(1)["id"], 4, 222)]
    over_grpc = site.clients["grpc"].with_key(second.key)
    for collection, source_id in (("weights", "w"), ("devices", "d"), ("animals", "cow-1")):
        second.store(collection, deletion(source_id))
        request = {"collection": collection, "resources": json.dumps([deletion(source_id)]).encode()}
        assert not second.farm.call("Icar.SendIcarResources", **request).results[0].messages
    assert not over_grpc.call("Icar.ListIcarResources", farm="north", collection="attention-events").resources
    assert stored(site.history, first.api.tenant) == rows


def test_a_key_has_only_its_farms_and_its_scopes(system):
    def use(**rights):
        system.key = system.api.call("Keys.CreateKey", **rights).secret

    system.store("animals", cow(1))
    system.api.call("Farms.CreateFarm", name="south", timezone="UTC")
    with refused("ALREADY_EXISTS", "another farm"):
        system.api.call(
            "Icar.SetIcarLocations", farm="south", locations=[{"scheme": "uk.cph", "id": "34/123/1234"}]
        )
    use(farms=["south"])
    assert every_route(system) == every_route(system, "herdline.farm/north") == [404] * 4
    assert every_route(system, "herdline.farm/south") == [200] * 4
    assert [one["name"] for one in system.request("GET", "/icar/locations").json()["member"]] == ["south"]
    use(scopes=["read"])
    assert every_route(system) == [200, 200, 403, 403]
    use(scopes=["ingest"])
    assert every_route(system) == [403, 403, 200, 200]
    assert "manage scope" in system.send("animals", deletion("cow-1"), status=403)[0]
    assert "manage scope" in system.send("devices", resource("Device", id="c", animal=tag(1)), status=403)[0]
    assert list(system.animals()) == ["1"] and not system.farm.call("Farms.ListAssignments").assignments
    system.key = "wrong"
    assert every_route(system) == [401] * 4


def test_the_command_gives_a_farm_its_locations(rig, farm, monkeypatch):
    def run(*options):
        return CliRunner().invoke(create_app(), ["icar", "locations", "--farm", "north", *options])

    monkeypatch.setenv("HERDLINE_DATA_DIR", str(rig.settings.data_dir))
    assert run("--add", LOCATION, "--add", "nl.ubn/12").output.split() == [
        "nl.ubn/12",
        LOCATION,
        "herdline.farm/north",
    ]
    assert run("--remove", "nl.ubn/12").output.split() == [LOCATION, "herdline.farm/north"]
    assert "a scheme and an id" in str(run("--add", "1234").exception)
    assert "has no location" in str(run("--remove", "nl.ubn/12").exception)
