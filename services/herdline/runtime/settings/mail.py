"""Settings for mail, and for the links in it."""

from email.utils import parseaddr
from urllib.parse import urlsplit

from pydantic import BaseModel, Field, SecretStr, ValidationInfo, field_validator

SMTP_PORTS = {"smtp": 587, "smtps": 465, "smtp+insecure": 25}


class MailSettings(BaseModel):
    public_url: str = ""
    """Where people open the pages, as in `https://herd.example.com`. Links in messages start with it."""
    smtp_url: SecretStr | None = None
    """The mail server: `smtp://USER:PASSWORD@HOST:587` (STARTTLS, except to this machine with no login),
    `smtps://` (TLS) or `smtp+insecure://` (neither). Left out, no mail is sent."""
    mail_from: str = Field(default="", validate_default=True)
    """The sender of mail, as in `Herdline <herd@example.com>`. A mail server needs it."""

    @field_validator("public_url")
    @classmethod
    def _a_site(cls, url: str) -> str:
        if url and not (urlsplit(url).scheme in ("http", "https") and urlsplit(url).hostname):
            raise ValueError("write it as in https://herd.example.com")
        return url.rstrip("/")

    @field_validator("smtp_url")
    @classmethod
    def _a_mail_server(cls, secret: SecretStr | None) -> SecretStr | None:
        if secret is None:
            return None
        try:
            url = urlsplit(secret.get_secret_value())
            if url.scheme in SMTP_PORTS and url.hostname and url.port != 0 and url.path in ("", "/"):
                return secret
        except ValueError:
            pass  # Its text could quote the password.
        raise ValueError("write it as in smtp://USER:PASSWORD@HOST:587, with %2F for a / in the password")

    @field_validator("mail_from")
    @classmethod
    def _with_a_mail_server(cls, sender: str, info: ValidationInfo) -> str:
        if (sender or info.data.get("smtp_url")) and not (
            "@" in parseaddr(sender)[1] and sender.isprintable()
        ):
            raise ValueError("mail needs a sender's address, as in Herdline <herd@example.com>")
        return sender
