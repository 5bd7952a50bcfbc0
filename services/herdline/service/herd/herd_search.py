"""The herd as one table that can be searched and sorted."""

import threading

import numpy as np
import polars as pl

from herdline.domain.errors import InvalidError
from herdline.domain.farm import Subject
from herdline.domain.herd import NOBODY, Herd
from herdline.domain.time import DAY_US, HOUR_US
from herdline.feature_store.online import OnlineStore
from herdline.features.life_features import life_feature
from herdline.features.life_index import LifeIndex
from herdline.features.life_stage import STAGES, of_everyone
from herdline.features.views import ANIMAL_DAILY, ANIMAL_HOURLY, View
from herdline.history.farm_history import FarmHistory, Tx
from herdline.history.herd import herd_summary, lives
from herdline.history.models import predictions
from herdline.history.readings import reader
from herdline.service import paging
from herdline.service.core import Call, handles
from herdline.service.herd import herd_figures, roster
from herdline.v1 import overview_pb2 as pb
from herdline.wire.times import stamp

ROWS_MAX = 100_000
"""On a page. Each page sorts the whole herd, so a download takes large ones."""
_COPIED_AT_ONCE = 500


def _total(name: str) -> pl.Expr:
    """Some tags report only whole days."""
    return pl.coalesce(f"{name}_24h", name)


def _change_pct(name: str) -> pl.Expr:
    usual = pl.col(f"{name}_mean_7d")
    return pl.when(usual > 0).then(100 * (_total(name) / usual - 1))


FIGURES = {
    "rumination_min": _total("rumination_min"),
    "rumination_change_pct": _change_pct("rumination_min"),
    "feeding_min": _total("feeding_min"),
    "feeding_change_pct": _change_pct("feeding_min"),
    "active_min": _total("active_min"),
    **{name: pl.col(name) for name in ("body_temp_c", "water_l", "dmi_kg", "feed_kg")},
    "weight_kg": pl.col("weight_kg_last_120d"),
    "weight_change_kg": pl.col("weight_kg_delta_7d"),
}
_GROUP_OF = {
    "water_l": "water",
    "dmi_kg": "feed",
    "feed_kg": "feed",
    "weight_kg": "weights",
    "weight_change_kg": "weights",
}
"""The other figures are of the group activity."""
_OF_LIFE = ("parity", "days_in_milk", "days_to_due")
_SORTED_BY = {
    "animal": "rank",
    "barn": "barn",
    "last_seen": "last_seen_us",
    "stage": "stage",
    **{name: name for name in (*_OF_LIFE, *FIGURES)},
}


def update_summary(farm: FarmHistory, online: OnlineStore, stop: threading.Event | None = None) -> int:
    """Bring the animals' figures up to date, or go on until told to stop; return how many rows that took."""
    copied = 0
    for view in herd_summary.FEATURES:
        while not (stop and stop.is_set()):
            copied += (count := _copy_some(farm, online, view))
            if count < _COPIED_AT_ONCE:
                break
    return copied


def _copy_some(farm: FarmHistory, online: OnlineStore, view: View) -> int:
    with farm.read() as tx:
        if not len(due := herd_summary.outdated(tx, view, _COPIED_AT_ONCE)):
            return 0
        data, due = reader.farm_data(tx), due.sort("subject_id")
    ids, step_us = due["subject_id"].to_numpy(), due["step_us"].to_numpy()
    if view is ANIMAL_HOURLY:
        figures = herd_figures.hourly(farm, data, ids, step_us)
    else:
        figures = herd_figures.daily(farm, data, online, ids, step_us)
    with farm.write() as tx:
        herd_summary.save(tx, view, due.hstack(figures.fill_nan(None)))
    return len(due)


@handles("Overview.SearchHerd")
def search_herd(call: Call, request: pb.SearchHerdRequest) -> pb.SearchHerdResponse:
    farm, sort = call.farm(request.farm), request.sort or "animal"
    if sort not in _SORTED_BY:
        raise InvalidError(f"the herd cannot be sorted by {sort!r}: choose from {', '.join(_SORTED_BY)}")
    if request.stage and request.stage not in STAGES:
        raise InvalidError(f"{request.stage!r} is not a stage: choose from {', '.join(STAGES)}")
    weighed = _just_weighed(farm)
    with farm.read() as tx:
        index = lives.of_farm(tx)
        table, newest_us = _table(tx, index.herd, weighed)
        table = _with_life(table, index, tx.now_us)
        known = [name for name in (*_OF_LIFE, *FIGURES) if table[name].null_count() < len(table)]
        stages = table["stage"].unique().sort()
        table = _filtered(table, index.herd, request)
        table = _with_collars(tx, table) if sort == "last_seen" else table
        table = table.sort(_SORTED_BY[sort], "rank", descending=[request.descending, False], nulls_last=True)
        rows, next_page_token = paging.row_page(request, len(table), 50, ROWS_MAX)
        page = table[rows] if sort == "last_seen" else _with_collars(tx, table[rows])
    response = pb.SearchHerdResponse(
        next_page_token=next_page_token,
        total=len(table),
        figures=known,
        stages=stages,
        figure_times={n: stamp(newest_us[_GROUP_OF.get(n, "activity")]) for n in known if n in FIGURES},
    )
    for animal, eid, barn, stage, seen_us, *values in page.select(
        "animal", "eid", "barn", "stage", "last_seen_us", *known
    ).rows():
        response.rows.add(
            animal=animal,
            eid=eid,
            barn=barn,
            stage=stage,
            last_seen=seen_us and stamp(seen_us),
            figures={name: value for name, value in zip(known, values, strict=True) if value is not None},
        )
    return response


