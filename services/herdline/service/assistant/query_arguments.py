"""Names and days as people say them to the assistant."""

import re
from collections.abc import Iterable
from datetime import date, timedelta
from typing import Any

import polars as pl

from herdline.domain.errors import InvalidError
from herdline.domain.farm import Subject
from herdline.domain.period import Period, day_at, day_named
from herdline.history.herd import herds
from herdline.service.core import Call
from herdline.v1 import assistant_pb2 as pb
from herdline.wire.timelines import during, measured


class Asked:
    """One query's arguments, understood."""

    def __init__(self, call: Call, request: pb.RunQueryRequest) -> None:
        self._call, self.request = call, request
        with call.farm(request.farm).read() as tx:
            self._herd, self.timezone = herds.load(tx), tx.farm.timezone
        self.today = day_at(tx.now_us, self.timezone)

    def call(self, method: str, **fields: Any) -> Any:
        return self._call.ask(method, farm=self.request.farm, **fields)

    def name(self, subject: Subject, needed: bool = True) -> str:
        """People say "ewe 12" for ewe-0012, so the best fit is taken where there is just one."""
        said, names = getattr(self.request, subject.value).strip(), self._herd.names[subject]
        if not said and needed and len(names) != 2:
            raise InvalidError(f"say which {subject}")
        if not said or said in names.ids:
            return names.texts[names.ids[said] if said else int(needed)]
        known = pl.Series(names.texts, dtype=pl.String)
        fits = [_bare(known) == _bare(pl.Series([said]))[0]]
        if number := re.fullmatch(r"\D*?0*([0-9]+)\D*", said):
            fits.append(known.str.contains(rf"^\D*0*{number[1]}$"))
        found = next((known.filter(fit) for fit in fits if fit[1:].any()), known.clear())
        if len(found) != 1:
            several = f"{said!r} could be {' or '.join(found[:5])}; say which"
            raise InvalidError(several if len(found) else f"this farm has no {subject} {said!r}")
        return found[0]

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


def _bare(names: pl.Series) -> pl.Series:
    """Without letter case, separators or leading zeros."""
    return names.str.to_lowercase().str.replace_all(r"(^|\D)0+(\d)", "${1}${2}").str.replace_all(r"[\W_]", "")
