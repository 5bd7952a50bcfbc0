"""The period of minutes and counts that were sent without one.

They cover an hour, unless the same source reports the same columns more often: then each covers the time
between its reports. A source's first report cannot show that, so it is shortened when the second comes.
"""

import numpy as np
import polars as pl
from sqlalchemy import bindparam

from herdline.domain.kinds import Kind
from herdline.domain.kinds.activity import UNSTATED_PERIOD_S
from herdline.domain.records import Spans
from herdline.domain.time import SECOND_US, Ints, pair_key
from herdline.features.measures import Columns
from herdline.history import journal, readings, schema
from herdline.history.farm_history import Tx

_USUAL_S = 60 * np.array([1, 2, 3, 4, 5, 6, 10, 12, 15, 20, 30, 60])
_BETWEEN_USUAL_US = np.sqrt(_USUAL_S[:-1] * _USUAL_S[1:]) * SECOND_US
_NEAR_US = int(_BETWEEN_USUAL_US[-1])
"""Reports further apart than this are hourly ones, a little early or late."""
_RESENT_US = 45 * SECOND_US
"""Reports closer than this are one report, stamped twice."""
_KEY = ("source_id", "time_us", "period_s")


def settle(tx: Tx, kind: Kind, table: pl.DataFrame) -> pl.DataFrame:
    """Rows with a `source_id`, each given its period. Stored rows that they shorten are moved into the table."""
    if not kind.counted or table["period_s"].to_numpy().all():
        return table
    sent = {name: table[name].to_numpy() for name in (*_KEY, *kind.counted)}
    unstated = (sent["period_s"] == 0) & (_which_columns(kind, sent) > 0)
    if not unstated.any():
        return table
    new = {name: values[unstated] for name, values in sent.items()}
    stored = _stored_near(tx, kind, new)
    count = len(stored["time_us"])
    shown_s = _shown_s(kind, {name: np.append(stored[name], new[name]) for name in new}, count)
    own_s, stored_s = shown_s[count:], np.minimum(stored["period_s"], shown_s[:count]).astype(np.int64)
    # Undoing an import finds its rows by their keys, and would delete a row that it had moved as one of its own.
    if tx.import_number or (
        count
        and journal.meets_an_import(tx, schema.readings[kind].name, *np.sort(stored["time_us"])[[0, -1]])
    ):
        stored_s = stored["period_s"].astype(np.int64)
    # A report that comes again has the period that it is stored under.
    known = dict(
        zip(pair_key(stored["source_id"], stored["time_us"]).tolist(), stored_s.tolist(), strict=True)
    )
    keys, periods = pair_key(new["source_id"], new["time_us"]).tolist(), sent["period_s"].copy()
    found_s = [known.get(key, shown) for key, shown in zip(keys, own_s.tolist(), strict=True)]
    periods[unstated] = np.maximum(found_s, _shortest_s(kind, new))
    table = table.with_columns(period_s=periods)
    if not (shortened := stored_s < stored["period_s"]).any():
        return table
    moved = pl.DataFrame({name: stored[name].astype(np.int64) for name in _KEY} | {"shown_s": stored_s})
    return pl.concat([_take_out(tx, kind, moved.filter(shortened)).select(table.columns), table])


def _which_columns(kind: Kind, reports: Columns) -> Ints:
    """A number for each set of counted columns that have a value. One tag may send each at its own times."""
    return np.sum([~np.isnan(reports[name]) << bit for bit, name in enumerate(kind.counted)], axis=0)


def _shortest_s(kind: Kind, reports: Columns) -> Ints:
    """The shortest usual period in which each report's minutes fit."""
    minutes = [reports[name] for name in kind.counted if name.endswith("_min")]
    most = np.fmax.reduce([np.zeros(len(reports["time_us"])), *minutes])
    return _USUAL_S[np.searchsorted(_USUAL_S[:-1], most * 60 - 0.5)]


def _stored_near(tx: Tx, kind: Kind, new: Columns) -> Columns:
    """The stored reports of up to an hour that lie near the new ones, from their sources."""
    time_us = new["time_us"].astype(np.int64)
    parts = [
        readings.numbers(
            tx, kind, kind.counted, np.unique(near.source), int(near.start_us[0]), int(near.end_us.max())
        )
        for near in Spans(new["source_id"], time_us - _NEAR_US, time_us + _NEAR_US).clusters()
    ]
    found = {name: np.concatenate([part[name] for part in parts]) for name in parts[0]}
    kept = (found["period_s"] <= UNSTATED_PERIOD_S) & (_which_columns(kind, found) > 0)
    return {name: values[kept] for name, values in found.items()}


def _shown_s(kind: Kind, reports: Columns, stored: int) -> Ints:
    """The period that each report's nearest neighbor shows. The first `stored` look only at new ones."""
    track = reports["source_id"].astype(np.int64) << len(kind.counted) | _which_columns(kind, reports)
    order = np.lexsort((reports["time_us"], track))
    gaps_us = np.where(np.diff(track[order]) == 0, np.diff(reports["time_us"][order]), np.inf)
    # Copies of one report count as one.
    report = np.append(0, np.cumsum(gaps_us >= _RESENT_US))
    is_new = np.bincount(report, order >= stored) > 0
    gaps_us = np.where(is_new[:-1] | is_new[1:], gaps_us[gaps_us >= _RESENT_US], np.inf)
    nearest_us = np.empty(len(order))
    nearest_us[order] = np.minimum(np.append(np.inf, gaps_us), np.append(gaps_us, np.inf))[report]
    return np.maximum(_USUAL_S[np.searchsorted(_BETWEEN_USUAL_US, nearest_us)], _shortest_s(kind, reports))


def _take_out(tx: Tx, kind: Kind, moved: pl.DataFrame) -> pl.DataFrame:
    """Delete the rows with these keys, and return them with `shown_s` as their period."""
    stored = schema.readings[kind]
    rows = readings.near(tx, kind, moved).join(moved, _KEY)
    statement = tx.delete(stored).where(*(stored.c[name] == bindparam(f"own_{name}") for name in _KEY))
    tx.connection.execute(statement, moved.select(pl.col(_KEY).name.prefix("own_")).to_dicts())
    return rows.with_columns(period_s="shown_s")
