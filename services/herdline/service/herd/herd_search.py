"""The herd as one table that can be searched and sorted."""

import threading
from weakref import WeakKeyDictionary

import numpy as np
import polars as pl

from herdline.domain.errors import InvalidError
from herdline.domain.farm import Subject
from herdline.domain.herd import NOBODY, Herd
from herdline.domain.time import DAY_US, Ints
from herdline.feature_store.online import OnlineStore
from herdline.features.cells import COVERAGE_MIN
from herdline.features.farm_data import FarmData
from herdline.features.life_features import life_feature
from herdline.features.life_index import LifeIndex
from herdline.features.life_stage import STAGES, of_everyone
from herdline.features.measures import Floats
from herdline.features.views import ANIMAL_DAILY, ANIMAL_HOURLY, View
from herdline.history.farm_history import FarmHistory, Tx
from herdline.history.herd import herd_summary, lives
from herdline.history.readings import reader
from herdline.service import paging
from herdline.service.core import Call, handles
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
_OF_LIFE = ("parity", "days_in_milk", "days_to_due")
_SORTED_BY = {
    "animal": "rank",
    "barn": "barn",
    "last_seen": "last_seen_us",
    "stage": "stage",
    **{name: name for name in (*_OF_LIFE, *FIGURES)},
}
_rosters: WeakKeyDictionary[Herd, pl.DataFrame] = WeakKeyDictionary()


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
    ids, features = due["subject_id"].to_numpy(), herd_summary.FEATURES[view]
    if view is ANIMAL_HOURLY:
        values = _last_24_hours(data, ids, due["step_us"].to_numpy())
    else:
        names = list(data.herd.names[Subject.ANIMAL].texts[ids])
        values = online.read(farm.farm, view, names, list(features)).values
    with farm.write() as tx:
        herd_summary.save(tx, view, due.hstack(pl.DataFrame(values, features, orient="row").fill_nan(None)))
    return len(due)


def _last_24_hours(data: FarmData, ids: Ints, step_us: Ints) -> Floats:
    """`[animal, figure]`. The online store's means take any number of hours, and a few are no day."""
    series, names = data.on_demand().view(ANIMAL_HOURLY), [*herd_summary.DAY_TOTALS, "body_temp_c"]
    step = series.steps.at(step_us)
    hours = series.windows(names, ids, step.clip(step.max() - 24), 24)
    known = (~np.isnan(hours)).sum(axis=1)
    totals = 24 * np.nansum(hours, axis=1) / np.where(known >= 24 * COVERAGE_MIN, known, np.nan)
    return np.column_stack([totals[:, :-1], hours[:, -1, -1]]).round(4)


@handles("Overview.SearchHerd")
def search_herd(call: Call, request: pb.SearchHerdRequest) -> pb.SearchHerdResponse:
    farm, sort = call.farm(request.farm), request.sort or "animal"
    if sort not in _SORTED_BY:
        raise InvalidError(f"the herd cannot be sorted by {sort!r}: choose from {', '.join(_SORTED_BY)}")
    if request.stage and request.stage not in STAGES:
        raise InvalidError(f"{request.stage!r} is not a stage: choose from {', '.join(STAGES)}")
    with farm.read() as tx:
        index = lives.of_farm(tx)
        herd, table = index.herd, _with_life(_table(tx, index.herd), index, tx.now_us)
    known = [name for name in (*_OF_LIFE, *FIGURES) if table[name].null_count() < len(table)]
    stages = table["stage"].unique().sort()
    table = table.filter((pl.col("barn_id") == NOBODY) == request.left)
    if request.barn:
        table = table.filter(pl.col("barn_id") == paging.subject_id(herd, Subject.BARN, request.barn))
    if request.stage:
        table = table.filter(stage=request.stage)
    if search := request.search.strip().lower():
        table = table.filter(pl.col("searched").str.contains(search, literal=True))
    table = table.sort(_SORTED_BY[sort], "rank", descending=[request.descending, False], nulls_last=True)
    rows, next_page_token = paging.row_page(request, len(table), 50, ROWS_MAX)
    page = table[rows]
    response = pb.SearchHerdResponse(
        next_page_token=next_page_token, total=len(table), figures=known, stages=stages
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


def _table(tx: Tx, herd: Herd) -> pl.DataFrame:
    roster = _roster(herd)
    barn_id = herd.barn_of(roster["subject_id"].to_numpy(), tx.now_us)
    barns = pl.Series(herd.names[Subject.BARN].texts, dtype=pl.String).replace("", None)
    table = roster.with_columns(barn_id=barn_id, barn=barns[barn_id.clip(0)])
    for view in (ANIMAL_HOURLY, ANIMAL_DAILY):
        # A silent tag's last figures must not pass for today's. A weighing stands until the next.
        current = pl.col("step_us") >= pl.col("step_us").max() - DAY_US
        passing = pl.exclude("subject_id", "step_us", "weight_kg_last_120d")
        rows = herd_summary.read(tx, view).with_columns(pl.when(current).then(passing).name.keep())
        table = table.join(rows.drop("step_us"), on="subject_id", how="left")
    return table.join(herd_summary.last_seen(tx), on="subject_id", how="left").with_columns(**FIGURES)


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


def _roster(herd: Herd) -> pl.DataFrame:
    """Each animal's name, the text that a search looks in, and its rank, by which 9 comes before 10."""
    if herd not in _rosters:
        names = herd.names[Subject.ANIMAL]
        ids = names.all()
        animal = pl.Series(names.texts[ids], dtype=pl.String)
        table = pl.DataFrame({"subject_id": ids, "animal": animal, "eid": herd.animals["eid"][ids]})
        parts = pl.col("animal").str.to_lowercase().str.extract_groups(r"(?s)^(\D*)(\d*)(.*)$").struct
        natural = parts["1"] + parts["2"].str.zfill(20) + parts["3"]
        searched = pl.concat_str("animal", "eid", separator="\n", ignore_nulls=True).str.to_lowercase()
        _rosters[herd] = table.with_columns(rank=natural.rank("ordinal"), searched=searched)
    return _rosters[herd]
