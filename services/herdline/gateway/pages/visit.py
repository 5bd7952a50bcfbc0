"""One request to a page: who asks, about which farm, and the ways to answer."""

import hashlib
import re
from functools import cache
from pathlib import Path
from typing import Any
from urllib.parse import quote, urlencode

import jinja2
import polars as pl
from fastapi import Request, Response
from fastapi.responses import HTMLResponse, RedirectResponse
from starlette.datastructures import FormData

from herdline.domain.access import Caller
from herdline.domain.errors import InvalidError, NotFoundError
from herdline.domain.period import Period
from herdline.domain.units import Units
from herdline.domain.variables import duration, sentence
from herdline.gateway.pages.calendar import Calendar
from herdline.importers.table_files import csv_text, with_times
from herdline.service import rights
from herdline.service.core import Call, Service, methods
from herdline.v1 import farms_pb2

COOKIE = "herdline_session"
STATIC = Path(__file__).with_name("static")


def link(path: str, **query: object) -> str:
    given = {name: value for name, value in query.items() if value}
    return f"{path}?{urlencode(given, quote_via=quote)}" if given else path


def redirect(address: str) -> Response:
    return RedirectResponse(address, 303)


@cache
def _templates() -> jinja2.Environment:
    environment = jinja2.Environment(
        loader=jinja2.PackageLoader(__package__),
        autoescape=True,
        undefined=jinja2.StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
        auto_reload=False,
    )
    edition = hashlib.sha256(b"".join(path.read_bytes() for path in sorted(STATIC.iterdir()))).hexdigest()
    environment.globals.update(edition=edition[:12])
    environment.filters.update(duration=duration, sentence=sentence, thousands="{:,}".format)
    return environment


class Visit:
    caller: Caller
    calendar: Calendar

    def __init__(self, service: Service, request: Request) -> None:
        self.service, self.request = service, request
        self.token = request.cookies.get(COOKIE, "")
        self.form = FormData()
        self.farms: list[farms_pb2.Farm] | None = None
        """None until the visitor is admitted."""
        self.farm = farms_pb2.Farm()

    def admit(self, caller: Caller) -> None:
        self.caller = caller
        self.farms = list(Call(self.service, caller).ask("Farms.ListFarms").farms)
        if name := self.request.path_params.get("farm"):
            self.farm = next((farm for farm in self.farms if farm.name == name), self.farm)
            if not self.farm.name:
                raise NotFoundError(f"there is no farm {name!r}")
            self.calendar = Calendar(self.farm.timezone, self.service.pipeline.history.clock())

    @property
    def units(self) -> Units:
        return Units.of(self.farm.settings.units)

    @property
    def csrf(self) -> str:
        """Only a page of ours can hold it, since no other site can read the cookie."""
        return hashlib.sha256(f"csrf {self.token}".encode()).hexdigest()

    def call(self, method: str, /, **fields: Any) -> Any:
        return Call(self.service, self.caller).ask(method, farm=self.farm.name, **fields)

    def may(self, method: str) -> bool:
        return method in methods() and not rights.refusal(self.caller, methods()[method])

    def text(self, name: str) -> str:
        """A field of the form, or else of the address."""
        value = self.form.get(name, self.request.query_params.get(name, ""))
        return value.strip() if isinstance(value, str) else ""

    def number(self, name: str, default: int = 0, most: int = 99_999_999) -> int:
        text = self.text(name)
        if text and not (re.fullmatch("[0-9]{1,10}", text) and int(text) <= most):
            raise InvalidError(f"{name} must be a whole number")
        return int(text or default)

    @property
    def has_dates(self) -> bool:
        return bool(self.text("from") or self.text("to"))

    def period(self, days: int, newest_us: int = 0) -> Period:
        """The days that the page's filters choose; by default, so many that end with a moment's day."""
        dates, days = (self.text("from"), self.text("to")), self.number("days", days)
        return self.calendar.fitted(*dates, days, newest_us, keep_last=self.text("moved") == "to")

    def to(self, page: str, /, **query: object) -> str:
        """The address of one of this farm's pages."""
        return link(f"/farms/{self.farm.name}/{page}", **query)

    def here(self, **changed: object) -> str:
        """This page's address, with some of its filters changed."""
        return link(self.request.url.path, **{**self.request.query_params, "done": "", "undo": "", **changed})

    def destination(self, name: str) -> str:
        """Where a field says to go next, if that is a page of ours."""
        address = self.text(name)
        return address if address.startswith(("/farms", "/people", "/keys", "/changes", "/account")) else "/"

    def render(self, template: str, status: int = 200, /, **values: object) -> Response:
        values |= {"visit": self, "variable": self.units.variable, "in_units": self.units.text}
        return HTMLResponse(_templates().get_template(f"{template}.html").render(values), status)

    def download(self, name: str, table: pl.DataFrame) -> Response:
        """The table as CSV in the farm's units, which the byte order mark has spreadsheets read as UTF-8."""
        table = self.units.table(table)
        file_name = re.sub(r"[^\w.-]+", "-", f"{self.farm.name}-{name}", flags=re.ASCII)
        return Response(
            "\ufeff" + csv_text(with_times(table, self.farm.timezone)),
            media_type="text/csv",
            headers={"Content-Disposition": f'attachment; filename="{file_name}.csv"'},
        )
