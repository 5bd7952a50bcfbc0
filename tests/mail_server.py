"""A real SMTP server on loopback."""

import email
import email.policy
import socket
from contextlib import contextmanager

from aiosmtpd.controller import Controller


class Mailbox:
    """It takes mail while `answer` starts with 250. `settings` point Herdline at it."""

    def __init__(self, port):
        self.port, self.messages, self.answer = port, [], "250 OK"
        self.settings = {"smtp_url": f"smtp://127.0.0.1:{port}", "mail_from": "Herdline <herd@farm.test>"}

    async def handle_DATA(self, server, session, envelope):
        if self.answer.startswith("250"):
            message = email.message_from_bytes(envelope.content, policy=email.policy.default)
            message.recipients, message.text = envelope.rcpt_tos, message.get_content().replace("\r\n", "\n")
            self.messages.append(message)
        return self.answer

    def take(self):
        taken, self.messages = self.messages, []
        return sorted(taken, key=lambda message: message.recipients)


@contextmanager
def mail_server(**options):
    with socket.create_server(("127.0.0.1", 0)) as free:
        mailbox = Mailbox(free.getsockname()[1])
    controller = Controller(mailbox, "127.0.0.1", mailbox.port, server_hostname="mail.test", **options)
    controller.start()
    try:
        yield mailbox
    finally:
        controller.stop()
