"""A collar's raw samples. They are stored as tracks, not as rows."""

from herdline.domain.farm import Subject
from herdline.domain.kind import Kind, Number, Sensors
from herdline.domain.time import HOUR_US

KIND = Kind(
    "acceleration",
    (Subject.ANIMAL,),
    tuple(
        Number(f"{axis}_g", -32, 32, also=(f"acc_{axis}", f"accel_{axis}", f"accelerometer_{axis}"))
        for axis in "xyz"
    ),
    texts=("behavior",),
    required=("x_g", "y_g", "z_g"),
    sensors=Sensors("Collars", HOUR_US),
)
