"""Names and days as people say them to the assistant."""

from collections.abc import Iterable
from datetime import date, timedelta
from typing import Any

import polars as pl

from herdline.domain.errors import InvalidError
from herdline.domain.farm import Subject
from herdline.domain.period import Period, day_at, day_named
from herdline.domain.units import Units
from herdline.history.readings import reader
from herdline.service.assistant.names import meant
from herdline.service.core import Call
from herdline.v1 import assistant_pb2 as pb
from herdline.wire.timelines import during, measured


class Asked:
    """One query's arguments, understood."""

    def __init__(self, call: Call, request: pb.RunQueryRequest) -> None:
        self._call, self.request = call, request
        with call.farm(request.farm).read() as tx:
            self.data, self.timezone, self.now_us = reader.farm_data(tx), tx.farm.timezone, tx.now_us
            self.units = Units.of(tx.state.settings.get("units"))
        self.herd, self.has_days = self.data.herd, bool(request.first_day or request.last_day)
        self.today = day_at(tx.now_us, self.timezone)

    def call(self, method: str, **fields: Any) -> Any:
        return self._call.ask(method, farm=self.request.farm, **fields)

    def name(self, subject: Subject, needed: bool = True) -> str:
        """As the farm spells it. Where one is needed and the farm has only one, it need not be said."""
        said, names = getattr(self.request, subject.value).strip(), self.herd.names[subject]
        if not said and needed and len(names) != 2:
            raise InvalidError(f"say which {subject}")
        return meant(names, said) if said else names.texts[int(needed)]

    def period(self, days: int) -> Period:
        """One day where one is named; with none, so many days up to today."""
        first, last = self.request.first_day, self.request.last_day
        if first or last:
            return Period(self._day(first or last), self._day(last or first), self.timezone)
        return Period(self.today - timedelta(days - 1), self.today, self.timezone)

    def _day(self, text: str) -> date:
        near = {"today": self.today, "yesterday": self.today - timedelta(1)}
        return near.get(text.lower()) or day_named(text)

    def measured(self, names: Iterable[str], period: Period, grid: str, **whose: list[str]) -> pl.DataFrame:
        return measured(
            self.call("Timelines.GetTimelines", grid=grid, **whose, **during(period)).timelines[0], names
        )
