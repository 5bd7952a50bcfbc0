import threading
from contextlib import contextmanager

import pytest

from herdline.domain.time import MINUTE_US
from herdline.worker.chores import morning_lists, notifications
from tests.mail_server import mail_server
from tests.pages.visiting import ZONE
from tests.rig import Rig


class Office:
    """A farm where it is 22:00, with a mail server. Channels may reach one address of loopback."""

    def __init__(self, rig, mailbox):
        self.rig, self.mailbox, self.farm = rig, mailbox, rig.farm(timezone=ZONE)

    def after(self, minutes=0):
        """The mail that the worker sends so much later."""
        self.rig.clock.now_us += round(minutes * MINUTE_US)
        for chore in (morning_lists, notifications):
            chore.run(self.rig.service, threading.Event())
        return self.mailbox.take()

    def subjects(self, minutes=0):
        return [(mail.recipients[0].partition("@")[0], mail["Subject"]) for mail in self.after(minutes)]


@contextmanager
def open_office(data_dir, **settings):
    settings |= {"public_url": "https://herd.test/", "webhook_allowed_networks": "127.0.0.1", "grace_s": 0}
    with mail_server() as mailbox, Rig(data_dir, **mailbox.settings, **settings) as rig:
        yield Office(rig, mailbox)


@pytest.fixture
def office(tmp_path):
    with open_office(tmp_path) as made:
        yield made
