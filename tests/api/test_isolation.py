"""Every RPC and route, from the descriptors: who is refused, and what one tenant can learn of another."""

import importlib
import pkgutil
import re

import grpc
import httpx
import pytest
from grpc_health.v1 import health_pb2, health_pb2_grpc
from grpc_reflection.v1alpha import reflection_pb2, reflection_pb2_grpc

from herdline import v1
from herdline.domain.access import TENANT_SCOPES, Caller, Scope
from herdline.gateway import rest
from herdline.gateway.pages.guard import PAGES
from herdline.history.access import keys
from herdline.service.rights import scope_of
from tests.api import walk
from tests.api.clients import ROUTES, Refused
from tests.api.running import hours_ago, stock, stored

OPEN_PATHS = r"/healthz|/login(/(link|forgot|sso|sso/callback))?|/static(/.*)?"


def one_request(method, **given):
    return next(walk.requests(method, **given))


def test_every_rpc_in_the_protos_is_served_over_both_transports_and_needs_a_scope():
    names = [module.name for module in pkgutil.iter_modules(v1.__path__) if module.name.endswith("_pb2")]
    files = [importlib.import_module(f"herdline.v1.{name}").DESCRIPTOR for name in names]
    declared = {
        f"{s.name}.{m.name}" for file in files for s in file.services_by_name.values() for m in s.methods
    }
    assert declared == set(ROUTES)
    assert all(route.path.startswith("/v1/") and scope_of(route.method) for route in ROUTES.values())
    assert len({(route.verb, route.path) for route in ROUTES.values()}) == len(ROUTES)


def test_no_rpc_answers_without_a_working_key(site, api):
    revoked = api.call("Keys.CreateKey")
    api.call("Keys.RevokeKey", id=revoked.id)
    before = stored(site.history, api.tenant)
    for key in ("", api.key[:-3] + "abc", revoked.secret):
        codes = {method: walk.refusal_of(api.with_key(key), method, one_request(method)) for method in ROUTES}
        assert codes == dict.fromkeys(ROUTES, "UNAUTHENTICATED")
    assert stored(site.history, api.tenant) == before


def test_no_http_route_but_health_and_the_login_answers_without_a_key(site):
    http, walked = site.clients["rest"].connection, 0
    for route in rest.create_app(site.rig.service).routes:
        path = re.sub(r"{[^}]+}", "1", route.path.replace("{farm}", "north"))
        for verb in () if re.fullmatch(OPEN_PATHS, path) else route.methods:
            response, walked = http.request(verb, path), walked + 1
            to_login = response.status_code == 303 and response.headers["location"].startswith("/login")
            assert response.status_code in (401, 403) or to_login, (verb, path)
    assert walked > len(ROUTES)
    assert http.get("/healthz").json() == {"status": "ok"}


def test_grpc_health_is_open_and_reflection_needs_a_key(site):
    api = site.tenant()
    health = health_pb2_grpc.HealthStub(api.connection).Check(health_pb2.HealthCheckRequest())
    assert health.status == health.SERVING

    def reflect(*metadata, **asked):
        stub = reflection_pb2_grpc.ServerReflectionStub(api.connection)
        request = reflection_pb2.ServerReflectionRequest(**asked)
        return next(stub.ServerReflectionInfo(iter([request]), metadata=metadata))

    with pytest.raises(grpc.RpcError, match="UNAUTHENTICATED"):
        reflect(list_services="")
    key = ("authorization", f"Bearer {api.key}")
    listed = {service.name for service in reflect(key, list_services="").list_services_response.service}
    assert listed >= {route.method.containing_service.full_name for route in ROUTES.values()}
    assert reflect(key, file_containing_symbol="herdline.v1.Readings").HasField("file_descriptor_response")


def test_every_rpc_needs_its_scope(site, api):
    lacking = {s: keys.create(site.history, Caller(api.tenant, frozenset(Scope) - {s}), "") for s in Scope}
    codes = {
        method: walk.refusal_of(api.with_key(lacking[scope_of(route.method)]), method, one_request(method))
        for method, route in ROUTES.items()
    }
    assert codes == dict.fromkeys(ROUTES, "PERMISSION_DENIED")


def test_a_key_for_one_farm_finds_no_other(site, api):
    api.call("Farms.CreateFarm", name="south", timezone="UTC")
    south = api.with_key(api.call("Keys.CreateKey", farms=["south"]).secret)
    of_a_farm = [method for method, route in ROUTES.items() if "farm" in route.path_fields]
    codes = {method: walk.refusal_of(south, method, one_request(method)) for method in of_a_farm}
    assert codes == dict.fromkeys(of_a_farm, "NOT_FOUND")
    for method in ROUTES.keys() - of_a_farm:
        if ROUTES[method].verb == "get":
            assert "north" not in str(walk.outcome(south, method, one_request(method))), method


