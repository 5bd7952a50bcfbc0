"""A running gateway, visitors to its pages, and a small farm whose figures can be worked out by hand."""

import csv
import html
import io
import itertools
import json
import re
import ssl
from contextlib import ExitStack, contextmanager
from dataclasses import replace

import httpx

from herdline.domain.alerts import Alert, AlertKind, Change, Severity, Sign
from herdline.domain.farm import Subject
from herdline.domain.time import HOUR_US, MINUTE_US
from herdline.gateway.main import serving
from herdline.history.access import keys
from herdline.history.alerts import alert_rows
from herdline.history.herd import herds
from herdline.service.herd.herd_search import update_summary
from tests.rig import NOW_US, Rig, iso

ZONE = "Australia/Brisbane"
"""Ten hours ahead of UTC, so the rig's noon is 22:00 on Monday 15 June."""
_TLS = ssl.SSLContext(ssl.PROTOCOL_TLS_CLIENT)
"""Unused, but without it each client would load every certificate authority."""
_tenants = itertools.count()


def hours_ago(count):
    return iso(NOW_US - round(count * HOUR_US))


def hourly(animal, first_ago, last_ago, **values):
    """A reading for each hour that starts from so many hours ago to so many."""
    ago = range(first_ago, last_ago - 1, -1)
    return [{"animal": animal, "time": hours_ago(hour), "period_s": 3600, **values} for hour in ago]


def collar(animal, seconds_ago, seconds, x_g):
    time = iso(NOW_US - seconds_ago * 1_000_000)
    still = [0] * (10 * seconds)
    return {
        "animal": animal,
        "time": time,
        "rate_hz": 10,
        "x_g": x_g * (10 * seconds // len(x_g)),
        "y_g": still,
        "z_g": still,
    }


def refresh_figures(farm):
    update_summary(farm.history, farm.rig.pipeline.around.online)


def raise_alert(farm, animal, reason="Body temperature was 40.1 °C.", severity=Severity.URGENT):
    with farm.history.write() as tx:
        animal_id = herds.register_subjects(tx, Subject.ANIMAL, [animal])[animal]
        sign = Sign("body_temp", "fever", reason, 1.5, tx.now_us)
        alert = Alert(
            alert_rows.next_id(tx), AlertKind.HEALTH, animal_id, 0, severity, (sign,), tx.now_us, tx.now_us
        )
        alert_rows.record(tx, [Change("opened", alert)])
    return alert.id


def stock(farm):
    """ewe-12 ruminates 20 min an hour for 4 days; ewe-9 30, and 15 in the last day; ewe-100's tag was silent."""
    budget = {"feeding_min": 10, "resting_min": 25}
    farm.send(
        animals=[
            {"animal": "ewe-12", "barn": "east", "species": "sheep", "eid": "982000123456789"},
            {"animal": "ewe-9", "barn": "west", "species": "sheep"},
            {"animal": "ewe-100", "barn": "east", "species": "sheep"},
            {"animal": "sold", "barn": "east", "time": hours_ago(900), "left": hours_ago(200)},
        ],
        activity=[
            *hourly("ewe-12", 94, 1, rumination_min=20, **budget),
            *hourly("ewe-9", 94, 25, rumination_min=30, **budget),
            *hourly("ewe-9", 24, 1, rumination_min=15, **budget),
            *hourly("ewe-100", 2, 1, rumination_min=1, **budget),
            *hourly("sold", 300, 299, rumination_min=1),
        ],
        water=[{"animal": "ewe-12", "time": hours_ago(h), "water_l": 2.5} for h in (40, 30, 5)],
        weights=[{"animal": "ewe-12", "time": hours_ago(30), "weight_kg": 61.5}],
        climate=[
            {"barn": "east", "time": iso(NOW_US - step * 10 * MINUTE_US), "temp_c": 30, "rh_pct": 60}
            for step in range(1, 91)
        ],
        acceleration=[collar("ewe-12", 150, 60, [1]), collar("ewe-12", 90, 90, [0.2, 1.8, 1])],
        events=[{"barn": "east", "time": hours_ago(3), "event": "shearing"}],
    )
    refresh_figures(farm)


class Visitor:
    def __init__(self, http, farm):
        self.http, self.farm = http, farm

    def log_in(self, key, **more):
        self.key = key
        return self.http.post("/login", data={"csrf": csrf_in(self.http.get("/login")), "key": key, **more})

    def get(self, page, status=200, **query):
        response = self.http.get(f"/farms/{self.farm.name}/{page}", params=query)
        assert response.status_code == status, response.text
        return response

    def post(self, page, files=None, **form):
        form = {"csrf": csrf_in(self.get("import")), **form}
        return self.http.post(f"/farms/{self.farm.name}/{page}", data=form, files=files)

    def text(self, page, **query):
        return words(self.get(page, **query))

    def rows(self, page, **query):
        """A download, as a spreadsheet would read it."""
        return list(csv.DictReader(io.StringIO(self.get(page, **query).content.decode("utf-8-sig"))))

    def chart(self, page, name, **query):
        return json.loads(
            re.search(f"id=\"chart-{name}\"[^>]*?data-figure='(.*?)'", self.get(page, **query).text)[1]
        )


def csrf_in(response):
    return re.search(r'name="csrf" value="(\w+)"', response.text)[1]


def words(response):
    """What a page says."""
    return " ".join(html.unescape(re.sub(r"<[^>]*>", " ", response.text)).split())


class Site:
    def __init__(self, rig, address, stack):
        self.rig, self.address, self._stack = rig, address, stack

    def farm(self):
        return self.rig.farm("north", ZONE, f"tenant-{next(_tenants)}")

    def stocked_farm(self):
        stock(farm := self.farm())
        return farm

    def key(self, farm, **rights):
        return keys.create(self.rig.pipeline.history, replace(farm.caller, **rights), "test")

    def stranger(self, farm=None):
        return Visitor(self._stack.enter_context(httpx.Client(base_url=self.address, verify=_TLS)), farm)

    def visitor(self, farm, **rights):
        visitor = self.stranger(farm)
        assert visitor.log_in(self.key(farm, **rights)).status_code == 303
        return visitor


@contextmanager
def open_site(data_dir, **settings):
    with Rig(data_dir, **settings) as rig, serving(rig.service) as addresses, ExitStack() as stack:
        yield Site(rig, addresses.http, stack)
