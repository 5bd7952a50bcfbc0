"""Logging in with a password or a key, and the links with which people choose a password."""

import ipaddress
import math

from fastapi import Response

from herdline.domain.access import Person, Scope
from herdline.domain.errors import (
    BusyError,
    ForbiddenError,
    HerdlineError,
    InvalidError,
    UnauthenticatedError,
)
from herdline.domain.time import SECOND_US
from herdline.domain.variables import duration
from herdline.gateway.errors import status_of
from herdline.gateway.pages.guard import page
from herdline.gateway.pages.visit import COOKIE, Visit, redirect
from herdline.history.access import sessions
from herdline.history.access.secret_tokens import new_token
from herdline.service.access import links, logins
from herdline.service.access.identity import PASSWORD_CHARS_MIN


@page("/login", public=True)
def login_form(visit: Visit) -> Response:
    return public_form(visit, "login")


@page("/login", "POST", public=True)
def log_in(visit: Visit) -> Response:
    try:
        if "key" in visit.form:
            return _enter(visit, visit.destination("next"), key_id=_key_id(visit))
        history, email = visit.service.pipeline.history, visit.text("email")
        person = logins.by_password(
            history, email, typed(visit, "password"), client_of(visit), visit.text("tenant")
        )
    except HerdlineError as error:
        return public_form(visit, "login", error)
    return enter(visit, person, visit.destination("next"))


def _key_id(visit: Visit) -> str:
    try:
        caller = visit.service.authenticate(visit.text("key"))
    except UnauthenticatedError:
        raise UnauthenticatedError("this key is not valid; it may have been revoked") from None
    if Scope.READ not in caller.scopes:
        raise ForbiddenError("this key cannot read; use one with the read scope")
    return caller.key_id


@page(links.PATH, public=True)
def link_form(visit: Visit) -> Response:
    return _link_page(visit)


def _link_page(visit: Visit, error: HerdlineError | None = None) -> Response:
    """Opening a link does not use it up, since mail scanners open them too."""
    try:
        invited = logins.invited_by(visit.service.pipeline.history, visit.text("token"))
    except HerdlineError as spent:
        return public_form(visit, "login", spent)
    return public_form(visit, "login_link", error, invited=invited, chars_min=PASSWORD_CHARS_MIN)


@page(links.PATH, "POST", public=True)
def use_link(visit: Visit) -> Response:
    history, token = visit.service.pipeline.history, visit.text("token")
    try:
        person = logins.by_link(history, token, new_password(visit), visit.text("name"), visit.text("email"))
    except HerdlineError as error:
        return _link_page(visit, error)
    return enter(visit, person, "/")


@page("/login/forgot", public=True)
def forgot_form(visit: Visit) -> Response:
    return _forgot_page(visit)


def _forgot_page(visit: Visit, error: HerdlineError | None = None, sent: bool = False) -> Response:
    return public_form(
        visit, "login_forgot", error, sent=sent, can_mail=links.can_mail(visit.service.settings)
    )


@page("/login/forgot", "POST", public=True)
def mail_new_password(visit: Visit) -> Response:
    if not links.can_mail(visit.service.settings):
        return _forgot_page(visit)
    try:
        links.mail_new_password(visit.service, visit.text("email"), client_of(visit))
    except HerdlineError as error:
        return _forgot_page(visit, error)
    return _forgot_page(visit, sent=True)


@page("/logout", "POST")
def log_out(visit: Visit) -> Response:
    sessions.end(visit.service.pipeline.history, visit.token)
    response = redirect("/login")
    response.delete_cookie(COOKIE)
    return response


def public_form(
    visit: Visit, template: str, error: HerdlineError | None = None, **values: object
) -> Response:
    """A page for someone who is not logged in, with the reason why her last try failed."""
    # A token that no session has yet, so that these forms too are checked against a cookie.
    known, visit.token = bool(visit.token), visit.token or new_token()
    status, tenants = status_of(error).http if error else 200, getattr(error, "tenants", [])
    response = visit.render(template, status, problem=reason(error), tenants=tenants, **values)
    return response if known else _with_session(visit, response)


def reason(error: HerdlineError | None) -> str:
    if isinstance(error, BusyError):
        return f"too many attempts; try again in {duration(math.ceil(error.retry_after_s) / 60)}"
    return str(error or "")


def enter(visit: Visit, person: Person, destination: str) -> Response:
    return _enter(visit, destination, person_id=person.id)


def _enter(visit: Visit, destination: str, **holder: str) -> Response:
    history = visit.service.pipeline.history
    sessions.end(history, visit.token)
    visit.token = sessions.begin(history, **holder)
    return _with_session(visit, redirect(destination))


def typed(visit: Visit, name: str) -> str:
    """A password keeps the spaces around it."""
    value = visit.form.get(name, "")
    return value if isinstance(value, str) else ""


def new_password(visit: Visit) -> str:
    if typed(visit, "password") != typed(visit, "again"):
        raise InvalidError("the two passwords differ")
    return typed(visit, "password")


def client_of(visit: Visit) -> str:
    """Where the request came from. One IPv6 customer has a whole /64."""
    host = visit.request.client.host if visit.request.client else ""
    try:
        address = ipaddress.IPv6Address(host)
    except ValueError:
        return host
    return str(address.ipv4_mapped or ipaddress.ip_network((int(address), 64), strict=False))


def site_of(visit: Visit) -> str:
    """Where this visitor finds the pages."""
    return visit.service.settings.public_url or str(visit.request.base_url).rstrip("/")


def set_cookie(visit: Visit, response: Response, name: str, value: str, lifetime_s: int) -> Response:
    secure = "https" in (visit.request.url.scheme, visit.request.headers.get("x-forwarded-proto"))
    response.set_cookie(name, value, lifetime_s, secure=secure, httponly=True, samesite="lax")
    return response


def _with_session(visit: Visit, response: Response) -> Response:
    return set_cookie(visit, response, COOKIE, visit.token, sessions.LIFETIME_US // SECOND_US)
