"""The workload's simulated farms: who is on each, and when every reading but acceleration is sent."""

from dataclasses import dataclass, replace
from datetime import UTC, datetime
from functools import cached_property

import numpy as np
import polars as pl

from herdline.domain import kinds
from herdline.domain.time import DAY_US, HOUR_US, MINUTE_US, SECOND_US, Ints, to_us
from herdline.simulator import animals
from herdline.simulator import farm as simulated
from herdline.simulator.plan import Episode, Plan, Trouble

TENANT = "load"
_TAGS_PER_BARN = 250
HOUR_ENDS_US = to_us(datetime(2026, 6, 15, 12, tzinfo=UTC))
"""The processes' clock is set so that every run crosses this. On the first farm it is midnight."""
START_US = HOUR_ENDS_US - 90 * SECOND_US
"""History holds what was sent until here."""
BURST_US = HOUR_ENDS_US + 30 * SECOND_US


@dataclass(frozen=True)
class Farm:
    number: int
    collars: int
    tags: int
    """Animals that report hourly. One in ten is also weighed daily, and its visits to water are metered."""
    barns: int
    burst: int = 0
    """So many tags report the hour that ends during the run in the minute from `BURST_US`."""
    new_collars: int = 0
    """More collars, which have no past."""

    @property
    def sending_collars(self) -> int:
        return self.collars + self.new_collars

    @property
    def name(self) -> str:
        return f"farm-{self.number:02}"

    @cached_property
    def collar_names(self) -> list[str]:
        """Those that have a past come first."""
        return [f"collar-{number:05}" for number in range(self.sending_collars)]

    @property
    def metered(self) -> list[str]:
        return self.plan(self.tags // 10).animal_names

    def plan(self, count: int) -> Plan:
        zone = f"Etc/GMT{self.number % 24 - 12:+}"
        return Plan(self.number, count, self.barns, zone, faults_per_100_animal_days=0, calm=True)

    @property
    def tag_plan(self) -> Plan:
        """With the faults that are under way as a run starts. Chance adds illnesses and failing fans."""
        under_way = (
            (Trouble.ILLNESS, self.tags - 3, 30),
            (Trouble.STUCK_TAG, self.tags - 2, 10),
            (Trouble.SILENT_TAG, self.tags - 1, 10),
            (Trouble.VENTILATION, self.barns - 1, 2),
        )
        scripted = tuple(
            Episode(trouble, subject, HOUR_ENDS_US - hours * HOUR_US, HOUR_ENDS_US + 2 * hours * HOUR_US, 1)
            for trouble, subject, hours in under_way
        )
        return replace(self.plan(self.tags), scripted=scripted)

    @property
    def working_tags(self) -> list[str]:
        return self.plan(self.tags).animal_names[:-2]

    def sent(self, start_us: int, end_us: int) -> simulated.Tables:
        """What is sent from one time to another, with the moment in `sent_us`."""
        if not self.tags:
            return {}
        plan, time_us = self.tag_plan, pl.col("time_us")
        made = simulated.sensors(plan, start_us - 2 * HOUR_US, end_us + HOUR_US, MINUTE_US)

        def own(column: str, names: list[str], offsets_us: Ints) -> pl.Expr:
            return pl.col(column).replace_strict(names, offsets_us, default=None)

        def spread(count: int, over_us: int) -> Ints:
            return plan.random("sends", count).integers(over_us // 1000, size=count) * 1000

        report_us = time_us + HOUR_US + own("animal", plan.animal_names, spread(self.tags, HOUR_US))
        if self.burst:
            bursting = self.working_tags[-self.burst :]
            soon = own("animal", bursting, BURST_US + spread(len(bursting), MINUTE_US))
            report_us = pl.coalesce(pl.when(time_us == HOUR_ENDS_US - HOUR_US).then(soon), report_us)
        day_us = np.arange(start_us // DAY_US, end_us // DAY_US + 1) * DAY_US
        weighings = {
            "animal": np.repeat(self.metered, len(day_us)),
            "time_us": (day_us + spread(len(self.metered), DAY_US)[:, None]).ravel(),
            "weight_kg": animals.weight_kg(plan, day_us)[: len(self.metered)].round(1).ravel(),
        }
        at_once = {
            kinds.CLIMATE: made[kinds.CLIMATE].with_columns(
                time_us + own("barn", plan.barn_names, spread(self.barns, MINUTE_US))
            ),
            kinds.WATER: made[kinds.WATER].filter(pl.col("animal").is_in(self.metered)),
            kinds.WEIGHTS: pl.DataFrame(weighings),
        }
        tables = {kind: table.with_columns(sent_us=time_us) for kind, table in at_once.items()}
        tables[kinds.ACTIVITY] = made[kinds.ACTIVITY].with_columns(sent_us=report_us)
        within = pl.col("sent_us").is_between(start_us, end_us, closed="left")
        return {kind: table.filter(within) for kind, table in tables.items()}


def shared_out(farms: int, collars: int, tags: int, burst: int, new_collars: int) -> list[Farm]:
    counts = collars, tags, max(tags // _TAGS_PER_BARN, farms), burst, new_collars
    return [
        Farm(number, *(count // farms + (number < count % farms) for count in counts))
        for number in range(farms)
    ]


def seconds(time_us: int) -> int:
    return time_us // SECOND_US
