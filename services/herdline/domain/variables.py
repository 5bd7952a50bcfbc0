"""Variables as people read them: a name, a unit and a sensible precision."""

from dataclasses import dataclass


@dataclass(frozen=True)
class Variable:
    label: str
    unit: str = ""
    decimals: int = 0
    signed: bool = False
    short: str = ""
    """For a narrow column, where the label is too long."""

    @property
    def heading(self) -> str:
        return f"{self.label} ({self.unit})" if self.unit else self.label

    def number(self, value: float) -> str:
        rounded = round(value, self.decimals)
        return f"{rounded or 0:{'+' if self.signed and rounded else ''},.{self.decimals}f}"

    def amount(self, value: float) -> str:
        return f"{self.number(value)}{'' if self.unit in ('%', '') else ' '}{self.unit}"


_VARIABLES = {
    "active_min": Variable("Active", "min"),
    "feeding_min": Variable("Feeding", "min"),
    "rumination_min": Variable("Rumination", "min"),
    "resting_min": Variable("Resting", "min"),
    "intense_min": Variable("Intense activity", "min"),
    "drinking_min": Variable("Drinking", "min"),
    "rumination_change_pct": Variable("Rumination vs usual", "%", signed=True, short="vs usual"),
    "feeding_change_pct": Variable("Feeding vs usual", "%", signed=True, short="vs usual"),
    "steps": Variable("Steps"),
    "body_temp_c": Variable("Body temperature", "°C", 1, short="Temp."),
    "vm_g": Variable("Acceleration", "g", 2),
    "delta_vm_g": Variable("Movement", "g", 2),
    "weight_kg": Variable("Weight", "kg", 1),
    "weight_change_kg": Variable("Weight change in 7 days", "kg", 1, signed=True, short="in 7 days"),
    "water_l": Variable("Water", "L", 1),
    "dmi_kg": Variable("Dry matter intake", "kg", 1, short="Dry matter"),
    "feed_kg": Variable("Feed, as fed", "kg", 1),
    "temp_c": Variable("Temperature", "°C", 1),
    "rh_pct": Variable("Humidity", "%"),
    "thi": Variable("THI"),
    "co2_ppm": Variable("CO₂", "ppm"),
    "nh3_ppm": Variable("Ammonia", "ppm", 1),
    "pm25_ugm3": Variable("Fine dust", "µg/m³"),
    "pm10_ugm3": Variable("Coarse dust", "µg/m³"),
    "light_lux": Variable("Light", "lux"),
    "air_speed_ms": Variable("Air speed", "m/s", 1),
    "outdoor_temp_c": Variable("Outdoor temperature", "°C", 1),
    "outdoor_rh_pct": Variable("Outdoor humidity", "%"),
}


def variable(name: str) -> Variable:
    return _VARIABLES.get(name) or Variable(name.replace("_", " ").capitalize(), decimals=2)


def duration(minutes: float) -> str:
    if minutes < 1:
        return f"{round(minutes * 60)} s"
    hours, rest = divmod(round(minutes), 60)
    return " ".join(f"{count} {unit}" for count, unit in ((hours, "h"), (rest, "min")) if count)


def sentence(text: str) -> str:
    """An error's message, which starts in lower case and has no full stop, as a sentence."""
    return text[:1].upper() + text[1:] + ("" if text.endswith((".", "?")) else ".")
