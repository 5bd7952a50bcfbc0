"""Sensors: when each was last heard, what it covered, and which readings were refused."""

from fastapi import Response

from herdline.domain.kinds import KINDS
from herdline.gateway.pages.guard import page
from herdline.gateway.pages.herd import PAGE_SIZE
from herdline.gateway.pages.visit import Visit


@page("/farms/{farm}/sensors")
def sensors(visit: Visit) -> Response:
    filters = {"kind": visit.text("kind"), "search": visit.text("search"), "count_kinds": True}
    found = visit.call("Overview.ListSensors", page_size=PAGE_SIZE, page_token=visit.text("skip"), **filters)
    batteries = any(sensor.HasField("battery_pct") for sensor in found.sensors)
    unfed = [rule for rule in visit.call("Alerts.ListAlertRules").rules if rule.lacks and rule.enabled]
    return visit.render("sensors", found=found, unfed=unfed, size=PAGE_SIZE, kinds=KINDS, batteries=batteries)


@page("/farms/{farm}/rejects")
def rejects(visit: Visit) -> Response:
    found = visit.call("Readings.ListRejects", page_size=PAGE_SIZE, page_token=visit.text("after"))
    return visit.render("rejects", found=found)
