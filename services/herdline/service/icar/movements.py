"""Arrivals and leavings as stays.

They come in separate collections and in any order, and each can be corrected. So when one of an animal's changes,
all that her earlier movements did to her stays is taken back, and her present ones are laid on in order of time.
"""

from collections import defaultdict
from collections.abc import Collection, Sequence

import polars as pl

from herdline.domain.farm import Subject
from herdline.domain.kinds import ANIMALS
from herdline.history.farm_history import Tx
from herdline.history.herd import herds
from herdline.history.herd.animal_records import STAY_VALUES, Stay
from herdline.history.herd.herd_tables import drop, put
from herdline.history.icar import records
from herdline.history.icar.records import Record
from herdline.history.schema import stays
from herdline.wire.icar.herd import MOVEMENTS
from herdline.wire.icar.resource import Row


def save(tx: Tx, new: Sequence[Record], animal_ids: Collection[int]) -> None:
    """Store records of movements or of animals, and bring the stays of these animals into line with them."""
    before = _movements(tx, animal_ids)
    records.save(tx, new)
    after, herd = _movements(tx, animal_ids), herds.load(tx)
    names = herds.animal_names(herd)
    if not (changed := [n for n in animal_ids if before[n] != after[n] and names.exists[n]]):
        return
    old_rows = herd.stay_rows.filter(pl.col("animal_id").is_in(changed))
    by_start: dict[int, dict[int, Stay]] = {number: {} for number in changed}
    for stay in old_rows.iter_rows(named=True):
        by_start[stay["animal_id"]][stay["start_us"]] = stay
    reasons = []
    for number, hers in by_start.items():
        _lay_on(hers, number, [*after[number], *_take_back(hers, before[number])])
        # A reason that a person gave is neither cleared nor replaced.
        stored, given = (
            herd.animals["left_reason"][number],
            {m["time_us"]: m.get("reason") for m in after[number]},
        )
        if stored in (None, *(move.get("reason") for move in before[number])):
            reasons.append((number, names.texts[number], given.get(_left_us(hers))))
    rows = pl.DataFrame([stay for hers in by_start.values() for stay in hers.values()], old_rows.schema)
    drop(tx, stays, old_rows.join(rows, ["animal_id", "start_us"], "anti"))
    put(tx, stays, rows)
    columns = {"id": pl.Int64, "name": pl.String, "left_reason": pl.String}
    herds.put_subjects(tx, Subject.ANIMAL, pl.DataFrame(reasons, columns, orient="row"))


def _movements(tx: Tx, animal_ids: Collection[int]) -> dict[int, list[Row]]:
    """Each has `time_us`, and a leaving has a `reason`. One that only her status shows is marked `undated`."""
    found = defaultdict[int, list[Row]](list)
    for record in records.of_animals(tx, ANIMALS.name, animal_ids):
        found[record.animal_id] += [entry["gone"] for entry in record.entries if "gone" in entry]
    for record in records.of_animals(tx, MOVEMENTS, animal_ids):
        found[record.animal_id] += record.entries
    return found


def _take_back(hers: dict[int, Stay], movements: Sequence[Row]) -> list[Row]:
    """Return the leavings that others had put on the stays which go."""
    leavings, orphans = {move["time_us"] for move in movements if "reason" in move}, []
    for stay in hers.values():
        if stay["left_us"] in leavings:
            stay["left_us"] = None
    for start_us in {0, *(move["time_us"] for move in movements if "reason" not in move)} & hers.keys():
        if not (hers[start_us]["barn_id"] or hers[start_us]["production_system"]):
            left_us = hers.pop(start_us)["left_us"]
            orphans += [{"time_us": left_us, "reason": None}] if left_us else []
    return orphans


def _lay_on(hers: dict[int, Stay], animal_id: int, movements: Sequence[Row]) -> None:
    def stay_from(start_us: int) -> Stay:
        return hers.setdefault(
            start_us, {"animal_id": animal_id, "start_us": start_us, **dict.fromkeys(STAY_VALUES)}
        )

    for move in sorted(movements, key=lambda move: ("reason" in move, "undated" in move, move["time_us"])):
        time_us = move["time_us"]
        if "reason" not in move:
            stay_from(time_us)
        elif "undated" not in move or not (_left_us(hers) or max(hers, default=0) >= time_us):
            # A leaving at the very time of an arrival ends the stay before, unless there is none.
            stay = stay_from(
                max((us for us in hers if us < time_us), default=time_us if time_us in hers else 0)
            )
            stay["left_us"] = stay["left_us"] or time_us


def _left_us(hers: dict[int, Stay]) -> int:
    """As `domain.stays.departures`, with 0 for an animal that has not left."""
    last_us = max(hers, default=0)
    ended = (
        s["left_us"] for us, s in hers.items() if s["left_us"] and (us == last_us or s["left_us"] > last_us)
    )
    return min(ended, default=0)
