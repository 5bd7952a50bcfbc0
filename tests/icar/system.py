"""A herd-management system, which knows only the standard's URLs and JSON."""

import itertools

from herdline.domain.time import HOUR_US, from_us
from tests.rig import NOW_US, TestFarm

LOCATION = "uk.cph/34/123/1234"
_IN_THE_STANDARD = "/locations/{location-scheme}/{location-id}/"
_NEWER = ("observation-summary-metrics",)
"""Than the copy of the standard that the tests have."""
_numbers = itertools.count()


def ago(hours):
    return f"{from_us(NOW_US - round(hours * HOUR_US)):%FT%TZ}"


def tag(number):
    return {"scheme": "std.iso.11785", "id": f"826000123450{number:03}"}


def resource(type, source_id=None, modified_h=0.5, **fields):
    meta = {
        "source": "com.example.herd",
        "sourceId": source_id or f"r{next(_numbers)}",
        "modified": ago(modified_h),
    }
    return {"resourceType": f"icar{type}Resource", **fields, "meta": meta | fields.get("meta", {})}


def deletion(source_id, modified_h=0.1):
    return resource("", source_id, modified_h, meta={"isDeleted": True})


def cow(number, **fields):
    record = {"identifier": tag(number), "managementTag": str(number), "specie": "Cattle", "gender": "Female"}
    return resource("AnimalCore", fields.pop("source_id", f"cow-{number}"), **record | fields)


def event(type, number, hours, source_id=None, **fields):
    return resource(
        f"{type}Event", source_id, **{"animal": tag(number), "eventDateTime": ago(hours)} | fields
    )


def weight(number, hours, kg, source_id=None, **fields):
    return event("Weight", number, hours, source_id, weight={"measurement": kg}, **fields)


def statistic(hours, metric, value, **fields):
    named = {"scheme": "org.icar.activities", "id": metric} if isinstance(metric, str) else metric
    return {"startDateTime": ago(hours), "duration": "PT1H", "metric": named, "value": value} | fields


def summary(number, statistics, source_id=None, **fields):
    return resource("ObservationSummary", source_id, animal=tag(number), statistics=statistics, **fields)


class System:
    def __init__(self, site, standard=None, timezone="UTC"):
        self.api, self.standard = site.tenant("rest"), standard
        self.farm, self.key = TestFarm(site.rig, tenant=self.api.tenant), self.api.key
        scheme, _, id = LOCATION.partition("/")
        self.api.call("Icar.SetIcarLocations", farm="north", locations=[{"scheme": scheme, "id": id}])
        if timezone != "UTC":
            self.farm.call("Corrections.ChangeTimezone", timezone=timezone)

    def request(self, verb, url, **more):
        return self.api.connection.request(verb, url, headers={"Authorization": f"Bearer {self.key}"}, **more)

    def call(self, verb, collection, body=None, status=200, checked=True, **parameters):
        batches = "/batches" * isinstance(body, list)
        parameters = {name.replace("_", "-"): value for name, value in parameters.items()}
        url = f"/icar{batches}/locations/{LOCATION}/{collection}"
        response = self.request(verb, url, json=body, params=parameters)
        assert response.status_code == status, response.text
        if self.standard and collection not in _NEWER:
            path = f"{batches}{_IN_THE_STANDARD}{collection}"
            if checked:
                self.standard.check_request(verb, path, body, parameters.keys() - {"page-size"})
            self.standard.check_response(verb, path, status, response.json())
        return response.json()

    def send(self, collection, *resources, status=200, **more):
        """Post a batch, and return what was said about each of its resources."""
        results = self.call("POST", collection, list(resources), status, **more)
        return ["; ".join(f"{m['severity']}: {m['detail']}" for m in one["messages"]) for one in results]

    def store(self, collection, *resources, **more):
        assert self.send(collection, *resources, **more) == [""] * len(resources)

    def fetch(self, collection, **parameters):
        page = self.call("GET", collection, **parameters)
        found = page["member"]
        while url := page["view"].get("next"):
            page = self.request("GET", url).json()
            found = found + page["member"]
        return found

    def stored(self, kind, *columns):
        """Each reading's animal, how many hours ago it was, and these columns."""
        readings = getattr(self.farm.call("Readings.ListReadings", kind=kind).batch, kind)
        given = [{field.name: value for field, value in one.ListFields()} for one in readings]
        rows = [
            (g["animal"], (NOW_US - g["time"].ToMicroseconds()) / HOUR_US, *map(g.get, columns))
            for g in given
        ]
        return sorted(rows, key=lambda row: (row[0], -row[1], str(row[2:])))

    def animals(self):
        return {animal.name: animal for animal in self.farm.call("Herds.ListAnimals").animals}
