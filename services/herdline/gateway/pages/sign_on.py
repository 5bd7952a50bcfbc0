"""Single sign-on. What must last until the provider answers is in a cookie, so any gateway can take the answer."""

import hmac
from urllib.parse import parse_qsl, urlencode

from fastapi import Response

from herdline.domain.errors import HerdlineError, NotFoundError, UnauthenticatedError
from herdline.gateway.pages.guard import page
from herdline.gateway.pages.login import enter, public_form, set_cookie, site_of
from herdline.gateway.pages.visit import Visit, redirect
from herdline.service.access import logins

_CALLBACK = "/login/sso/callback"
_COOKIE, _LIFETIME_S = "herdline_sign_on", 900
_START_AGAIN = "this sign-on began too long ago, or somewhere else; start again"


@page("/login/sso", public=True)
def begin(visit: Visit) -> Response:
    _check_is_set_up(visit)
    from herdline.gateway import oidc

    try:
        # Another site must not be able to tie a visitor's sign-on to an invitation of its choosing.
        if visit.text("token") and not (visit.token and _same(visit.text("csrf"), visit.csrf)):
            raise UnauthenticatedError(_START_AGAIN)
        begun = oidc.begin(visit.service.settings, site_of(visit) + _CALLBACK)
    except HerdlineError as error:
        return public_form(visit, "login", error)
    provider = redirect(begun.pop("url"))
    kept = urlencode(
        begun | {"next": visit.destination("next")} | {n: visit.text(n) for n in ("tenant", "token")}
    )
    return set_cookie(visit, provider, _COOKIE, kept, _LIFETIME_S)


@page(_CALLBACK, public=True)
def finish(visit: Visit) -> Response:
    _check_is_set_up(visit)
    from herdline.gateway import oidc

    settings, history = visit.service.settings, visit.service.pipeline.history
    kept = dict(parse_qsl(visit.request.cookies.get(_COOKIE, "")))
    try:
        if not (
            kept.keys() >= {"state", "nonce", "code_verifier"} and _same(kept["state"], visit.text("state"))
        ):
            raise UnauthenticatedError(_START_AGAIN)
        if not (code := visit.text("code")):
            raise UnauthenticatedError(
                f"the sign-on provider did not let you in ({visit.text('error')[:50]})"
            )
        identity = oidc.finish(
            settings, site_of(visit) + _CALLBACK, code, kept["nonce"], kept["code_verifier"]
        )
        person = logins.by_sign_on(history, identity, kept.get("tenant", ""), kept.get("token", ""))
        response = enter(visit, person, kept.get("next", "/"))
    except logins.SeveralAccountsError as error:
        response = public_form(visit, "login_tenants", error, next=kept.get("next", ""))
    except HerdlineError as error:
        response = public_form(visit, "login", error)
    response.delete_cookie(_COOKIE)
    return response


def _check_is_set_up(visit: Visit) -> None:
    if not visit.service.settings.oidc_issuer:
        raise NotFoundError("single sign-on is not set up here")


def _same(first: str, second: str) -> bool:
    return hmac.compare_digest(first.encode(), second.encode())
