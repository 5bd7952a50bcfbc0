"""The animals' names, ready to be searched and sorted."""

from weakref import WeakKeyDictionary

import polars as pl

from herdline.domain import search
from herdline.domain.farm import Subject
from herdline.domain.herd import Herd
from herdline.domain.time import Ints
from herdline.history.herd import herds

_rosters: WeakKeyDictionary[Herd, pl.DataFrame] = WeakKeyDictionary()


def of(herd: Herd) -> pl.DataFrame:
    """subject_id, animal, eid, all her ids as `searched`, and her `rank`, by which 9 comes before 10."""
    if herd not in _rosters:
        names = herd.names[Subject.ANIMAL]
        ids = names.all()
        animal = pl.Series(names.texts[ids], dtype=pl.String)
        table = pl.DataFrame({"subject_id": ids, "animal": animal, "eid": herd.animals["eid"][ids]})
        others = herds.animal_names(herd).other_ids
        other = pl.DataFrame(list(others.items()), {"other": pl.String, "subject_id": pl.Int64}, orient="row")
        other = other.group_by("subject_id").agg(pl.col("other").str.join("\n"))
        parts = pl.col("animal").str.to_lowercase().str.extract_groups(r"(?s)^(\D*)(\d*)(.*)$").struct
        natural = parts["1"] + parts["2"].str.zfill(20) + parts["3"]
        searched = search.folded(pl.concat_str("animal", "eid", "other", separator="\n", ignore_nulls=True))
        table = table.join(other, on="subject_id", how="left", maintain_order="left")
        _rosters[herd] = table.with_columns(rank=natural.rank("ordinal"), searched=searched).drop("other")
    return _rosters[herd]


def matching(herd: Herd, typed: str) -> Ints:
    """The animals that have this as part of a name, an ear tag or another id."""
    return of(herd).filter(search.holds(pl.col("searched"), typed))["subject_id"].to_numpy()
