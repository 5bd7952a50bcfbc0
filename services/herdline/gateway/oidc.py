"""The OpenID Connect provider, through Authlib: the code flow, with PKCE and a nonce."""

import logging
from collections.abc import Iterator
from contextlib import contextmanager
from functools import lru_cache
from typing import Any

import requests
from authlib.common.errors import AuthlibBaseError
from authlib.integrations.base_client import BaseApp, FrameworkIntegration, OAuth2Mixin, OpenIDMixin
from authlib.integrations.requests_client import OAuth2Session

from herdline.domain.errors import UnauthenticatedError, UnavailableError
from herdline.runtime.settings import Settings
from herdline.service.access.logins import Identity

log = logging.getLogger(__name__)

_TIMEOUT_S = 10


class _Client(OAuth2Mixin, OpenIDMixin, BaseApp):
    client_cls = OAuth2Session


def begin(settings: Settings, callback: str) -> dict[str, str]:
    """The provider's login page as `url`, and the `state`, `nonce` and `code_verifier` that go with it."""
    with _asking():
        return _client(settings).create_authorization_url(callback)


def finish(settings: Settings, callback: str, code: str, nonce: str, code_verifier: str) -> Identity:
    """Trade the code for an ID token, and check its signature, issuer, audience, time and nonce."""
    client = _client(settings)
    with _asking():
        token = client.fetch_access_token(callback, code=code, code_verifier=code_verifier)
        claims: Any = client.parse_id_token(token, nonce)
        if claims is None:
            raise UnauthenticatedError("the sign-on provider gave no ID token")
        # A provider may keep the email out of the token.
        if "email" not in claims and "userinfo_endpoint" in client.server_metadata:
            claims = client.userinfo(token={**token, "userinfo": claims})
    email = str(claims.get("email", "")).lower() if claims.get("email_verified") is True else ""
    return Identity(f"{settings.oidc_issuer} {claims['sub']}", email)


def _client(settings: Settings) -> _Client:
    assert settings.oidc_client_secret
    return _registered(
        settings.oidc_issuer, settings.oidc_client_id, settings.oidc_client_secret.get_secret_value()
    )


@lru_cache(maxsize=1)
def _registered(issuer: str, client_id: str, secret: str) -> _Client:
    """It keeps the provider's addresses and keys, and fetches the keys again when they change."""
    return _Client(
        FrameworkIntegration("herdline"),
        client_id=client_id,
        client_secret=secret,
        server_metadata_url=f"{issuer.rstrip('/')}/.well-known/openid-configuration",
        client_kwargs={
            "scope": "openid email",
            "code_challenge_method": "S256",
            "default_timeout": _TIMEOUT_S,
        },
    )


@contextmanager
def _asking() -> Iterator[None]:
    try:
        yield
    except requests.RequestException as error:
        log.error("the sign-on provider did not answer: %s", error)
        raise UnavailableError("the sign-on provider cannot be reached; try again in a moment") from error
    except AuthlibBaseError as error:
        log.warning("a sign-on failed: %s", error)
        raise UnauthenticatedError(
            f"the sign-on could not be confirmed ({error.error}); try again"
        ) from error