def _filtered(table: pl.DataFrame, herd: Herd, request: pb.SearchHerdRequest) -> pl.DataFrame:
    table = table.filter((pl.col("barn_id") == NOBODY) == request.left)
    if request.barn:
        table = table.filter(pl.col("barn_id") == paging.subject_id(herd, Subject.BARN, request.barn))
    if request.stage:
        table = table.filter(stage=request.stage)
    if request.search.strip():
        table = table.filter(pl.col("subject_id").is_in(roster.matching(herd, request.search)))
    return table


def _just_weighed(farm: FarmHistory) -> pl.DataFrame | None:
    """The weights that the worker has yet to copy. Of a very large batch, the rest wait for it."""
    with farm.read() as tx:
        if not len(ids := herd_summary.just_weighed(tx, _COPIED_AT_ONCE)):
            return None
        data = reader.farm_data(tx)
    return herd_figures.newest_weights(farm, data, ids)


def _table(tx: Tx, herd: Herd, weighed: pl.DataFrame | None) -> tuple[pl.DataFrame, dict[str, int]]:
    """Every animal's row, and the time of the herd's newest figures of each group."""
    table = roster.of(herd).drop("searched")
    barn_id = herd.barn_of(table["subject_id"].to_numpy(), tx.now_us)
    barns = pl.Series(herd.names[Subject.BARN].texts, dtype=pl.String).replace("", None)
    table = table.with_columns(barn_id=barn_id, barn=barns[barn_id.clip(0)])
    newest_us: dict[str, int] = {}
    # Days come first, so that hours are also held against the tags that report only days.
    for view in (ANIMAL_DAILY, ANIMAL_HOURLY):
        rows, shown = herd_summary.read(tx, view), []
        if view is ANIMAL_DAILY and weighed is not None:
            rows = rows.update(weighed, on="subject_id", include_nulls=True)
        for group, names in herd_summary.GROUPS[view].items():
            newest_us[group] = max(
                newest_us.get(group, 0), int(rows[f"{group}_us"].to_numpy().max(initial=0))
            )
            # A silent tag's last figures must not pass for today's. A weight stands until the next.
            age_us = newest_us[group] - pl.col(f"{group}_us")
            current = age_us <= (7 * DAY_US if group == "weights" else DAY_US) + HOUR_US * (
                view is ANIMAL_DAILY
            )
            shown += [n if n == "weight_kg_last_120d" else pl.when(current).then(n).alias(n) for n in names]
        table = table.join(rows.select("subject_id", *shown), on="subject_id", how="left")
    table = table.join(herd_summary.last_seen(tx), on="subject_id", how="left")
    return table.with_columns(**FIGURES), newest_us


def _with_collars(tx: Tx, table: pl.DataFrame) -> pl.DataFrame:
    """Have `last_seen_us` count the collars' present hour, which is in no time budget yet."""
    if not (tx.state.signal_sequence and len(table)):
        return table
    seconds = predictions.latest_behavior(tx, np.sort(table["subject_id"].to_numpy()))
    heard = pl.col("subject_id").replace_strict(
        seconds.animal_id, seconds.time_us, default=None, return_dtype=pl.Int64
    )
    return (
        table.with_columns(last_seen_us=pl.max_horizontal("last_seen_us", heard)) if len(seconds) else table
    )


def _with_life(table: pl.DataFrame, index: LifeIndex, now_us: int) -> pl.DataFrame:
    life, ids, today = of_everyone(index, now_us), table["subject_id"].to_numpy(), index.days.at(now_us)
    stages = [stage.value for stage in STAGES]
    return table.with_columns(
        *(
            pl.Series(name, life_feature(name, index, life, today)[ids], nan_to_null=True)
            for name in _OF_LIFE
        ),
        stage=pl.Series(stages, dtype=pl.Enum(stages))[life.stage[ids]],
    )
