"""The workload's simulated farms: who is on each, and when every reading but acceleration is sent."""

from dataclasses import dataclass
from datetime import UTC, datetime

import numpy as np
import polars as pl

from herdline.domain import kinds
from herdline.domain.time import DAY_US, HOUR_US, MINUTE_US, SECOND_US, Ints, to_us
from herdline.simulator import animals
from herdline.simulator import farm as simulated
from herdline.simulator.plan import Plan

TENANT = "load"
FARMS, BARNS = 20, 10
HOUR_ENDS_US = to_us(datetime(2026, 6, 15, 12, tzinfo=UTC))
"""The processes' clock is set so that every run crosses this. On the first farm it is midnight."""
START_US = HOUR_ENDS_US - 2 * MINUTE_US
"""History holds what was sent until here."""
HISTORY_US = 96 * HOUR_US
BURST_US = HOUR_ENDS_US + 2 * MINUTE_US


@dataclass(frozen=True)
class Farm:
    number: int
    collars: int
    tags: int
    """Animals that report hourly. One in ten is also weighed daily, and its visits to water are metered."""
    burst: int = 0
    """So many of them report the hour that ends during the run in the minute from `BURST_US`."""

    @property
    def name(self) -> str:
        return f"farm-{self.number:02}"

    @property
    def collar_names(self) -> list[str]:
        return [f"collar-{number:05}" for number in range(self.collars)]

    @property
    def metered(self) -> list[str]:
        return self.plan(self.tags // 10).animal_names

    def plan(self, count: int, barns: int = BARNS) -> Plan:
        zone = f"Etc/GMT{self.number - 12:+}"
        return Plan(self.number, count, barns, zone, faults_per_100_animal_days=0, calm=True)

    def sent(self, start_us: int, end_us: int, climate_every_us: int) -> simulated.Tables:
        """What is sent from one time to another, with the moment in `sent_us`."""
        if not self.tags:
            return {}
        plan, time_us = self.plan(self.tags), pl.col("time_us")
        made = simulated.sensors(plan, start_us - 2 * HOUR_US, end_us + HOUR_US, climate_every_us)

        def own(column: str, names: list[str], offsets_us: Ints) -> pl.Expr:
            return pl.col(column).replace_strict(names, offsets_us, default=None)

        def spread(count: int, over_us: int) -> Ints:
            return plan.random("sends", count).integers(over_us // 1000, size=count) * 1000

        report_us = time_us + HOUR_US + own("animal", plan.animal_names, spread(self.tags, HOUR_US))
        if self.burst:
            soon = own("animal", plan.animal_names[-self.burst :], BURST_US + spread(self.burst, MINUTE_US))
            report_us = pl.coalesce(pl.when(time_us == HOUR_ENDS_US - HOUR_US).then(soon), report_us)
        day_us = np.arange(start_us // DAY_US, end_us // DAY_US + 1) * DAY_US
        weighings = {
            "animal": np.repeat(self.metered, len(day_us)),
            "time_us": (day_us + spread(len(self.metered), DAY_US)[:, None]).ravel(),
            "weight_kg": animals.weight_kg(plan, day_us)[: len(self.metered)].round(1).ravel(),
        }
        at_once = {
            kinds.CLIMATE: made[kinds.CLIMATE].with_columns(
                time_us + own("barn", plan.barn_names, spread(BARNS, MINUTE_US))
            ),
            kinds.WATER: made[kinds.WATER].filter(pl.col("animal").is_in(self.metered)),
            kinds.WEIGHTS: pl.DataFrame(weighings),
        }
        tables = {kind: table.with_columns(sent_us=time_us) for kind, table in at_once.items()}
        tables[kinds.ACTIVITY] = made[kinds.ACTIVITY].with_columns(sent_us=report_us)
        within = pl.col("sent_us").is_between(start_us, end_us, closed="left")
        return {kind: table.filter(within) for kind, table in tables.items()}


def shared_out(collars: int, tags: int, burst: int = 0) -> list[Farm]:
    return [
        Farm(number, *(count // FARMS + (number < count % FARMS) for count in (collars, tags, burst)))
        for number in range(FARMS)
    ]


def seconds(time_us: int) -> int:
    return time_us // SECOND_US
