"""The air in a barn at one moment."""

from herdline.domain.farm import Subject
from herdline.domain.kind import BATTERY_PCT, Kind, Number, Reduce, Sensors
from herdline.domain.time import HOUR_US

KIND = Kind(
    "climate",
    (Subject.BARN,),
    (
        Number(
            "temp_c", -60, 70, Reduce.MEAN, "Temperature", "°C", 1, also=("temperature", "air_temperature")
        ),
        Number("rh_pct", 0, 100, Reduce.MEAN, "Humidity", "%", also=("humidity", "relative_humidity")),
        Number("co2_ppm", 0, 100_000, Reduce.MEAN, "CO₂", "ppm"),
        Number("nh3_ppm", 0, 1000, Reduce.MEAN, "Ammonia", "ppm", 1, also=("ammonia",)),
        Number("pm25_ugm3", 0, 100_000, Reduce.MEAN, "Fine dust", "µg/m³"),
        Number("pm10_ugm3", 0, 100_000, Reduce.MEAN, "Coarse dust", "µg/m³"),
        Number("light_lux", 0, 200_000, Reduce.MEAN, "Light", "lux"),
        Number("air_speed_ms", 0, 60, Reduce.MEAN, "Air speed", "m/s", 1),
        Number(
            "outdoor_temp_c",
            -90,
            60,
            Reduce.MEAN,
            "Outdoor temperature",
            "°C",
            1,
            also=("outdoor_temperature", "outside_temperature", "outside_temp"),
        ),
        Number(
            "outdoor_rh_pct",
            0,
            100,
            Reduce.MEAN,
            "Outdoor humidity",
            "%",
            also=("outdoor_humidity", "outside_humidity"),
        ),
        BATTERY_PCT,
    ),
    sensors=Sensors("Barn sensors", 2 * HOUR_US),
)
