import threading

import pytest

from tests.mail_server import mail_server
from tests.pages.visiting import open_site, words
from tests.people.joining import is_in, post, use_link

PUBLIC = "https://herd.farm.test"


@pytest.fixture(scope="module")
def mailbox():
    with mail_server() as running:
        yield running


@pytest.fixture(scope="module")
def site(tmp_path_factory, mailbox):
    with open_site(tmp_path_factory.mktemp("mail"), public_url=PUBLIC, **mailbox.settings) as running:
        yield running


def mailed(mailbox):
    for thread in threading.enumerate():
        if thread.name == "mail":
            thread.join()
    return mailbox.take()


def test_an_invitation_is_mailed_and_is_still_given_when_the_mail_server_refuses(team, mailbox, monkeypatch):
    link, ann = team.invite("Ann").link, team.browser()
    (message,) = mailed(mailbox)
    assert link.mailed and link.url in message.text and message.recipients == [team.email("Ann")]
    use_link(ann, message.text)
    assert is_in(ann)

    monkeypatch.setattr(mailbox, "answer", "451 not now")
    link = team.invite("Ben").link
    assert not link.mailed and "451" in link.mail_problem
    assert use_link(team.browser(), link.url).status_code == 303


def test_a_forgotten_password_is_mailed_three_times_at_most_and_only_to_someone_who_has_one(team, mailbox):
    team.join("Ann"), team.invite("Ben"), mailed(mailbox)
    ann = team.browser()
    ann.http.headers["X-Forwarded-Host"] = "elsewhere.test"
    for name in ("Ann", "Ben", "Nobody"):
        assert "on its way" in words(post(ann, "/login/forgot", email=team.email(name)))
    (message,) = mailed(mailbox)
    assert message.recipients == [team.email("Ann")] and f"\n{PUBLIC}/login/link?token=" in message.text

    codes = [post(team.browser(), "/login/forgot", email=team.email("Ann")).status_code for _ in range(3)]
    assert (codes, len(mailed(mailbox))) == ([200, 200, 429], 2)
    use_link(ann, message.text, "another long phrase")
    assert is_in(ann)
