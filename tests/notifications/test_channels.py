"""Phone and chat channels, through the real Apprise. Every address here is a listener of the test's own."""

import json
import multiprocessing
import socket
import threading
from contextlib import contextmanager
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

import pytest

from herdline.alerts.notify import channels
from herdline.alerts.notify.messages import Message
from herdline.domain.errors import InvalidError, UnavailableError
from herdline.runtime.settings import Settings
from tests.api.running import stored
from tests.notifications.crew import join
from tests.pages.visiting import raise_alert

HELLO = Message("Hello", "Text")


@contextmanager
def listening(host="127.0.0.1", status=200, location=""):
    class Handler(BaseHTTPRequestHandler):
        def do_POST(self):
            server.posts.append(json.loads(self.rfile.read(int(self.headers["content-length"]))))
            self.send_response(server.status)
            self.send_header("location", location)
            self.end_headers()

        def log_message(self, *_):
            pass

    with ThreadingHTTPServer((host, 0), Handler) as server:
        server.posts, server.status, server.at = [], status, f"{host}:{server.server_port}"
        threading.Thread(target=server.serve_forever, args=(0.01,)).start()
        try:
            yield server
        finally:
            server.shutdown()


def test_an_alert_reaches_a_phone_and_its_url_stays_secret(office):
    ann = join(office.farm, "Ann")
    with listening(status=401) as ntfy:
        channel = ann.call("Notifications.AddChannel", url=f"ntfy://{ntfy.at}/hidden-topic?mode=private")
        raise_alert(office.farm, "@everyone <!here>")
        assert len(office.after()) == 1
        shown = ann.call("Notifications.GetNotifications")
        assert (channel.service, shown.channels[1].last_error) == ("ntfy", "ntfy answered 401")
        ntfy.status = 200
        assert not office.after(1)
        office.after(1)
    _, post = ntfy.posts
    assert (post["topic"], post["title"]) == (
        "hidden-topic",
        "[north] Urgent: @\u200beveryone <\u200b!here>: Fever",
    )
    assert post["message"].startswith("Body temperature was 40.1 °C.")
    assert "hidden-topic" not in f"{shown} {stored(office.rig.pipeline.history, 'default')}"
    ann.call("Notifications.DeleteChannel", id=channel.id)
    assert [one.service for one in ann.call("Notifications.GetNotifications").channels] == ["Email"]


def test_the_usual_services_are_known_by_their_urls():
    urls = {
        "ntfys://ntfy.sh/topic": "ntfy",
        "tgram://123456789:abcdefg_hijklmnop/123": "Telegram",
        f"pover://{'u' * 30}@{'a' * 30}": "Pushover",
        "https://hooks.slack.com/services/T1JJ3T3L2/A1BRTD4JD/TIiajkdnlazkcOXrIdevi7FQ": "Slack",
        f"https://discord.com/api/webhooks/{'1' * 18}/{'t' * 64}": "Discord",
        f"twilio://AC{'a' * 32}:{'b' * 32}@15551230000/15551230001": "Twilio",
    }
    assert {url: channels.check(Settings(), url) for url in urls} == urls


def test_by_default_no_address_or_name_leads_to_this_machine():
    with listening() as own:
        # "2130706433" is a name that the resolver turns into 127.0.0.1.
        for host in ("127.0.0.1", "LOCALHOST", "2130706433"):
            with pytest.raises((InvalidError, UnavailableError), match="not public"):
                channels.send(Settings(), f"json://{host}:{own.server_port}", HELLO)
        assert not own.posts


def test_a_redirect_cannot_leave_the_allowed_networks():
    with listening("127.0.0.2") as private, listening(status=307, location=f"http://{private.at}/") as first:
        with pytest.raises(UnavailableError, match="not public"):
            channels.send(Settings(webhook_allowed_networks="127.0.0.1"), f"json://{first.at}", HELLO)
        assert (len(first.posts), private.posts) == (1, [])
        channels.send(Settings(webhook_allowed_networks="127.0.0.0/30"), f"json://{first.at}", HELLO)
        assert len(private.posts) == 1


def test_a_channel_may_name_no_file_program_or_mail_server(tmp_path):
    (template := tmp_path / "template.json").write_text('{"content": "private"}')
    with_file = f"discord://{'1' * 18}/{'t' * 64}?template={template}"
    for url in (
        "syslog://",
        "macosx://",
        "dbus://",
        "mailto://a:b@farm.test",
        f"file://{template}",
        "",
        with_file,
    ):
        with pytest.raises(InvalidError):
            channels.check(Settings(), url)


def test_a_confined_process_opens_no_file_program_or_local_socket(tmp_path):
    (secret := tmp_path / "secret").write_text("private")
    script = f"""
import os, socket, subprocess
from herdline.alerts.notify.confinement import confine
os.environ["HERDLINE_ENCRYPTION_KEY"] = "private"
refusals = confine((), [])
for attempt in (
    lambda: open({str(secret)!r}),
    lambda: subprocess.run(["true"]),
    lambda: socket.socket(socket.AF_UNIX).connect({str(tmp_path / "socket")!r}),
):
    try:
        attempt()
    except PermissionError:
        pass
assert len(refusals) == 3 and "HERDLINE_ENCRYPTION_KEY" not in os.environ
"""
    process = multiprocessing.get_context("forkserver").Process(target=exec, args=(script, {}))
    process.start()
    process.join()
    assert process.exitcode == 0


def test_a_service_that_never_answers_is_cut_off():
    settings = Settings(webhook_allowed_networks="127.0.0.1", webhook_timeout_s=0.2)
    with socket.create_server(("127.0.0.1", 0)) as silent, pytest.raises(UnavailableError, match="no answer"):
        channels.send(settings, f"json://127.0.0.1:{silent.getsockname()[1]}?rto=999", HELLO)
