"""Making and mailing the links that work once: the first account's, invitations, and new passwords."""

import logging
import threading

from herdline.domain.access import Person
from herdline.domain.errors import UnavailableError
from herdline.domain.time import DAY_US, HOUR_US
from herdline.history.access import login_attempts, login_links, people
from herdline.history.access.login_attempts import Allowance
from herdline.runtime.mail import send_mail
from herdline.runtime.settings import Settings
from herdline.service.access.identity import clean_email
from herdline.service.core import Service
from herdline.v1.people_pb2 import LoginLink
from herdline.wire.times import stamp

log = logging.getLogger(__name__)

PATH = "/login/link"
INVITATION_US, NEW_PASSWORD_US, FIRST_US = 7 * DAY_US, 2 * HOUR_US, DAY_US


def first_link(service: Service, site: str) -> str:
    """A link that makes an owner of the command line's tenant. Empty once the tenant has one."""
    history, tenant = service.pipeline.history, service.settings.tenant
    with history.connect(write=True) as connection:
        if people.has_owner(connection, tenant):
            return ""
        login_links.cancel(connection, tenant, "")
        token = login_links.create(connection, tenant, "", history.clock(), FIRST_US)
    return f"{service.settings.public_url or site}{PATH}?token={token}"


def can_mail(settings: Settings) -> bool:
    """A mailed link never takes its host from a request, since the sender of that could name any."""
    return bool(settings.smtp_url and settings.public_url)


def issue(service: Service, person: Person) -> LoginLink:
    """A new link for the person, mailed to her if that can be done."""
    history, settings = service.pipeline.history, service.settings
    now_us, lifetime_us = history.clock(), NEW_PASSWORD_US if person.joined else INVITATION_US
    with history.connect(write=True) as connection:
        token = login_links.create(connection, person.tenant, person.id, now_us, lifetime_us)
    link = LoginLink(url=f"{_site(settings)}{PATH}?token={token}", expires=stamp(now_us + lifetime_us))
    if can_mail(settings):
        try:
            send_mail(settings, person.email, *_letter(person, link.url))
            link.mailed = True
        except UnavailableError as error:
            link.mail_problem = str(error)
    elif settings.smtp_url:
        link.mail_problem = "links are mailed only once the operator has set HERDLINE_PUBLIC_URL"
    return link


def mail_new_password(service: Service, email: str, client: str) -> None:
    """For someone who forgot hers. Neither the answer nor its wait tells whether the email has an account."""
    history, email = service.pipeline.history, clean_email(email)
    login_attempts.spend(
        history, Allowance(f"mail to {email}", 3, 1200), Allowance(f"mail for {client}", 20, 60)
    )

    def send() -> None:
        with history.connect() as connection:
            accounts = people.with_email(connection, email)
        for account in accounts:
            # Someone who uses only single sign-on must not get a way round the provider.
            if account.password_hash and (problem := issue(service, account.person).mail_problem):
                log.error("a link for a new password was not mailed: %s", problem)

    threading.Thread(target=send, name="mail", daemon=True).start()


def _letter(person: Person, url: str) -> tuple[str, str]:
    lasts = f"{NEW_PASSWORD_US // HOUR_US} hours" if person.joined else f"{INVITATION_US // DAY_US} days"
    farms = ", ".join(sorted(person.farms)) or "all farms"
    if person.joined:
        subject, why = "A new password for Herdline", "A new password was asked for your account in Herdline"
    else:
        subject, why = "Your invitation to Herdline", "You are invited to Herdline"
    where = "" if person.tenant == "default" else f" of {person.tenant}"
    return subject, (
        f"Hello {person.name},\n\n{why}, as {person.role} on {farms}{where}. Choose a password here:\n\n"
        f"{url}\n\nThe link works once, within {lasts}."
        " If you did not expect it, you can ignore it.\n"
    )


def _site(settings: Settings) -> str:
    host = {"0.0.0.0": "localhost", "::": "localhost"}.get(settings.host, settings.host)
    scheme = "https" if settings.tls_cert_file else "http"
    return settings.public_url or f"{scheme}://{f'[{host}]' if ':' in host else host}:{settings.http_port}"
