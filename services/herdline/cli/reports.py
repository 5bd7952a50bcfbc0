"""An evaluation as one HTML file that opens with no network: its tables and its charts."""

from collections.abc import Mapping, Sequence
from pathlib import Path

import polars as pl

from herdline.domain.errors import InvalidError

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
    class_names: Mapping[str, Sequence[str]],
    timezone: str,
) -> None:
    """`answers` are a family's, with subjects by name."""
    import jinja2

    from herdline.cli import report_charts

    figures = report_charts.charts(answers, class_names, timezone) if answers is not None else ()
    charts = [
        (heading, figure.to_html({"displayModeBar": False}, full_html=False, include_plotlyjs=not number))
        for number, (heading, figure) in enumerate(figures)
    ]
    page = jinja2.Template(_PAGE, autoescape=True).render(
        title=title, notes=notes, tables=tables, charts=charts
    )
    path.write_text(page, encoding="utf-8")
