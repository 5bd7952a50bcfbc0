"""The OpenAPI document, its page, and what schemathesis makes of it."""

import os
import re

import schemathesis
from hypothesis import Phase, given, settings
from hypothesis import strategies as st
from schemathesis.specs.openapi.checks import response_schema_conformance

from herdline.gateway import openapi
from tests.api.clients import ROUTES
from tests.api.running import stock
from tests.api.walk import CHOICES

EXAMPLES = int(os.environ.get("HERDLINE_TEST_FUZZ_EXAMPLES", 3))


def test_the_document_is_valid_and_carries_the_protos_comments():
    document = openapi.document()
    schemathesis.openapi.from_dict(document).validate()
    operations = [operation for verbs in document["paths"].values() for operation in verbs.values()]
    assert len({operation["operationId"] for operation in operations}) == len(ROUTES)
    assert document["paths"]["/v1/farms/{farm}/readings"]["post"]["summary"] == "Send a batch"
    assert (
        document["components"]["schemas"]["Weight"]["properties"]["weight_kg"]["description"]
        == "Live weight."
    )


def test_the_docs_page_takes_the_key_as_a_password_and_loads_nothing_from_elsewhere(site):
    api = site.tenant("rest")
    http, login = api.connection, ("anyone", api.key)
    assert http.get("/docs").headers["WWW-Authenticate"].startswith("Basic")
    links = re.findall(r"""(?:src=|href=|url: )["']([^"']+)""", http.get("/docs", auth=login).text)
    assert len(links) == 4
    assert all(re.match(r"/\w", link) and http.get(link, auth=login).status_code == 200 for link in links)
    assert http.get("/v1/farms", auth=login).status_code == 401


def test_schemathesis_finds_no_server_error_and_no_answer_unlike_the_document(site):
    api = site.tenant("rest")
    stock(site, api, 400)
    fuzz(api.connection, api.key)


def fuzz(http, key):
    """HERDLINE_TEST_FUZZ_EXAMPLES sets how many requests each operation gets."""
    schema, reached = schemathesis.openapi.from_dict(openapi.document()), set()
    for route in ROUTES.values():
        operation = schema[route.path][route.verb]
        # Random names would never get past "there is no such farm".
        known = {name: st.sampled_from(CHOICES[name]) for name in route.path_fields if name in CHOICES}

        @settings(max_examples=EXAMPLES, phases=[Phase.generate])
        @given(st.just(route), operation.as_strategy(), st.fixed_dictionaries(known))
        def attempt(route, case, path):
            case.path_parameters.update(path)
            if isinstance(case.body, dict) and "url" in case.body:
                case.body["url"] = f"{http.base_url}/hook"  # so that no other host's name is ever looked up
            sent = case.as_transport_kwargs(str(http.base_url), headers={"Authorization": f"Bearer {key}"})
            body = {"json": sent.get("json"), "content": sent.get("data") or None}
            with http.stream(
                case.method, sent["url"], params=sent["params"], headers=sent["headers"], **body
            ) as got:
                assert got.status_code < 500, got.read()
                if got.headers["content-type"] == "application/json":
                    got.read()
                    case.validate_response(got, checks=[response_schema_conformance])
                reached.update([route.name] * (got.status_code == 200))

        attempt()
    assert len(reached) > len(ROUTES) / 3
