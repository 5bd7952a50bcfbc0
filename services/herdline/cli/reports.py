"""An evaluation as one HTML file that opens with no network: its tables, and predictions against the truth."""

from collections.abc import Iterator, Sequence
from pathlib import Path

import polars as pl

from herdline.domain.errors import InvalidError

_SUBJECTS = 2
_STEPS = 400
_PAGE = """<!doctype html>
<html lang="en"><meta charset="utf-8"><meta name="viewport" content="width=device-width">
<title>{{ title }}</title>
<style>
body { font: 15px system-ui, sans-serif; max-width: 70rem; margin: 2rem auto; padding: 0 1rem; color: #1c2420 }
table { border-collapse: collapse; font-variant-numeric: tabular-nums }
th, td { padding: .2rem .7rem; text-align: right; border-bottom: 1px solid #dde3df }
details { margin: 1rem 0; overflow-x: auto } summary { font-weight: 600 }
</style>
<h1>{{ title }}</h1>
{% for note in notes %}<p><strong>{{ note }}</strong></p>{% endfor %}
{% for name, table in tables.items() %}
<details {{ "open" if table.height <= 40 }}><summary>{{ name }}</summary><table>
<tr>{% for column in table.columns %}<th>{{ column }}</th>{% endfor %}</tr>
{% for row in table.iter_rows() %}<tr>{% for cell in row %}
<td>{{ "%.3f" % cell if cell is float else "" if cell is none else cell }}</td>{% endfor %}</tr>{% endfor %}
</table></details>
{% endfor %}
{% for heading, chart in charts %}<h2>{{ heading }}</h2>{{ chart | safe }}{% endfor %}
</html>
"""


def check_destination(path: Path) -> None:
    if path.suffix.lower() != ".html":
        raise InvalidError(f"{path}: a report's name ends in .html")
    if not path.parent.is_dir():
        raise InvalidError(f"{path}: there is no folder {path.parent}")


def write(
    path: Path,
    title: str,
    notes: Sequence[str],
    tables: dict[str, pl.DataFrame],
    answers: pl.DataFrame | None,
    timezone: str,
) -> None:
    """`answers` are a family's, with subjects by name. Only numbers are drawn."""
    import jinja2

    charts = (
        list(_charts(answers, timezone))
        if answers is not None and answers["value"].dtype.is_numeric()
        else []
    )
    page = jinja2.Template(_PAGE, autoescape=True).render(
        title=title, notes=notes, tables=tables, charts=charts
    )
    path.write_text(page, encoding="utf-8")


def _charts(answers: pl.DataFrame, timezone: str) -> Iterator[tuple[str, str]]:
    """For each target, the subjects with the most truth: so which are drawn does not depend on the errors."""
    import plotly.graph_objects as go

    known = answers.drop_nulls(["value", "truth"]).with_columns(lead=pl.col("time_us") - pl.col("origin_us"))
    clock = pl.from_epoch("time_us", "us").dt.convert_time_zone(timezone).dt.replace_time_zone(None)
    first = True
    for (target,), rows in known.group_by("target", maintain_order=True):
        counts = rows.group_by("subject").len().sort("len", "subject", descending=[True, False])
        for subject in counts["subject"].head(_SUBJECTS):
            own = rows.filter(subject=subject).sort("time_us").with_columns(time=clock)
            own = own.filter(pl.col("time_us").rank("dense") <= _STEPS)
            truth = own.unique("time_us", maintain_order=True)
            figure = go.Figure(
                layout={"template": "plotly_white", "height": 320, "margin": {"t": 10, "b": 30}}
            )
            leads = own["lead"].unique().sort()
            for lead, color in {leads[0]: "217,119,6", leads[-1]: "37,99,235"}.items():
                ahead = own.filter(lead=lead)
                line = {"x": ahead["time"], "legendgroup": color, "mode": "lines"}
                if lead == leads[-1] and "lower" in ahead.columns:
                    band = {**line, "line_width": 0, "fillcolor": f"rgba({color},0.15)"}
                    figure.add_scatter(y=ahead["lower"], showlegend=False, name="lower", **band)
                    figure.add_scatter(y=ahead["upper"], fill="tonexty", name="80% interval", **band)
                figure.add_scatter(
                    y=ahead["value"], name=_lead_text(lead), line_color=f"rgb({color})", **line
                )
            figure.add_scatter(
                x=truth["time"], y=truth["truth"], name="truth", line={"color": "#111", "width": 1}
            )
            yield (
                f"{target}: {subject}",
                figure.to_html({"displayModeBar": False}, full_html=False, include_plotlyjs=first),
            )
            first = False


def _lead_text(lead_us: int) -> str:
    minutes = lead_us // 60_000_000
    if not minutes:
        return "predicted"
    return f"{minutes} min ahead" if minutes % 60 else f"{minutes // 60} h ahead"
