"""Weights, feed intakes and milking visits as readings. Units are UN/CEFACT codes."""

from collections.abc import Iterable
from statistics import fmean
from typing import Literal

from herdline.wire.icar.resource import AboutAnimal, Amount, Conversion, Identifier, Part, Row, Time

_POUND_KG = 0.45359237
_MassUnit = Literal["KGM", "GRM", "MGM", "MC", "TNE", "LBR", "PN", "ONZ"]
_KG = {"KGM": 1, "GRM": 1e-3, "MGM": 1e-6, "MC": 1e-9, "TNE": 1000}
_KG |= {"LBR": _POUND_KG, "PN": _POUND_KG, "ONZ": _POUND_KG / 16}
SECONDS = {"SEC": 1, "MIN": 60, "HUR": 3600}

_PERCENT = {"": 1, "VP": 1, "P1": 1, "%": 1}
_CHARACTERISTICS: dict[str, tuple[str, dict[str, float]]] = {
    "SCC": ("somatic_cells_per_ml", {"": 1000, "NCL": 1000}),
    "FAT": ("fat_pct", {**_PERCENT}),
    "PROTEIN": ("protein_pct", {**_PERCENT}),
    "LAC": ("lactose_pct", {**_PERCENT}),
    "AVGCOND": ("conductivity_mscm", {"": 1, "H61": 1, "mS/cm": 1, "G42": 0.001, "D10": 10}),
}
"""The column of each, and the scale of each unit. The standard counts cells in thousands."""


class _Device(Part):
    serial: str | None = None
    identifier: Identifier | None = None


class _Measurement(AboutAnimal):
    device: _Device | None = None

    @property
    def device_name(self) -> str | None:
        if not self.device:
            return None
        return self.device.serial or (self.device.identifier.id if self.device.identifier else None)


class _Quantity(Part):
    value: Amount
    unit_code: _MassUnit | None = None

    @property
    def kg(self) -> float:
        return self.value * _KG[self.unit_code or "KGM"]


class _Mass(Part):
    measurement: Amount
    units: _MassUnit | None = None
    method: str | None = None


class Weight(_Measurement):
    KIND = "weights"
    event_date_time: Time
    weight: _Mass

    def rows(self, conversion: Conversion) -> list[Row]:
        if self.weight.method in ("GroupAverage", "Predicted"):
            conversion.left_out.append(f"a weight by the method {self.weight.method} is no weighing of hers")
            return []
        weight_kg = self.weight.measurement * _KG[self.weight.units or "KGM"]
        return [{"device": self.device_name, "time_us": self.event_date_time, "weight_kg": weight_kg}]


class _Duration(Part):
    value: Amount | None = None
    unit_code: Literal["SEC", "MIN", "HUR"] | None = None


class _Consumed(Part):
    feed_consumption: _Quantity | None = None
    dry_matter_percentage: Amount | None = None


class FeedIntake(_Measurement):
    KIND = "feed"
    feeding_starting_date_time: Time
    feed_visit_duration: _Duration | None = None
    consumed_feed: list[_Consumed] | None = None
    consumed_ration: _Consumed | None = None

    def rows(self, conversion: Conversion) -> list[Row]:
        row: Row = {"device": self.device_name, "time_us": self.feeding_starting_date_time}
        # A ration is made of feeds, so the two must not be added up.
        if eaten := _eaten([self.consumed_ration]) or _eaten(self.consumed_feed or ()):
            row["feed_kg"] = feed_kg = sum(kg for kg, _ in eaten)
            if feed_kg and all(pct is not None for _, pct in eaten):
                row["dry_matter_pct"] = sum(kg * (pct or 0) for kg, pct in eaten) / feed_kg
        if (visit := self.feed_visit_duration) and visit.value is not None:
            if visit.unit_code:
                row["duration_s"] = visit.value * SECONDS[visit.unit_code]
            else:
                conversion.left_out.append("feedVisitDuration has no unitCode")
        return [row]


def _eaten(feeds: Iterable[_Consumed | None]) -> list[tuple[float, float | None]]:
    """Kilograms as fed, and the percentage of dry matter."""
    return [(f.feed_consumption.kg, f.dry_matter_percentage) for f in feeds if f and f.feed_consumption]


class _Characteristic(Part):
    characteristic: str
    value: str | None = None
    unit: str | None = None


class _Quarter(Part):
    icar_quarter_characteristics: list[_Characteristic] | None = None


class MilkingVisit(AboutAnimal):
    KIND = "milk"
    milking_starting_date_time: Time
    milking_milk_weight: _Quantity
    milking_device_id: str | None = None
    milk_characteristics: list[_Characteristic] | None = None
    quarter_milkings: list[_Quarter] | None = None

    def rows(self, conversion: Conversion) -> list[Row]:
        row: Row = _composition(self.milk_characteristics, conversion)
        quarters = (
            _composition(q.icar_quarter_characteristics, conversion) for q in self.quarter_milkings or ()
        )
        # A robot measures conductivity for each quarter, and gives 0 for one that it did not milk.
        if measured := [value for quarter in quarters if (value := quarter.get("conductivity_mscm"))]:
            row.setdefault("conductivity_mscm", fmean(measured))
        row |= {"device": self.milking_device_id, "time_us": self.milking_starting_date_time}
        return [row | {"milk_kg": self.milking_milk_weight.kg}]


def _composition(given: list[_Characteristic] | None, conversion: Conversion) -> dict[str, float]:
    found = {}
    for one in given or ():
        if one.characteristic not in _CHARACTERISTICS or not one.value:
            continue
        column, scales = _CHARACTERISTICS[one.characteristic]
        try:
            found[column] = float(one.value) * scales[one.unit or ""]
        except ValueError:
            conversion.left_out.append(f"{one.characteristic} {one.value[:40]!r} is not a number such as 4.2")
        except KeyError as unit:
            conversion.left_out.append(f"{one.characteristic} is in the unknown unit {str(unit)[:40]}")
    return found
