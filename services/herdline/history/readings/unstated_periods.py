"""The period of minutes and counts that were sent without one.

They cover an hour, unless the same source reports the same columns more often, or keeps to a longer spacing: then
each covers the time between its reports. A source's first reports cannot show that, so later ones correct them.
"""

import numpy as np
import polars as pl
from sqlalchemy import bindparam

from herdline.domain.kinds import Kind
from herdline.domain.kinds.activity import UNSTATED_PERIOD_S
from herdline.domain.records import Spans
from herdline.domain.slow_tags import EVIDENCE_US, RESENT_US, SLOW_US, slow_periods
from herdline.domain.time import SECOND_US, Ints, pair_key
from herdline.features.measures import Columns
from herdline.history import schema
from herdline.history.corrections import journal, journal_rows
from herdline.history.farm_history import Tx
from herdline.history.readings import reading_rows

_USUAL_S = 60 * np.array([1, 2, 3, 4, 5, 6, 10, 12, 15, 20, 30, 60])
_BETWEEN_USUAL_US = np.sqrt(_USUAL_S[:-1] * _USUAL_S[1:]) * SECOND_US
_KEY = ("source_id", "time_us", "period_s")


def settle(tx: Tx, kind: Kind, table: pl.DataFrame) -> pl.DataFrame:
    """Rows with a `source_id`, each given its period. Stored rows that they correct are moved into the table."""
    if not kind.counted or table["period_s"].to_numpy().all():
        return table
    sent = {name: table[name].to_numpy() for name in (*_KEY, *kind.counted)}
    unstated = (sent["period_s"] == 0) & (_which_columns(kind, sent) > 0)
    if not unstated.any():
        return table
    new = _chosen(sent, unstated)
    stored = _stored_near(tx, kind, new, SLOW_US)
    stored = _chosen(stored, stored["period_s"] <= UNSTATED_PERIOD_S)
    count, both = len(stored["time_us"]), _joined(stored, new)
    nearest_us = _nearest_us(kind, both, count)
    shown_s = np.maximum(_USUAL_S[np.searchsorted(_BETWEEN_USUAL_US, nearest_us)], _shortest_s(kind, both))
    own_s, stored = shown_s[count:], {**stored, "shown_s": np.minimum(stored["period_s"], shown_s[:count])}
    if (alone := nearest_us[count:] >= SLOW_US).any():
        own_s[alone], slow = _of_slow_tags(tx, kind, new, alone)
        stored = _joined(_chosen(stored, ~np.isin(_keys(stored), _keys(slow))), slow)
    if (moves := stored["shown_s"] != stored["period_s"]).any():
        moves &= ~_is_imported(tx, kind, stored)
    # A report that comes again has the period that it is stored under.
    stored_s = np.where(moves, stored["shown_s"], stored["period_s"])
    known, periods = (
        dict(zip(_keys(stored).tolist(), stored_s.tolist(), strict=True)),
        sent["period_s"].copy(),
    )
    found_s = [known.get(key, shown) for key, shown in zip(_keys(new).tolist(), own_s.tolist(), strict=True)]
    periods[unstated] = np.maximum(found_s, _shortest_s(kind, new))
    table = table.with_columns(period_s=periods)
    if not moves.any():
        return table
    moved = pl.DataFrame({name: stored[name][moves].astype(np.int64) for name in (*_KEY, "shown_s")})
    return pl.concat([_take_out(tx, kind, moved).select(table.columns), table])


def _of_slow_tags(tx: Tx, kind: Kind, new: Columns, alone: np.ndarray) -> tuple[Ints, Columns]:
    """The periods of the new reports that are `alone`, and with `shown_s` the stored ones that keep a long one."""
    stored = _stored_near(tx, kind, _chosen(new, alone), EVIDENCE_US)
    # A report with more minutes than an hour has stated its period, and shows nothing of those that did not.
    stored = _chosen(stored, _most_minutes(kind, stored) <= UNSTATED_PERIOD_S / 60)
    reports = pl.DataFrame(_joined(stored, new)).cast(dict.fromkeys(_KEY, pl.Int64))
    found = reports.join(slow_periods(kind, reports), ["source_id", "time_us"], "left", maintain_order="left")
    shown_s, count = found["shown_s"].fill_null(UNSTATED_PERIOD_S).to_numpy(), len(stored["time_us"])
    stored = {**stored, "shown_s": shown_s[:count]}
    fits = (stored["period_s"] == UNSTATED_PERIOD_S) | (stored["period_s"] == stored["shown_s"])
    return shown_s[count:][alone], _chosen(stored, fits & (stored["shown_s"] > UNSTATED_PERIOD_S))


