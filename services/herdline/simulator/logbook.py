"""The events that a simulated farm's staff write down about its cows."""

import numpy as np
import polars as pl

from herdline.domain.time import DAY_US, HOUR_US
from herdline.simulator.episodes import episodes
from herdline.simulator.lives import lives
from herdline.simulator.plan import Plan, Trouble

_SCHEMA = {"cow": pl.Int64, "time_us": pl.Int64, "event": pl.String, "state": pl.String}
_WITHHELD = {"milk_withheld_days": pl.Float64, "meat_withheld_days": pl.Float64}
# The share of an episode that passes before someone notices, the diagnosis, the treatment and its days,
# and the days for which milk and meat are withheld.
_CARE = {
    Trouble.ILLNESS: (0.6, "fever", "antibiotic", 3, (4, 14)),
    Trouble.MASTITIS: (0.3, "mastitis", "udder tube", 3, (3, 7)),
    Trouble.LAMENESS: (0.4, "lameness", "hoof trim", 1, (None, None)),
}


def events(plan: Plan, start_us: int, end_us: int) -> pl.DataFrame:
    """Those from `start_us` and before `end_us`. One heat in five goes unseen, and so is not among them."""
    return pl.concat([life_events(plan, start_us, end_us), _care(plan, start_us, end_us)], how="diagonal")


def life_events(plan: Plan, start_us: int, end_us: int) -> pl.DataFrame:
    life, parts = lives(plan), []
    for (event, state), offset_us in life.logged_us.items():
        cow, _, time_us = life.occasions(offset_us, start_us, end_us)
        parts.append(pl.DataFrame({"cow": cow, "time_us": time_us, "event": event, "state": state}, _SCHEMA))
    return _named(plan, pl.concat(parts))


def _named(plan: Plan, table: pl.DataFrame) -> pl.DataFrame:
    return table.with_columns(animal=pl.Series(plan.animal_names)[np.asarray(table["cow"])]).drop("cow")


def _care(plan: Plan, start_us: int, end_us: int) -> pl.DataFrame:
    rows: list[tuple[object, ...]] = []
    for episode in episodes(plan, start_us - 3 * DAY_US, end_us, *_CARE):
        share, diagnosis, treatment, days, withheld = _CARE[episode.trouble]
        seen_us = episode.start_us + int(share * (episode.end_us - episode.start_us) / HOUR_US) * HOUR_US
        rows.append((episode.subject, seen_us, "diagnosis", diagnosis, None, None))
        rows += [
            (episode.subject, seen_us + day * DAY_US, "treatment", treatment, *withheld)
            for day in range(days)
        ]
    table = pl.DataFrame(rows, _SCHEMA | _WITHHELD, orient="row")
    return _named(plan, table.filter(pl.col("time_us").is_between(start_us, end_us, "left")))
