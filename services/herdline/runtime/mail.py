"""Plain-text mail, through the operator's SMTP server."""

import re
import smtplib
import ssl
from contextlib import closing, suppress
from email.message import EmailMessage
from email.policy import SMTP
from email.utils import formatdate, make_msgid, parseaddr
from urllib.parse import unquote, urlsplit

from herdline.domain.errors import InvalidError, UnavailableError
from herdline.runtime.settings import Settings
from herdline.runtime.settings.mail import SMTP_PORTS

_ADDRESS = re.compile(r"[\w!#$%&'*+/^`{|}~=-]+(\.[\w!#$%&'*+/^`{|}~=-]+)*@[\w-]+(\.[\w-]+)*")
_ADDRESS_CHARS_MAX, _SUBJECT_CHARS_MAX = 254, 150
_TIMEOUT_S = 15
_THIS_MACHINE = ("localhost", "127.0.0.1", "::1")


def check_email(text: str) -> str:
    """One bare address, without the spaces around it."""
    address = text.strip()
    if len(address) > _ADDRESS_CHARS_MAX or not _ADDRESS.fullmatch(address):
        raise InvalidError(f"{text[:80]!r} is not an email address: write it as in name@example.com")
    return address


def one_line(text: str) -> str:
    """Fit for a header: no line break or control character."""
    return " ".join("".join(c if c.isprintable() else " " for c in text).split())


def send_mail(settings: Settings, to: str, subject: str, text: str) -> None:
    """Return once the server has accepted it."""
    if not settings.smtp_url:
        raise UnavailableError("no mail server is set up; the operator can name one in HERDLINE_SMTP_URL")
    url, sender = urlsplit(settings.smtp_url.get_secret_value()), parseaddr(settings.mail_from)[1]
    message = _message(settings.mail_from, to := check_email(to), subject, text)
    host, port = url.hostname or "", url.port or SMTP_PORTS[url.scheme]
    try:
        if url.scheme == "smtps":
            server: smtplib.SMTP = smtplib.SMTP_SSL(
                host, port, timeout=_TIMEOUT_S, context=ssl.create_default_context()
            )
        else:
            server = smtplib.SMTP(host, port, timeout=_TIMEOUT_S)
        with closing(server):
            server.ehlo_or_helo_if_needed()
            if url.scheme == "smtp" and (host not in _THIS_MACHINE or url.username):
                server.starttls(context=ssl.create_default_context())
            if url.username:
                server.login(unquote(url.username), unquote(url.password or ""))
            server.send_message(message, sender, [to])
            with suppress(OSError):
                server.quit()
    except smtplib.SMTPRecipientsRefused as error:
        code = error.recipients[to][0]
        raise UnavailableError(f"the mail server refused the address {to} (code {code})") from error
    except smtplib.SMTPAuthenticationError as error:
        raise UnavailableError("the mail server refused the login in HERDLINE_SMTP_URL") from error
    except (OSError, UnicodeError) as error:
        raise UnavailableError(f"the mail could not be sent: {one_line(str(error))[:200]}") from error


def _message(sender: str, to: str, subject: str, text: str) -> EmailMessage:
    message = EmailMessage(SMTP)
    message["From"], message["To"] = sender, to
    # "=?" starts an encoded word, which the library would decode, line breaks and all.
    message["Subject"] = one_line(subject).replace("=?", "= ?")[:_SUBJECT_CHARS_MAX]
    message["Date"] = formatdate()
    message["Message-ID"] = make_msgid(domain=parseaddr(sender)[1].rpartition("@")[2])
    message["Auto-Submitted"] = "auto-generated"
    message.set_content(text, cte="quoted-printable")
    return message
