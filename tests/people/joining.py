"""People at their browsers, in a tenant of their own."""

import itertools
import re

from herdline.domain.access import Caller, Scope
from herdline.gateway.pages.visit import COOKIE
from herdline.history.access import people
from herdline.service.core import Call
from tests.pages.visiting import csrf_in

PASSWORD = "four red heifers graze"
_numbers = itertools.count()


class Team:
    """A tenant with a farm called north. `ask` calls as the command line does."""

    def __init__(self, site):
        self.site, self.farm, self._number = site, site.farm(), next(_numbers)
        self.tenant, self.ask = self.farm.caller.tenant, Call(site.rig.service, self.farm.caller).ask

    def email(self, name):
        """Logins look in every tenant, so each test has its own addresses."""
        return f"{name.lower()}@farm-{self._number}.test"

    def invite(self, name, role="staff", **more):
        return self.ask(
            "People.InvitePerson", **{"name": name, "email": self.email(name), "role": role, **more}
        )

    def browser(self, site=None):
        """Each comes from an address of its own, as a proxy on this machine would report it."""
        visitor, number = (site or self.site).stranger(self.farm), next(_numbers)
        visitor.http.timeout = 60
        visitor.http.headers["X-Forwarded-For"] = f"198.18.{number // 250}.{number % 250}"
        return visitor

    def join(self, name, role="staff", password=PASSWORD, **more):
        """Her browser, logged in."""
        visitor, person = self.browser(), self.invite(name, role, **more)
        assert use_link(visitor, person.link.url, password).status_code == 303
        visitor.person = person
        return visitor

    def operator(self, method, **fields):
        return Call(self.site.rig.service, Caller("default", frozenset({Scope.OPERATE}))).ask(
            method, **fields
        )

    def changes(self, **chosen):
        return [(change.author, change.what) for change in self.ask("Changes.ListChanges", **chosen).changes]


def as_person(team, visitor):
    """Her calls to the service."""
    with team.site.rig.pipeline.history.connect() as connection:
        return Call(
            team.site.rig.service, people.find(connection, team.tenant, visitor.person.id).as_caller()
        )


def post(visitor, path, **form):
    return visitor.http.post(path, data={"csrf": csrf_in(visitor.http.get("/login")), **form})


def token_in(text):
    return re.search(r"/login/link\?token=([\w-]+)", text)[1]


def use_link(visitor, link, password=PASSWORD, **more):
    return post(
        visitor, "/login/link", **{"token": token_in(link), "password": password, "again": password, **more}
    )


def log_in(visitor, email, password=PASSWORD, **more):
    return post(visitor, "/login", email=email, password=password, **more)


def is_in(visitor):
    return visitor.http.get("/account").status_code == 200


def at_other_gateway(visitor, site):
    moved = site.stranger(visitor.farm)
    moved.http.cookies[COOKIE] = visitor.http.cookies[COOKIE]
    return moved
