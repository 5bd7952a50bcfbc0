"""Reproduction and health events, as Herdline's events. `domain.events` says which names have a meaning."""

import re
from collections.abc import Iterable
from typing import ClassVar

from herdline.domain.events import Event
from herdline.domain.ids import TEXT_CHARS_MAX
from herdline.wire.icar.resource import AboutAnimal, Amount, Conversion, Identifier, Part, Row, Time

_NOTE_CHARS_MAX = 2000
_DOSE_UNITS = {"MLT": "mL", "LTR": "L", "MGM": "mg", "GRM": "g"}
_WITHHELD = {"Milk": "milk_withheld_days", "Meat": "meat_withheld_days"}
_PREGNANT = dict.fromkeys(("Pregnant", "Multiple", "PregnantMultipleFoetus"), "pregnant")
_PREGNANT |= dict.fromkeys(("Empty", "NotPregnant", "Open"), "open")


def words(code: str | None) -> str | None:
    """As "leg or claw" for LegOrClaw."""
    return code and re.sub(r"(?<=[a-z])(?=[A-Z])", " ", code).lower()


def _row(event: str, time_us: int, state: str | None, *notes: str | None) -> Row:
    """Text that is too long is cut, since the event matters more than the end of its note."""
    note = "; ".join(filter(None, notes))[:_NOTE_CHARS_MAX]
    state = " ".join((state or "").split())[:TEXT_CHARS_MAX]
    return {"time_us": time_us, "event": str(event), "state": state, "note": note}


class _Event(AboutAnimal):
    KIND = "events"
    NAME: ClassVar[str]
    event_date_time: Time
    remark: str | None = None

    def rows(self, conversion: Conversion) -> list[Row]:
        return self.as_event(self.NAME)

    def as_event(self, name: str, state: str | None = None, *notes: str | None) -> list[Row]:
        return [_row(name, self.event_date_time, state, *notes, self.remark)]


class Parturition(_Event):
    NAME = Event.CALVING
    calving_ease: str | None = None

    def rows(self, conversion: Conversion) -> list[Row]:
        return self.as_event(self.NAME, None, words(self.calving_ease))


class DryOff(_Event):
    NAME = Event.DRY_OFF


class Abortion(_Event):
    NAME = "abortion"


class Heat(_Event):
    certainty: str | None = None
    commencement_date_time: Time | None = None

    def rows(self, conversion: Conversion) -> list[Row]:
        # A logged heat undoes an insemination, which a mere suspicion must not.
        name = "suspected heat" if self.certainty in ("Suspect", "Potential") else Event.ESTRUS
        time_us = min(self.commencement_date_time or self.event_date_time, self.event_date_time)
        return [_row(name, time_us, None, self.remark)]


class Insemination(_Event):
    insemination_type: str | None = None
    sire_official_name: str | None = None

    def rows(self, conversion: Conversion) -> list[Row]:
        # The day on which she joined the bull is no date of service, and would give a wrong due date.
        name = "run with bull" if self.insemination_type == "RunWithBull" else Event.INSEMINATION
        return self.as_event(name, None, words(self.insemination_type), self.sire_official_name)


class PregnancyCheck(_Event):
    result: str | None = None

    def rows(self, conversion: Conversion) -> list[Row]:
        state = _PREGNANT.get(self.result or "")
        return self.as_event(Event.PREGNANCY_CHECK if state else "inconclusive pregnancy check", state)


class DoNotBreed(_Event):
    do_not_breed: bool | None = None

    def rows(self, conversion: Conversion) -> list[Row]:
        return self.as_event("may be bred" if self.do_not_breed is False else "do not breed")


class HealthStatus(_Event):
    NAME = "health status"
    observed_status: str

    def rows(self, conversion: Conversion) -> list[Row]:
        return self.as_event(self.NAME, words(self.observed_status))


