"""The herd: search, filter, sort and download."""

from typing import Any

import polars as pl
from fastapi import Response

from herdline.features.life import STAGES
from herdline.gateway.pages.guard import page
from herdline.gateway.pages.visit import Visit
from herdline.service.herd.herd_search import ROWS_MAX
from herdline.wire.times import stamp_us

PAGE_SIZE = 50
_NOW_S = 120


@page("/farms/{farm}/herd")
def herd(visit: Visit) -> Response:
    filters = {
        "search": visit.text("search"),
        "barn": visit.text("barn"),
        "stage": visit.text("stage"),
        "left": bool(visit.text("left")),
        "sort": visit.text("sort"),
        "descending": bool(visit.text("descending")),
    }
    if visit.text("download"):
        return visit.download("herd", _whole(visit, filters))
    found = visit.call("Overview.SearchHerd", page_size=PAGE_SIZE, page_token=visit.text("skip"), **filters)
    heard = [row.animal for row in found.rows if visit.calendar.age_s(row.last_seen) < _NOW_S]
    doing = {one.subject: label for one in newest_behavior(visit, heard) if (label := present_label(one))}
    alerts = visit.call("Alerts.GetWorklist", barn=filters["barn"], page_size=1000).alerts
    return visit.render(
        "herd",
        found=found,
        size=PAGE_SIZE,
        stages=STAGES,
        barns=visit.call("Herds.ListBarns").barns,
        doing=doing,
        alerts={alert.animal: alert for alert in reversed(alerts)},
    )


def newest_behavior(visit: Visit, names: list[str]) -> list[Any]:
    """The answers of those animals that have any."""
    answers = (
        visit.call("Predictions.Predict", family="behavior", subjects=names).predictions if names else []
    )
    return [answer for answer in answers if answer.estimates]


def present_label(answer: Any) -> str:
    return answer.estimates[0].label if answer.input_age_s < _NOW_S else ""


def _whole(visit: Visit, filters: dict[str, Any]) -> pl.DataFrame:
    """Every page of the list."""
    pages = [visit.call("Overview.SearchHerd", page_size=ROWS_MAX, **filters)]
    while token := pages[-1].next_page_token:
        pages.append(visit.call("Overview.SearchHerd", page_size=ROWS_MAX, page_token=token, **filters))
    figures = list(pages[0].figures)
    staged = ["stage"] if set(pages[0].stages) - {"unknown"} else []
    rows = [
        (
            row.animal,
            row.eid or None,
            row.barn or None,
            *[row.stage] * len(staged),
            stamp_us(row.last_seen) or None,
            *map(row.figures.get, figures),
        )
        for found in pages
        for row in found.rows
    ]
    columns = {**dict.fromkeys(("animal", "eid", "barn", *staged), pl.String), "last_seen_us": pl.Int64}
    table = pl.DataFrame(rows, {**columns, **dict.fromkeys(figures, pl.Float64)}, orient="row")
    # Those that change units are rounded after that, or 1,412 lb would come back as 1,411.99.
    return table.with_columns(pl.col(name).round(2) for name in figures if visit.units.column(name) == name)
