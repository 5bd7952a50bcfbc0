"""The newest event of each name that an animal or its barn had before some time."""

from collections.abc import Collection, Iterator
from typing import Any

import numpy as np
from numpy.typing import NDArray

from herdline.domain.farm import Subject
from herdline.domain.herd import NOBODY
from herdline.domain.time import Ints, pair_key
from herdline.features.farm_data import FarmData


def recent_events(
    data: FarmData, names: Collection[str], animals: Ints, barns: Ints, until_us: Ints, reach_us: int
) -> Iterator[tuple[str, NDArray[np.bool_], Ints, NDArray[Any]]]:
    """An event's name, the rows that had one within `reach_us`, and for those rows its age and its state.

    A name can come twice: the barn's events first, then the animal's own where they are newer.
    """
    age_us = {name: np.full(len(animals), reach_us + 1) for name in names}
    for subject, ids in ((Subject.BARN, barns), (Subject.ANIMAL, animals)):
        for name, rows in data.events(subject, int(until_us.min()) - reach_us, int(until_us.max())).items():
            if name not in names:
                continue
            owner, time_us = rows["subject_id"].to_numpy(), rows["time_us"].to_numpy()
            keys = pair_key(owner, time_us)
            order = np.argsort(keys, kind="stable")
            before = np.searchsorted(keys[order], pair_key(ids, until_us))
            row = order[before - 1]
            since_us = until_us - time_us[row]
            newer = (np.where(before, owner[row], NOBODY) == ids) & (since_us < age_us[name])
            age_us[name][newer] = since_us[newer]
            yield name, newer, since_us[newer], rows["state"].to_numpy()[row[newer]]
