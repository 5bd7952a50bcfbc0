"""Logging in: an API key is exchanged for a session, which ends with the key."""

from fastapi import Response

from herdline.domain.access import Scope
from herdline.domain.errors import UnauthenticatedError
from herdline.domain.time import SECOND_US
from herdline.gateway.pages.guard import page
from herdline.gateway.pages.visit import COOKIE, Visit, redirect
from herdline.history.access import sessions
from herdline.history.access.secret_tokens import new_token


@page("/")
def home(visit: Visit) -> Response:
    farms = visit.farms or []
    return redirect(f"/farms/{farms[0].name}/today") if len(farms) == 1 else visit.render("farms")


@page("/login", public=True)
def login_form(visit: Visit) -> Response:
    if visit.token:
        return visit.render("login", problem="")
    # A token that no session has yet, so that this form too is checked against a cookie.
    visit.token = new_token()
    return _with_cookie(visit, visit.render("login", problem=""))


@page("/login", "POST", public=True)
def log_in(visit: Visit) -> Response:
    try:
        caller = visit.service.authenticate(visit.text("key"))
    except UnauthenticatedError:
        return visit.render("login", 401, problem="This key is not valid. It may have been revoked.")
    if Scope.READ not in caller.scopes:
        return visit.render("login", 403, problem="This key cannot read. Use one with the read scope.")
    history = visit.service.pipeline.history
    sessions.end(history, visit.token)
    visit.token = sessions.begin(history, caller.key_id)
    return _with_cookie(visit, redirect(visit.destination("next")))


@page("/logout", "POST")
def log_out(visit: Visit) -> Response:
    sessions.end(visit.service.pipeline.history, visit.token)
    response = redirect("/login")
    response.delete_cookie(COOKIE)
    return response


def _with_cookie(visit: Visit, response: Response) -> Response:
    secure = "https" in (visit.request.url.scheme, visit.request.headers.get("x-forwarded-proto"))
    lifetime_s = sessions.LIFETIME_US // SECOND_US
    response.set_cookie(COOKIE, visit.token, lifetime_s, secure=secure, httponly=True, samesite="lax")
    return response
