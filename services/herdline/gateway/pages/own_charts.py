"""Charts of the variables and features that a farm has declared, for one animal or barn."""

from collections import defaultdict
from dataclasses import dataclass, replace

import polars as pl

from herdline.domain.farm import Subject
from herdline.domain.own_values import Type
from herdline.domain.period import Period
from herdline.domain.time import SECOND_US, Grid
from herdline.domain.variables import Variable, variable
from herdline.features.transforms import WINDOWLESS, Transform
from herdline.features.views import ANIMAL_DAILY, BARN_CLIMATE, VIEWS, View
from herdline.gateway.pages.charts import Chart, Json, plain
from herdline.gateway.pages.visit import Visit
from herdline.service.core import Call
from herdline.v1.declarations_pb2 import DeclaredFeature
from herdline.wire.timelines import during

_STEPS_MAX = 800
"""Past this a chart has a point for each day."""
_DIFFERENCES = (Transform.SD, Transform.RANGE, Transform.DELTA, Transform.DELTA2)


@dataclass(frozen=True)
class OwnChart:
    id: str
    title: str
    figure: Json


def own_charts(visit: Visit, subject: Subject, name: str, period: Period) -> list[OwnChart]:
    """Those that have a value in the period. An animal's variables are shown by the day."""
    declared = visit.call("Declarations.ListDeclarations")
    own = [one for one in declared.variables if one.subject == subject]
    variables = {v.name: Variable(v.label or variable(v.name).label, v.unit, decimals=2) for v in own}
    amounts = {one.name for one in own if one.type == Type.AMOUNT}
    shown: dict[View, dict[str, Variable]] = defaultdict(dict)
    for key, metric in variables.items():
        shown[ANIMAL_DAILY if subject is Subject.ANIMAL else BARN_CLIMATE][key] = visit.units.convert(metric)
    for feature in declared.features:
        if (view := VIEWS[feature.view]).subject is subject:
            metric = _of_feature(feature, variables.get(feature.variable) or variable(feature.variable))
            shown[view][feature.name] = visit.units.convert(metric, feature.transform in _DIFFERENCES)
    charts = []
    for view, wanted in shown.items():
        grid = view.grid if period.end_us - period.start_us <= _STEPS_MAX * view.grid.value else Grid.DAY
        tables = _buckets(visit, view, grid, name, list(wanted), period)
        for key in (key for key in wanted if key in tables):
            chart = Chart(period, grid, replace(wanted[key], unit=plain(wanted[key].unit)), legend=False)
            if key in amounts:
                chart.bars(tables[key], "sum", key)
            else:
                chart.line(tables[key], "mean", key, mode="lines+markers")
            if figure := chart.figure:
                charts.append(OwnChart(f"{view.name}-{key}", wanted[key].label, figure))
    return charts


def _of_feature(feature: DeclaredFeature, of: Variable) -> Variable:
    keeps_unit = feature.transform not in (*WINDOWLESS, Transform.AGE)
    label = f"{of.label}, {feature.transform} {feature.window}".strip()
    return Variable(label, of.unit if keeps_unit else "", decimals=2)


def _buckets(
    visit: Visit, view: View, grid: Grid, subject: str, names: list[str], period: Period
) -> dict[str, pl.DataFrame]:
    asked = {"subjects": [subject], "features": names, "bucket": "day" * (grid is Grid.DAY), **during(period)}
    call, rows = Call(visit.service, visit.caller), defaultdict[str, list[tuple]](list)
    for series in call.ask_all("Features.ListFeatures", farm=visit.farm.name, view=view.name, **asked):
        rows[series.feature] += [(one.time.seconds * SECOND_US, one.mean, one.sum) for one in series.buckets]
    return {name: pl.DataFrame(own, ["time_us", "mean", "sum"], orient="row") for name, own in rows.items()}