class ReproStatus(HealthStatus):
    NAME = "reproductive status"

    def rows(self, conversion: Conversion) -> list[Row]:
        state = _PREGNANT.get(self.observed_status)
        return self.as_event(Event.PREGNANCY_CHECK, state) if state else super().rows(conversion)


class _Finding(Part):
    name: str | None = None
    description: str | None = None
    diagnosis_code: Identifier | None = None
    site: str | None = None

    @property
    def notes(self) -> tuple[str | None, ...]:
        code = " ".join(self.diagnosis_code.pair) if self.diagnosis_code else None
        return self.name or code, self.description, self.site


class Diagnosis(_Event):
    diagnoses: list[_Finding] | None = None

    def rows(self, conversion: Conversion) -> list[Row]:
        each = [finding.notes for finding in self.diagnoses or ()] or [()]
        return [row for notes in each for row in self.as_event(Event.DIAGNOSIS, None, *notes)]


class _Medicine(Part):
    name: str | None = None
    identifier: Identifier | None = None


class _Dose(Part):
    dose_quantity: Amount | None = None
    dose_units: str | None = None


class _Withdrawal(Part):
    product_type: str | None = None
    end_date: Time | None = None


class _Medication(Part):
    medicine: _Medicine | None = None
    procedure: str | None = None
    site: str | None = None
    withdrawals: list[_Withdrawal] | None = None

    def row(self, conversion: Conversion, time_us: int, dose: _Dose | None, *notes: str | None) -> Row:
        medicine = self.medicine or _Medicine()
        name = medicine.name or (medicine.identifier.id if medicine.identifier else None)
        row = _row(
            Event.TREATMENT, time_us, name or self.procedure, name and self.procedure, self.site, *notes
        )
        if dose and dose.dose_quantity is not None:
            unit = dose.dose_units or ""
            row["dose"] = f"{dose.dose_quantity:g} {_DOSE_UNITS.get(unit, unit)}"
        return row | _withheld(conversion, time_us, self.withdrawals or ())


def _withheld(conversion: Conversion, time_us: int, withdrawals: Iterable[_Withdrawal]) -> dict[str, float]:
    """Herdline withholds whole days, here to the end of the day of the latest market's `endDate`."""
    found: dict[str, float] = {}
    for one in withdrawals:
        # One that names no product holds for both.
        columns = [column for product, column in _WITHHELD.items() if one.product_type in (product, None)]
        if not columns or one.end_date is None:
            conversion.left_out.append(
                "a withdrawal was left out: it is not of milk or meat, or has no endDate"
            )
        elif one.end_date > time_us:
            days = (conversion.day(one.end_date) - conversion.day(time_us)).days
            found |= {column: float(max(days, 1, found.get(column, 0))) for column in columns}
    return found


class _Given(_Medication):
    event_date_time: Time | None = None
    dose: _Dose | None = None
    comment: str | None = None


class Treatment(_Event, _Medication):
    dose: _Dose | None = None
    comment: str | None = None

    def rows(self, conversion: Conversion) -> list[Row]:
        return [self.row(conversion, self.event_date_time, self.dose, self.comment, self.remark)]


class _Course(_Medication):
    start_date: Time | None = None
    total_dose: _Dose | None = None
    plan_or_actual: str | None = None


class TreatmentProgram(Diagnosis):
    treatments: list[_Given] | None = None
    courses: list[_Course] | None = None

    def rows(self, conversion: Conversion) -> list[Row]:
        rows, time_us = super().rows(conversion) if self.diagnoses else [], self.event_date_time
        for given in self.treatments or ():
            rows.append(given.row(conversion, given.event_date_time or time_us, given.dose, given.comment))
        for course in self.courses or ():
            if course.plan_or_actual == "Plan":
                conversion.left_out.append("a course that is only planned was left out, with its withdrawals")
            # A course sums up the treatments, but may be alone in giving their withdrawals.
            elif course.withdrawals or not self.treatments:
                rows.append(course.row(conversion, course.start_date or time_us, course.total_dose, "course"))
        return rows
