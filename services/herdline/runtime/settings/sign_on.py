"""Settings for single sign-on by OpenID Connect."""

from urllib.parse import urlsplit

from pydantic import BaseModel, Field, SecretStr, ValidationInfo, field_validator


class LoginSettings(BaseModel):
    oidc_issuer: str = ""
    """The OpenID Connect provider, as in `https://accounts.google.com`. Left out, there is no single sign-on."""
    oidc_client_id: str = Field(default="", validate_default=True)
    """Herdline's client at that provider. Its redirect address is the public URL with `/login/sso/callback`."""
    oidc_client_secret: SecretStr | None = Field(default=None, validate_default=True)
    """That client's secret."""
    oidc_name: str = "single sign-on"
    """What the login page calls the provider, after "Log in with"."""

    @field_validator("oidc_issuer")
    @classmethod
    def _over_tls(cls, issuer: str) -> str:
        url = urlsplit(issuer)
        on_this_machine = url.scheme == "http" and url.hostname in ("localhost", "127.0.0.1", "::1")
        if issuer and not (on_this_machine or (url.scheme == "https" and url.hostname)):
            raise ValueError("write it as in https://login.example.com; only this machine may use http")
        return issuer

    @field_validator("oidc_client_id", "oidc_client_secret")
    @classmethod
    def _with_an_issuer(cls, given: object, info: ValidationInfo) -> object:
        if bool(given) != bool(info.data.get("oidc_issuer")):
            raise ValueError("set it when, and only when, HERDLINE_OIDC_ISSUER is set")
        return given