def _is_imported(tx: Tx, kind: Kind, stored: Columns) -> np.ndarray:
    """Undoing an import finds its rows by their keys, so it must move no row, and none of its own may move."""
    keys, first_us, last_us = _keys(stored), int(stored["time_us"].min()), int(stored["time_us"].max())
    found = np.full(len(keys), bool(tx.import_number))
    for entry, data in journal.overlapping(tx, schema.readings[kind].name, first_us, last_us):
        if entry.import_number:
            rows = journal_rows.decode(data, ["source_id", "time_us"])
            found |= np.isin(keys, pair_key(rows["source_id"].to_numpy(), rows["time_us"].to_numpy()))
    return found


def _keys(reports: Columns) -> Ints:
    return pair_key(reports["source_id"], reports["time_us"])


def _chosen(reports: Columns, which: np.ndarray) -> Columns:
    return {name: values[which] for name, values in reports.items()}


def _joined(*parts: Columns) -> Columns:
    return {name: np.concatenate([part[name] for part in parts]) for name in parts[0]}


def _which_columns(kind: Kind, reports: Columns) -> Ints:
    """A number for each set of counted columns that have a value. One tag may send each at its own times."""
    return np.sum([~np.isnan(reports[name]) << bit for bit, name in enumerate(kind.counted)], axis=0)


def _shortest_s(kind: Kind, reports: Columns) -> Ints:
    """The shortest usual period in which each report's minutes fit."""
    return _USUAL_S[np.searchsorted(_USUAL_S[:-1], _most_minutes(kind, reports) * 60 - 0.5)]


def _most_minutes(kind: Kind, reports: Columns) -> np.ndarray:
    minutes = [reports[name] for name in kind.counted if name.endswith("_min")]
    return np.fmax.reduce([np.zeros(len(reports["time_us"])), *minutes])


def _stored_near(tx: Tx, kind: Kind, new: Columns, reach_us: int) -> Columns:
    """The stored reports that lie near the new ones, from their sources."""
    time_us = new["time_us"].astype(np.int64)
    parts = [
        reading_rows.numbers(
            tx, kind, kind.counted, np.unique(near.source), int(near.start_us[0]), int(near.end_us.max())
        )
        for near in Spans(new["source_id"], time_us - reach_us, time_us + reach_us).clusters()
    ]
    found = _joined(*parts)
    return _chosen(found, _which_columns(kind, found) > 0)


def _nearest_us(kind: Kind, reports: Columns, stored: int) -> np.ndarray:
    """How far each report's nearest neighbor is. The first `stored` reports are compared only with new ones."""
    track = reports["source_id"].astype(np.int64) << len(kind.counted) | _which_columns(kind, reports)
    order = np.lexsort((reports["time_us"], track))
    gaps_us = np.where(np.diff(track[order]) == 0, np.diff(reports["time_us"][order]), np.inf)
    # Copies of one report count as one.
    report = np.append(0, np.cumsum(gaps_us >= RESENT_US))
    is_new = np.bincount(report, order >= stored) > 0
    gaps_us = np.where(is_new[:-1] | is_new[1:], gaps_us[gaps_us >= RESENT_US], np.inf)
    nearest_us = np.empty(len(order))
    nearest_us[order] = np.minimum(np.append(np.inf, gaps_us), np.append(gaps_us, np.inf))[report]
    return nearest_us


def _take_out(tx: Tx, kind: Kind, moved: pl.DataFrame) -> pl.DataFrame:
    """Delete the rows with these keys, and return them with `shown_s` as their period."""
    stored = schema.readings[kind]
    rows = reading_rows.near(tx, kind, moved).join(moved, _KEY)
    statement = tx.delete(stored).where(*(stored.c[name] == bindparam(f"own_{name}") for name in _KEY))
    tx.connection.execute(statement, moved.select(pl.col(_KEY).name.prefix("own_")).to_dicts())
    return rows.with_columns(period_s="shown_s")