def test_a_tenant_with_the_same_names_sees_and_changes_nothing_of_anothers(site, transport):
    # One name is the start of the other, which a careless prefix would confuse.
    first, second = (site.tenant(transport, name=f"{transport}-acme{end}") for end in ("2", ""))
    stock(site, second, 222)
    alone = walk.read_everything(second)
    stock(site, first, 731)
    firsts, rows = walk.read_everything(first), stored(site.history, first.tenant)

    assert walk.read_everything(second) == alone
    differing = {method for method, request in firsts if firsts[method, request] != alone[method, request]}
    assert differing >= {"Features.GetFeatures", "Predictions.Predict", "Farms.ExportFarm", "Keys.ListKeys"}
    assert differing >= {"Declarations.ListDeclarations", "Features.ExportFeatures"}
    assert differing >= {"Tables.GetReadingsTable", "Tables.GetFeaturesTable", "Tables.GetPredictionsTable"}
    assert differing >= {"People.ListPeople", "Changes.ListChanges"}
    assert not [key for key, answer in firsts.items() if str(answer).startswith(("INTERNAL", "UNAVAILABLE"))]

    found, done = walk.values_in(firsts), set()
    given = {"tenant": first.tenant, "url": f"{site.addresses.http}/other", "start": hours_ago(731)}
    for method in sorted(
        ROUTES, key=lambda method: (method == "Farms.DeleteFarm", ROUTES[method].verb == "delete")
    ):
        for request in walk.requests(method, found, 3, **given):
            answer = walk.outcome(second, method, request)
            assert not re.search(
                r"^INTERNAL|(breed|hook|key|event|person|unit)-731|'731\.0|: 731\.0", str(answer)
            ), method
            done |= set() if isinstance(answer, Refused) else {method}

    assert done >= {"Readings.Ingest", "Imports.ImportFile", "Farms.AssignDevice", "Farms.DeleteFarm"}
    assert "People.InvitePerson" in done
    assert {name for name in ROUTES if name.startswith("Uplinks.")} <= done
    assert "Uplinks.ListDeviceTypes" in differing
    assert done >= {f"Declarations.{name}" for name in ("SetVariable", "DeleteVariable", "AddFeature")}
    assert done >= {"AlertEvaluation.ReplayAlerts", "Features.ExportFeatures"}
    assert {name for name in ROUTES if name.startswith("Icar.")} <= done
    assert "Icar.ListIcarLocations" in differing
    assert not {method for method in done if scope_of(ROUTES[method].method) not in TENANT_SCOPES}
    assert stored(site.history, first.tenant) == rows
    assert walk.read_everything(first) == firsts


def test_a_tenants_pages_show_and_change_nothing_of_anothers(site):
    first, second = site.tenant(), site.tenant()
    shown = [
        page.path.format(farm="north")
        for page in PAGES
        if page.verb == "GET" and not page.public and "{name}" not in page.path
    ]

    def log_in(browser, client):
        """The token that its forms carry."""
        browser.post("/login", data={"key": client.key, "csrf": csrf_in(browser.get("/login"))})
        return csrf_in(browser.get("/"))

    def csrf_in(response):
        return re.search(r'name="csrf" value="(\w+)"', response.text)[1]

    def look(browser):
        named, sample = {"animal": "bella", "barn": "east"}, {"kind": "weights"}
        pages = {
            path: browser.get(path, params=sample if path.endswith("sample") else named) for path in shown
        }
        assert {path: page.status_code for path, page in pages.items()} == dict.fromkeys(shown, 200)
        return {path: page.text for path, page in pages.items()}

    with httpx.Client(
        base_url=site.addresses.http, follow_redirects=True, timeout=30, trust_env=False
    ) as browser:
        stock(site, second, 222)
        csrf, alone = log_in(browser, second), look(browser)
        stock(site, first, 731)
        rows = stored(site.history, first.tenant)
        assert look(browser) == alone
        assert ("event-222" in str(alone), "breed-222" in str(alone)) == (True, True)

        own = stored(site.history, second.tenant)
        form = {
            "animal": "bella",
            "barn": "east",
            "event": "cleaning",
            "time": "2026-06-15T08:00",
            "csrf": csrf,
        }
        form |= {"id": 1, "state": "closed", "family": "behavior", "version": 1, "action": "promote"}
        for page in PAGES:
            if page.verb == "POST" and "{farm}" in page.path:
                assert browser.post(page.path.format(farm="north"), data=form).status_code < 500
        assert stored(site.history, second.tenant) != own
        assert stored(site.history, first.tenant) == rows
        assert browser.get("/openapi.json").status_code == 200
        assert browser.get("/v1/farms").status_code == 401
