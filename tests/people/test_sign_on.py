"""Single sign-on against a real provider: `oidc-provider`, which is OpenID Certified."""

import html
import re
import subprocess
from pathlib import Path
from urllib.parse import parse_qs, urlsplit

import pytest

from tests.pages.visiting import open_site, words
from tests.people.joining import Team, is_in, log_in, token_in

pytestmark = pytest.mark.sign_on


@pytest.fixture(scope="module")
def gateways(tmp_path_factory):
    """Two, on one history."""
    script, data = Path(__file__).with_name("provider") / "serve.js", tmp_path_factory.mktemp("sign-on")
    with subprocess.Popen(
        ["node", script], stdin=subprocess.PIPE, stdout=subprocess.PIPE, text=True
    ) as provider:
        issuer = next(line.strip() for line in provider.stdout if line.startswith("http"))
        client = {
            "oidc_issuer": issuer,
            "oidc_client_id": "herdline",
            "oidc_client_secret": "the client's secret",
        }
        with (
            open_site(data, **client) as first,
            open_site(data, public_url=first.address, **client) as second,
        ):
            print(f"{first.address}/login/sso/callback", file=provider.stdin, flush=True)
            next(line for line in provider.stdout if line == "ready\n")
            yield first, second


@pytest.fixture(scope="module")
def site(gateways):
    return gateways[0]


def at_provider(visitor, login, start="/login/sso"):
    """Log in there and consent. Return the address that the provider sends the browser back to."""
    response = visitor.http.get(start)
    while "/login/sso/callback?" not in (address := response.headers.get("location", "")):
        if address:
            response = visitor.http.get(response.url.join(address))
        else:
            action, prompt = (
                re.search(f'{f}="(.*?)"', response.text)[1] for f in ("action", '"prompt" value')
            )
            response = visitor.http.post(action, data={"prompt": prompt, "login": login, "password": "any"})
    return address


def sign_on(visitor, login, start="/login/sso"):
    return visitor.http.get(at_provider(visitor, login, start))


def link_on(response):
    return html.unescape(re.search('href="(/login/sso.*?)"', response.text)[1])


def test_an_invited_person_signs_on_at_one_gateway_and_comes_back_to_another(gateways, team):
    team.invite("Ann", "vet")
    ann = team.browser()
    start = link_on(ann.http.get("/login", params={"next": "/farms/north/herd?search=a b"}))
    back = at_provider(ann, team.email("Ann"), start).replace(gateways[0].address, gateways[1].address)
    assert ann.http.get(back).headers["location"] == "/farms/north/herd?search=a%20b"
    assert "Your role is vet" in words(ann.http.get("/account"))
    assert team.ask("People.ListPeople").people[0].joined
    assert log_in(team.browser(), team.email("Ann"), "").status_code == 401


def test_only_a_verified_email_with_an_account_gets_in_and_after_that_only_the_same_subject(team):
    ann = team.invite("Ann")
    for login in (team.email("Nobody"), f"unverified/{ann.email}"):
        assert "have no account here" in words(sign_on(team.browser(), login))
    assert sign_on(team.browser(), f"first/{ann.email}").status_code == 303
    assert sign_on(team.browser(), f"second/{ann.email}").status_code == 401
    team.ask("People.UpdatePerson", id=ann.id, email=team.email("Anne"))
    assert sign_on(team.browser(), f"first/{ann.email}").status_code == 303
    team.ask("People.RemovePerson", id=ann.id)
    assert sign_on(team.browser(), f"first/{ann.email}").status_code == 401


def test_her_invitation_ties_any_login_at_the_provider_to_her_account_but_only_from_our_page(team):
    path, login = f"/login/link?token={token_in(team.invite('Ann').link.url)}", "unverified/a@elsewhere.test"
    start = link_on((ann := team.browser()).http.get(path))
    assert "start again" in words(team.browser().http.get(start))
    sign_on(ann, login, start)
    assert is_in(ann) and ann.http.get(path).status_code == 404
    assert sign_on(team.browser(), login).status_code == 303


def test_someone_in_two_tenants_chooses(site, team):
    team.invite("Vet", "vet"), (other := Team(site)).invite("Vet", "viewer", email=team.email("Vet"))
    choices = re.findall(
        'class="choice" href="(.*?)"', sign_on(vet := team.browser(), team.email("Vet")).text
    )
    (start,) = (html.unescape(choice) for choice in choices if f"={other.tenant}&" in choice)
    sign_on(vet, team.email("Vet"), start)
    assert len(choices) == 2 and "Your role is viewer" in words(vet.http.get("/account"))


@pytest.mark.parametrize("wrong", ["state", "nonce", "code_verifier"])
def test_an_answer_to_another_sign_on_is_refused(team, wrong):
    back = at_provider(ann := team.browser(), team.invite("Ann").email)
    cookie = next(cookie for cookie in ann.http.cookies.jar if cookie.name == "herdline_sign_on")
    cookie.value = cookie.value.replace(f"{wrong}=", f"{wrong}=x")
    assert ann.http.get(back).status_code == 401 and not is_in(ann)


def test_a_refusal_at_the_provider_is_explained(team):
    ann = team.browser()
    (state,) = parse_qs(urlsplit(ann.http.get("/login/sso").headers["location"]).query)["state"]
    answer = ann.http.get("/login/sso/callback", params={"state": state, "error": "access_denied"})
    assert "did not let you in (access_denied)" in words(answer)
