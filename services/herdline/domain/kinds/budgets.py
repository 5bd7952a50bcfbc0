"""Hourly time budgets that Herdline adds up from a collar's behavior. Only a farm's export brings them in."""

from dataclasses import replace

from herdline.domain.farm import Subject
from herdline.domain.kind import Kind, Number, Reduce
from herdline.domain.kinds.activity import TIME_BUDGETS

KIND = Kind(
    "budgets",
    (Subject.ANIMAL,),
    (
        *(replace(number, marks=False) for number in TIME_BUDGETS),
        Number("vm_g", 0, 56, Reduce.MEAN, "Acceleration", "g", 2, marks=False),
        Number("delta_vm_g", 0, 56, Reduce.MEAN, "Movement", "g", 2, marks=False),
        Number("collar_coverage", 0, 1, Reduce.COVERAGE, renamed="activity_coverage", hourly=False),
    ),
    has_period=True,
)
