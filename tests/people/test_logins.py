import html
import re
from concurrent.futures import ThreadPoolExecutor

import pytest
from sqlalchemy import select

from herdline.domain.time import DAY_US, HOUR_US, MINUTE_US
from herdline.history.access import people
from tests.api.running import stored
from tests.pages.visiting import words
from tests.people.joining import PASSWORD, Team, is_in, log_in, post, token_in, use_link

NEW = "another long phrase"


def test_an_owner_invites_on_the_page_and_the_link_works_once(team):
    owner, ben = team.join("Ann", "owner"), team.browser()
    form = {"action": "invite", "name": "Ben <b>", "email": team.email("Ben").upper(), "role": "vet"}
    assert "Choose at least one farm" in words(post(owner, "/people", **form))
    shown = post(owner, "/people", **form, farms="north").text
    link = html.unescape(re.search('class="secret">(.*?)<', shown)[1])
    assert link.startswith(team.site.address)

    assert "Welcome, Ben &lt;b&gt;" in ben.http.get(link).text
    assert log_in(ben, team.email("Ben"), "").status_code == 401
    assert use_link(ben, link).headers["location"] == "/"
    assert "Your role is vet, on north" in words(ben.http.get("/account"))

    assert "has been used" in words(use_link(team.browser(), link, NEW))
    done = log_in(team.browser(), f" {team.email('Ben').title()}", next="/farms/north/herd")
    assert done.headers["location"] == "/farms/north/herd"


def test_history_holds_an_argon2_hash_and_no_password_or_link(team):
    link, _ = team.invite("Ann").link.url, team.join("Ben")
    rows = str(stored(history := team.site.rig.pipeline.history, team.tenant))
    assert PASSWORD not in rows and token_in(link) not in rows
    with history.connect() as connection:
        query = select(people.table.c.password_hash).where(people.table.c.email == team.email("Ben"))
        assert connection.scalar(query).startswith("$argon2id$")


@pytest.mark.parametrize(
    ("form", "reason"),
    [
        ({"password": "too short"}, "12 to 256 characters"),
        ({"password": "x" * 257}, "12 to 256 characters"),
        ({"password": "121212121212"}, "too easy"),
        ({"again": NEW}, "differ"),
    ],
)
def test_a_refused_password_leaves_the_link_working(team, form, reason):
    link, ann = team.invite("Ann").link.url, team.browser()
    assert reason in words(use_link(ann, link, **form))
    assert use_link(ann, link).status_code == 303


def test_a_password_keeps_its_spaces_and_an_accent_is_the_same_from_any_keyboard(team):
    team.join("Zoe", password=" Zo\u00e9 milks at five ")
    assert log_in(team.browser(), team.email("Zoe"), "Zo\u00e9 milks at five").status_code == 401
    assert log_in(team.browser(), team.email("Zoe"), " Zoe\u0301 milks at five ").status_code == 303


def test_a_wrong_password_and_an_unknown_email_get_the_same_answer(team):
    team.join("Ann")
    wrong, unknown = (log_in(team.browser(), team.email(name), NEW) for name in ("Ann", "Nobody"))
    assert (wrong.status_code, words(wrong)) == (unknown.status_code, words(unknown))
    assert log_in(team.browser(), "a\0b@farm.test").status_code == 400


def test_links_expire(team, wait):
    invitation, late = team.invite("Ann").link.url, team.invite("Ben").link.url
    reset = team.ask("People.CreateLoginLink", id=team.join("Cy").person.id).link.url
    wait(2 * HOUR_US)
    assert use_link(team.browser(), reset).status_code == 404
    assert use_link(team.browser(), invitation).status_code == 303
    wait(7 * DAY_US)
    assert use_link(team.browser(), late).status_code == 404


def test_a_new_password_by_link_ends_the_old_one_her_sessions_and_her_other_links(team):
    before, after = team.join("Ann"), team.browser()
    lost, link = (team.ask("People.CreateLoginLink", id=team.email("Ann")).link.url for _ in range(2))
    assert use_link(after, lost, NEW).status_code == 404
    assert is_in(before)
    use_link(after, link, NEW)
    assert (is_in(before), is_in(after)) == (False, True)
    assert [log_in(team.browser(), team.email("Ann"), p).status_code for p in (PASSWORD, NEW)] == [401, 303]


def test_changing_her_password_needs_the_present_one_and_logs_her_out_elsewhere(team):
    phone, office = team.join("Ann", "viewer"), team.browser()
    log_in(office, team.email("Ann"))
    assert "present password is wrong" in words(post(office, "/account", old=NEW, password=NEW, again=NEW))
    assert post(office, "/account", old=PASSWORD, password=NEW, again=NEW).status_code == 303
    assert (is_in(phone), is_in(office)) == (False, True)
    assert log_in(phone, team.email("Ann"), NEW).status_code == 303


def test_guessing_from_one_address_stops_after_five_and_keeps_nobody_else_out(team, wait):
    team.join("Ann")
    forgetful, email = team.browser(), team.email("Ann")
    assert [log_in(forgetful, email, NEW).status_code for _ in range(6)] == [401] * 5 + [429]
    assert "try again in 1 min" in words(log_in(forgetful, email))
    assert [log_in(team.browser(), email).status_code for _ in range(2)] == [303] * 2
    wait(MINUTE_US)
    assert [log_in(forgetful, email).status_code for _ in range(2)] == [303] * 2


def test_guesses_at_once_from_many_addresses_stop_after_twenty_and_a_link_still_lets_her_in(team):
    team.join("Ann")
    browsers = [team.browser() for _ in range(24)]
    with ThreadPoolExecutor(6) as pool:
        codes = list(pool.map(lambda one: log_in(one, team.email("Ann"), NEW).status_code, browsers))
    assert sorted(codes) == [401] * 20 + [429] * 4
    use_link(browsers[0], team.ask("People.CreateLoginLink", id=team.email("Ann")).link.url)
    assert is_in(browsers[0])


def test_a_vet_with_accounts_in_two_tenants_chooses_only_among_those_that_her_password_fits(site, team):
    second, third, vet, email = Team(site), Team(site), team.browser(), team.email("Vet")
    team.join("Vet", "vet")
    second.join("Vet", "viewer", email=email)
    third.join("Vet", "owner", NEW, email=email)
    offered = re.findall("<option>(.*?)<", log_in(vet, email).text)
    assert offered == sorted([team.tenant, second.tenant])
    assert log_in(vet, email, tenant=third.tenant).status_code == 401
    log_in(vet, email, tenant=second.tenant)
    assert "Your role is viewer" in words(vet.http.get("/account"))


def test_with_no_mail_the_forgotten_password_page_says_whom_to_ask(team):
    answer = words(post(team.browser(), "/login/forgot", email=team.email("Ann")))
    assert "An owner of your farm can give you a link" in answer and "on its way" not in answer
