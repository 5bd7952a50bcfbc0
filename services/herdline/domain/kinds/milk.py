"""Milk given at one milking or over a period."""

from functools import partial

from herdline.domain.farm import Subject
from herdline.domain.kind import STATION_BATTERY_PCT, Kind, Number, Reduce, Sensors
from herdline.domain.time import DAY_US

_KG_PER_LITER = 1.03
_concentration = partial(Number, reduce=Reduce.MEAN, weight="milk_kg", hourly=False)

KIND = Kind(
    "milk",
    (Subject.ANIMAL,),
    (
        Number(
            "milk_kg",
            0,
            150,
            Reduce.SUM,
            "Milk",
            "kg",
            1,
            also=("yield", "milk_yield", "milk_weight", "total_yield", "daily_yield", "milk_production"),
            units={"l ltr liter liters litre litres": _KG_PER_LITER},
            hourly=False,
            trends=True,
        ),
        _concentration(
            "conductivity_mscm",
            0.5,
            30,
            label="Milk conductivity",
            unit="mS/cm",
            decimals=1,
            also=("ec", "milk_conductivity", "electrical_conductivity"),
        ),
        # A feed's analysis has fat and protein too.
        _concentration(
            "fat_pct",
            0,
            25,
            label="Milk fat",
            unit="%",
            decimals=2,
            also=("milk_fat", "butterfat"),
            marks=False,
        ),
        _concentration(
            "protein_pct",
            0,
            25,
            label="Milk protein",
            unit="%",
            decimals=2,
            also=("milk_protein",),
            marks=False,
        ),
        _concentration("lactose_pct", 0, 10, label="Lactose", unit="%", decimals=2),
        _concentration(
            "somatic_cells_per_ml",
            0,
            1e8,
            label="Somatic cells",
            unit="cells/mL",
            also=("scc", "somatic_cell_count", "cell_count"),
        ),
        STATION_BATTERY_PCT,
    ),
    has_period=True,
    stations=True,
    sensors=Sensors("Milk meters", 2 * DAY_US, occasional=True),
)
