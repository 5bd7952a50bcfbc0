"""The charts of an evaluation's report, from its held-out answers."""

import html
from collections.abc import Iterator, Mapping, Sequence

import numpy as np
import plotly.graph_objects as go
import polars as pl
from plotly.subplots import make_subplots

from herdline.models import class_scores

_SUBJECTS = 2
_STEPS = 400
_POINTS = 2000
_LAYOUT = {"template": "plotly_white", "height": 320, "margin": {"t": 10, "b": 30}}
_BLUE = "rgb(37,99,235)"


def charts(
    answers: pl.DataFrame, class_names: Mapping[str, Sequence[str]], timezone: str
) -> Iterator[tuple[str, go.Figure]]:
    """Headings and figures. Of several seeds only the first is drawn, and of a domain only the unseen answers."""
    for name in {"seed", "adapted_on"}.intersection(answers.columns):
        answers = answers.filter(pl.col(name) == pl.col(name).min())
    if "domain" in answers.columns:
        answers = answers.with_columns(subject=pl.format("{} ({})", "subject", "farm"))
    known = answers.drop_nulls(["value", "truth"]).with_columns(lead=pl.col("time_us") - pl.col("origin_us"))
    numeric = known["value"].dtype.is_numeric()
    for (target,), rows in known.group_by("target", maintain_order=True):
        if not numeric:
            labels = sorted({*rows["truth"].unique(), *rows["value"].unique()})
            codes = rows.select(pl.col("truth", "value").cast(pl.Enum(labels)).to_physical())
            yield f"{target}: confusion", _confusion(codes, labels)
            continue
        if target in class_names:
            for (lead_us,), ahead in rows.sort("lead").group_by("lead", maintain_order=True):
                yield f"{target}: confusion, {_lead_text(lead_us)}", _confusion(ahead, class_names[target])
        else:
            yield f"{target}: residuals", _residuals(rows)
        # Those with the most truth, so that which are drawn does not depend on the errors.
        counts = rows.group_by("subject").len().sort("len", "subject", descending=[True, False])
        for subject in counts["subject"].head(_SUBJECTS):
            yield f"{target}: {subject}", _over_time(rows.filter(subject=subject), timezone)


def _confusion(rows: pl.DataFrame, names: Sequence[str]) -> go.Figure:
    """Each cell has its count, and is shaded by its share of the true class."""
    truth, said = rows.select("truth", "value").to_numpy().T.astype(np.int64)
    counts = class_scores.confusion(truth, said, len(names))
    # Plotly reads tags in its texts.
    ticks = [html.escape(name, quote=False) for name in names]
    cells = go.Heatmap(
        z=counts / counts.sum(axis=1, keepdims=True).clip(1),
        x=ticks,
        y=ticks,
        text=counts.tolist(),
        texttemplate="%{text:,}",
        hovertemplate="%{z:.1%} of %{y} as %{x}<extra></extra>",
        colorscale="Blues",
        zmin=0,
        zmax=1,
        colorbar={"tickformat": ".0%"},
    )
    figure = go.Figure(cells, _LAYOUT).update_layout(height=160 + 45 * len(names))
    figure.update_xaxes(title="predicted", type="category")
    return figure.update_yaxes(title="truth", type="category", autorange="reversed")


def _residuals(rows: pl.DataFrame) -> go.Figure:
    """The points are a sample, and the histogram has every answer. A residual is the truth less the prediction."""
    some, figure = rows.sample(min(_POINTS, len(rows)), seed=0), make_subplots(1, 3, horizontal_spacing=0.08)
    value, truth = some["value"].to_numpy(), some["truth"].to_numpy()
    ends = [float(value.min()), float(value.max())]
    for column, (title, y, line) in enumerate(
        (("truth", truth, ends), ("residual", truth - value, [0, 0])), 1
    ):
        marker = {"size": 4, "opacity": 0.4, "color": _BLUE}
        figure.add_scatter(x=value, y=y, mode="markers", marker=marker, name=title, row=1, col=column)
        figure.add_scatter(
            x=ends, y=line, mode="lines", line_color="#111", hoverinfo="skip", row=1, col=column
        )
        figure.update_xaxes(title="predicted", col=column).update_yaxes(title=title, col=column)
    counts, edges = np.histogram((rows["truth"] - rows["value"]).to_numpy().astype(float), 50)
    figure.add_bar(x=(edges[1:] + edges[:-1]) / 2, y=counts, marker_color=_BLUE, name="answers", row=1, col=3)
    figure.update_xaxes(title="residual", col=3).update_yaxes(title="answers", col=3)
    return figure.update_layout(_LAYOUT, showlegend=False, bargap=0)


def _over_time(own: pl.DataFrame, timezone: str) -> go.Figure:
    """One subject's nearest and furthest predictions against the truth."""
    clock = pl.from_epoch("time_us", "us").dt.convert_time_zone(timezone).dt.replace_time_zone(None)
    own = own.sort("time_us").with_columns(time=clock).filter(pl.col("time_us").rank("dense") <= _STEPS)
    truth, leads = own.unique("time_us", maintain_order=True), own["lead"].unique().sort()
    figure = go.Figure(layout=_LAYOUT)
    for lead, color in {leads[0]: "217,119,6", leads[-1]: "37,99,235"}.items():
        ahead = own.filter(lead=lead)
        line = {"x": ahead["time"], "legendgroup": color, "mode": "lines"}
        if lead == leads[-1] and "lower" in ahead.columns:
            band = {**line, "line_width": 0, "fillcolor": f"rgba({color},0.15)"}
            figure.add_scatter(y=ahead["lower"], showlegend=False, name="lower", **band)
            figure.add_scatter(y=ahead["upper"], fill="tonexty", name="80% interval", **band)
        figure.add_scatter(
            y=ahead["value"],
            name=_lead_text(lead) if lead else "predicted",
            line_color=f"rgb({color})",
            **line,
        )
    return figure.add_scatter(
        x=truth["time"], y=truth["truth"], name="truth", line={"color": "#111", "width": 1}
    )


def _lead_text(lead_us: int) -> str:
    minutes = lead_us // 60_000_000
    if not minutes:
        return "now"
    return f"{minutes} min ahead" if minutes % 60 else f"{minutes // 60} h ahead"
