import numpy as np
import polars as pl
import pytest

from herdline.domain import kinds
from herdline.domain.time import DAY_US, HOUR_US, MINUTE_US
from herdline.simulator import farm as simulated
from herdline.simulator.plan import Plan
from tests.rig import NOW_US, Rig

HEALTHY = Plan(
    5,
    12,
    1,
    episodes_per_100_animal_days=0,
    faults_per_100_animal_days=0,
    barn_episodes_per_100_days=0,
    calm=True,
)


class Yard:
    """Twelve healthy cows in one barn, whose readings a test alters as they are sent."""

    def __init__(self, farm):
        self.farm, self.clock = farm, farm.rig.clock

    def past(self, change=lambda table: table, kind=kinds.ACTIVITY, start_us=None, end_us=None, drain=True):
        end_us = end_us or self.clock.now_us
        table = simulated.sensors(HEALTHY, start_us or end_us - 8 * DAY_US, end_us)[kind]
        self.farm.ingest(simulated.checked(simulated.herd(HEALTHY) | {kind: change(table)}), drain)

    def hours(self, count, change=lambda table: table):
        """The next hours, sent together as the last of them ends."""
        self.clock.now_us += count * HOUR_US
        self.past(change, start_us=self.clock.now_us - count * HOUR_US)

    def air(self, steps=3, barn="barn-1", drain=True, **values):
        """The next ten-minute steps, and the wait until the last has closed."""
        time_us = self.clock.now_us + np.arange(steps) * 10 * MINUTE_US
        self.clock.now_us += steps * 10 * MINUTE_US
        table = pl.DataFrame({"barn": barn, "time_us": time_us}).with_columns(
            pl.Series(name, np.broadcast_to(value, steps), pl.Float64) for name, value in values.items()
        )
        self.farm.ingest(simulated.checked({kinds.CLIMATE: table}), drain)

    def alerts(self, **filters):
        return list(self.farm.call("Alerts.ListAlerts", **filters).alerts)[::-1]

    def worklist(self):
        return list(self.farm.call("Alerts.GetWorklist").alerts)

    def events(self):
        return list(iter(self.farm.call("Alerts.StreamAlerts", after=0).__next__, None))

    @staticmethod
    def alter(cows, since_us=0, until_us=NOW_US + 99 * DAY_US, **columns):
        chosen = pl.col("animal").is_in([f"cow-{cow:04}" for cow in cows])
        chosen &= pl.col("time_us").is_between(since_us, until_us, "left")
        return lambda table: (
            table.with_columns(
                pl.when(chosen).then(new).otherwise(pl.col(n)).alias(n) for n, new in columns.items()
            )
            if columns
            else table.filter(~chosen)
        )


@pytest.fixture
def yard(tmp_path):
    with Rig(
        tmp_path / "data", grace_s=0, webhook_allowed_networks="127.0.0.1", webhook_timeout_s=0.5
    ) as rig:
        yield Yard(rig.farm())
