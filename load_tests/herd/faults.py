"""Faults that are planted in the workload, and whether alerts are raised for them."""

from collections import Counter
from collections.abc import Callable
from dataclasses import dataclass, field

import grpc
import polars as pl

from herdline.domain import kinds
from herdline.domain.time import DAY_US, HOUR_US, SECOND_US
from herdline.simulator.episodes import episodes
from herdline.simulator.farm import Tables
from herdline.simulator.plan import Trouble
from herdline.v1.alerts_pb2 import AlertEvent, GetWorklistRequest, ListAlertsRequest
from herdline.v1.alerts_pb2_grpc import AlertsStub
from load_tests.herd.farms import START_US, Farm

ALERTS = "alerts"
_REPORTS_PER_FEVER = 100
_FEVER_C = 42.5
"""One hour of it lifts a three-hour mean by over a degree, which opens the alert even for an animal in heat."""
_KIND = {
    Trouble.ILLNESS: "health",
    Trouble.STUCK_TAG: "sensor",
    Trouble.SILENT_TAG: "sensor",
    Trouble.VENTILATION: "air",
}


@dataclass
class Faults:
    farms: list[Farm]
    fevers: dict[tuple[str, str], float]
    """When the report of each farm and animal is sent, of those whose alert has not come."""
    now: Callable[[], float] = float
    seen: list[tuple[float, float, int]] = field(default_factory=list)
    """As the watcher's, for the alerts that have come."""

    def told(self, event: AlertEvent) -> None:
        feverish = any(sign.rule in ("body_temp", "fever") for sign in event.alert.signs)
        if feverish and (due_s := self.fevers.pop((event.farm, event.alert.animal), None)):
            self.seen.append((due_s, self.now() - due_s, 1))

    def outcome(self, channel: grpc.Channel) -> dict[str, object]:
        """The faults that were under way from the start must have an open alert at the end."""
        alerts, planted, found = AlertsStub(channel), Counter[str](), Counter[str]()
        planted["fever"], found["fever"] = len(self.fevers) + len(self.seen), len(self.seen)
        for farm in self.farms:
            plan = farm.tag_plan
            for fault in plan.scripted:
                request = ListAlertsRequest(farm=farm.name, kind=_KIND[fault.trouble], states=["open"])
                if fault.trouble is Trouble.VENTILATION:
                    request.barn = plan.barn_names[fault.subject]
                else:
                    request.animal = plan.animal_names[fault.subject]
                planted[fault.trouble] += 1
                found[fault.trouble] += bool(alerts.ListAlerts(request, timeout=60).alerts)
        lists = (alerts.GetWorklist(GetWorklistRequest(farm=f.name), timeout=60) for f in self.farms)
        return {
            "planted": planted,
            "missed": planted - found,
            "missed_fevers": [f"{farm}/{animal}" for farm, animal in self.fevers],
            "alerts_on_worklists": sum(worklist.total for worklist in lists),
        }


def plant(sent: dict[Farm, Tables]) -> Faults:
    """Put a fever into some of the reports of animals that are well."""
    farms, fevers = [farm for farm in sent if farm.tags], {}
    for farm in farms:
        plan, reports = farm.tag_plan, sent[farm][kinds.ACTIVITY].sort("sent_us")
        troubled = episodes(plan, START_US - 2 * DAY_US, START_US + 2 * HOUR_US)
        names, animal = plan.animal_names, pl.col("animal")
        well = ~animal.is_in([names[e.subject] for e in troubled if e.trouble is not Trouble.VENTILATION])
        # Each farm starts its count elsewhere, so that the fevers are spread over the run.
        turn = (pl.int_range(pl.len()) + farm.number * _REPORTS_PER_FEVER // len(farms)) % _REPORTS_PER_FEVER
        chosen = (turn == 0) & well & animal.is_first_distinct()
        for name, sent_us in reports.filter(chosen).select("animal", "sent_us").iter_rows():
            fevers[farm.name, name] = sent_us / SECOND_US
        feverish = pl.when(chosen).then(_FEVER_C).otherwise("body_temp_c")
        sent[farm][kinds.ACTIVITY] = reports.with_columns(body_temp_c=feverish)
    return Faults(farms, fevers)
