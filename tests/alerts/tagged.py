"""A small herd whose usual day is known exactly, so that a test can work out each figure by hand."""

import numpy as np
import polars as pl

from herdline.alerts.replay import replay
from herdline.domain import kinds
from herdline.domain.farm import Subject
from herdline.domain.time import DAY_US, HOUR_US
from herdline.simulator.farm import checked
from tests.rig import NOW_US, iso

AN_HOUR = {"rumination_min": 20, "feeding_min": 10, "steps": 100, "lying_bouts": 0.5}
COWS = [f"c{number}" for number in range(8)]


def hours_ago(hours):
    return NOW_US - round(hours * HOUR_US)


class Tagged:
    def __init__(self, farm, cows=COWS, **record):
        self.farm, self.cows = farm, cows
        farm.send(False, animals=[{"animal": cow, "barn": "main"} | record.get(cow, {}) for cow in cows])
        # Against so regular a day, any change at all is a broken rhythm.
        farm.call("Alerts.SetAlertRule", name="stress", enabled=False)

    def log(self, cow, event, ago_h, **more):
        self.farm.send(False, events=[{"animal": cow, "event": event, "time": iso(hours_ago(ago_h)), **more}])

    def report(self, *changes, period_min=60, days=9, columns=tuple(AN_HOUR), since=None, until_us=NOW_US):
        """A change is cows, from and until so many hours ago, and what each amount is multiplied by."""
        step_us = period_min * 60_000_000
        time_us = np.arange(until_us - days * DAY_US, until_us, step_us)
        tables = []
        for number, cow in enumerate(self.cows):
            # Each report differs from the one before, and any even number of them adds up to the plain figure.
            wobble = 1 + 0.01 * (-1) ** (np.arange(len(time_us)) // max(60 // period_min, 1) + number)
            values = {name: AN_HOUR[name] * period_min / 60 * wobble for name in columns if name in AN_HOUR}
            values |= {"body_temp_c": 37.5 + wobble} if "body_temp_c" in columns else {}
            for cows, from_h, until_h, factors in changes:
                during = (
                    (time_us >= hours_ago(from_h)) & (time_us < hours_ago(until_h)) & (cow in cows.split())
                )
                for name, factor in factors.items():
                    values[name] = np.where(during, values[name] * factor, values[name])
            table = pl.DataFrame({"animal": cow, "time_us": time_us, "period_s": period_min * 60, **values})
            tables.append(table.filter(pl.col("time_us") >= hours_ago((since or {}).get(cow, 10_000))))
        self.farm.ingest(checked({kinds.ACTIVITY: pl.concat(tables)}), drain=False)

    def raised(self, hours=1):
        """By animal, or "" for the barn: what a replay of the last hours raises."""
        names = self.farm.data().herd.names[Subject.ANIMAL].texts
        found = replay(self.farm.history, hours_ago(hours), NOW_US)
        assert len({alert.animal_id for alert in found}) == len(found), [alert.reason for alert in found]
        return {names[alert.animal_id]: alert for alert in found}
