"""Something that happened to an animal or a barn. `domain.events` says which ones have a meaning."""

from herdline.domain.events import UNCLEAR_CHECK, UNCLEAR_CHECK_REASON
from herdline.domain.farm import Subject
from herdline.domain.kind import Check, Kind, Number

KIND = Kind(
    "events",
    (Subject.ANIMAL, Subject.BARN),
    (
        Number(
            "milk_withheld_days",
            0,
            1000,
            also=("milk_withhold", "milk_withholding", "milk_withdrawal"),
            marks=False,
        ),
        Number(
            "meat_withheld_days",
            0,
            1000,
            also=("meat_withhold", "meat_withholding", "meat_withdrawal"),
            marks=False,
        ),
    ),
    texts=("event", "state", "note", "dose"),
    also={
        "note": ("notes", "remark", "remarks", "comment", "comments"),
        "state": ("drug", "medicine"),
        "dose": ("dosage",),
        "event": ("event_type",),
    },
    required=("event",),
    checks=lambda now_us: [Check(UNCLEAR_CHECK, UNCLEAR_CHECK_REASON)],
)
