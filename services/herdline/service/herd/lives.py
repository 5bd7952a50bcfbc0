"""Animals' stages, and the lists beside the worklist: in heat, due, fresh and under treatment."""

import numpy as np

from herdline.domain.alerts import AlertKind, State
from herdline.domain.events import Event
from herdline.domain.farm import Subject
from herdline.domain.herd import NOBODY
from herdline.domain.time import DAY_US, Ints
from herdline.features.life_features import life_feature
from herdline.features.life_index import LifeIndex
from herdline.features.life_stage import STAGES, Life, Stage, day_of, derive, of_everyone
from herdline.history.alerts import alert_rows
from herdline.history.farm_history import Tx
from herdline.history.herd import herds, lives
from herdline.service import paging
from herdline.service.core import Call, handles
from herdline.v1 import life_pb2 as pb
from herdline.wire.alerts import alert_message
from herdline.wire.times import field_us, stamp, stamp_us

LIST_MAX = 100_000
_COUNTS = ("parity", "days_in_milk", "days_to_due")
_TIMES = {
    "calved": "calved_us",
    "last_heat": "heat_us",
    **{name: f"{name}_us" for name in ("inseminated", "treated", "changed")},
    **{name: f"{name}_us" for name in ("milk_withheld_until", "meat_withheld_until")},
}


@handles("Lives.ListLives")
def list_lives(call: Call, request: pb.ListLivesRequest) -> pb.ListLivesResponse:
    with call.farm(request.farm).read() as tx:
        ids, next_page_token = paging.subject_page(request, herds.load(tx).names[Subject.ANIMAL])
        index, time_us = lives.of_animals(tx, ids), field_us(request, "time", tx.now_us)
    return pb.ListLivesResponse(lives=_messages(index, ids, time_us), next_page_token=next_page_token)


@handles("Lives.GetLists")
def get_lists(call: Call, request: pb.GetListsRequest) -> pb.Lists:
    with call.farm(request.farm).read() as tx:
        index, now_us = lives.of_farm(tx), tx.now_us
        life = of_everyone(index, now_us)
        heats = _heats(tx, index, life)
    here = index.herd.names[Subject.ANIMAL].all()
    barn = index.herd.barn_of(here, now_us)
    here = here[
        barn == paging.subject_id(index.herd, Subject.BARN, request.barn) if request.barn else barn != NOBODY
    ]

    def animals(belongs: np.ndarray, order: Ints) -> pb.AnimalList:
        ids = here[belongs[here]]
        shown = ids[np.argsort(order[ids], kind="stable")][: paging.page_size(request, 1000, LIST_MAX)]
        return pb.AnimalList(animals=_messages(index, shown, now_us), total=len(ids))

    onset_us = np.zeros_like(life.heat_us)
    onset_us[list(heats)] = [stamp_us(heat.onset) for heat in heats.values()]
    days_fresh = index.days.at(now_us) - day_of(index, life.calved_us)
    fresh = ~life.male & (days_fresh <= index.by_species("fresh_days", np.arange(len(days_fresh))))
    milk_us, meat_us = life.milk_withheld_until_us, life.meat_withheld_until_us
    lists = pb.Lists(
        in_heat=animals(onset_us > 0, onset_us),
        due=animals(life.is_at(Stage.DUE), life.due_us),
        fresh=animals(fresh, -life.calved_us),
        under_treatment=animals(
            life.under_treatment | (meat_us > 0), np.where(milk_us, milk_us - now_us, now_us)
        ),
    )
    for one in lists.in_heat.animals:
        one.heat.CopyFrom(heats[index.herd.names[Subject.ANIMAL].ids[one.animal]])
    return lists


def _heats(tx: Tx, index: LifeIndex, life: Life) -> dict[int, pb.Heat]:
    """By animal: the present heats that still wait for an insemination."""
    logged_us = index.of[Event.ESTRUS].last(np.arange(len(life.stage)), tx.now_us)
    recent = np.flatnonzero((logged_us > tx.now_us - DAY_US) & ~life.male).tolist()
    heats = {animal: pb.Heat(onset=stamp(logged_us[animal])) for animal in recent}
    c = alert_rows.table.c
    for alert in alert_rows.find(tx, c.cleared_us.is_(None), c.kind == AlertKind.ESTRUS.value):
        if 0 < alert.animal_id < len(logged_us) and alert.handled not in (State.CLOSED, State.FALSE):
            told = alert_message(alert, index.herd, tx.now_us)
            window = {name: getattr(told, name) for name in ("inseminate_from", "inseminate_until")}
            heats[alert.animal_id] = pb.Heat(
                onset=told.onset if told.HasField("onset") else told.opened,
                alert_id=alert.id,
                **(window if told.HasField("inseminate_from") else {}),
            )
    # An insemination that is logged with only its date stands at midnight, which may be before the onset.
    return {a: heat for a, heat in heats.items() if life.inseminated_us[a] <= stamp_us(heat.onset) - DAY_US}


def _messages(index: LifeIndex, ids: Ints, time_us: int) -> list[pb.AnimalLife]:
    life, herd, today = derive(index, ids, time_us), index.herd, index.days.at(time_us)
    due_dates = day_of(index, life.due_us).astype("datetime64[D]").astype(str)
    columns = {
        "animal": herd.names[Subject.ANIMAL].texts[ids].tolist(),
        "barn": herd.names[Subject.BARN].texts[herd.barn_of(ids, time_us).clip(0)].tolist(),
        "stage": [STAGES[stage].value for stage in life.stage.tolist()],
        "due_date": np.where(life.due_us > 0, due_dates, "").tolist(),
        **{name: getattr(life, name).tolist() for name in ("pregnant", "dry", "under_treatment")},
    }
    for name in _COUNTS:
        columns[name] = [None if np.isnan(n) else int(n) for n in life_feature(name, index, life, today)]
    for name, array in _TIMES.items():
        columns[name] = [stamp(us) if us else None for us in getattr(life, array).tolist()]
    return [
        pb.AnimalLife(**dict(zip(columns, row, strict=True))) for row in zip(*columns.values(), strict=True)
    ]
