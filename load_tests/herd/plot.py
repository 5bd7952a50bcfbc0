"""`python -m load_tests.herd.plot OUT.png RESULT.json...`: latency against load, drawn by Chromium."""

import json
import subprocess
import tempfile
from pathlib import Path

import plotly.graph_objects as go
import typer

_LINES = (
    ("cluster", "behavior", "p99_s", "collars, p99", "#1f77b4", "solid"),
    ("cluster", "behavior", "p50_s", "collars, p50", "#1f77b4", "dot"),
    ("cluster", "animal_state", "p99_s", "hourly forecasts, p99", "#d95f02", "solid"),
    ("cluster", "animal_state", "p50_s", "hourly forecasts, p50", "#d95f02", "dot"),
    ("embedded", "behavior", "p99_s", "embedded collars, p99", "#1b9e77", "solid"),
)


def main(out: Path, results: list[Path]) -> None:
    runs = sorted((json.loads(path.read_text()) for path in results), key=lambda run: run["collars"])
    figure = go.Figure(layout={"template": "simple_white", "width": 800, "height": 420})
    for profile, group, share, name, color, dash in _LINES:
        own = [run for run in runs if run["profile"] == profile]
        x, y = [run["collars"] for run in own], [run["latency"][group][share] for run in own]
        figure.add_scatter(x=x, y=y, name=name, mode="lines+markers", line={"color": color, "dash": dash})
    figure.update_xaxes(title="collars at 30 Hz", rangemode="tozero", tickformat=",")
    figure.update_yaxes(title="seconds until readable", rangemode="tozero", showgrid=True)
    figure.update_layout(margin={"l": 60, "r": 10, "t": 20, "b": 50})
    with tempfile.TemporaryDirectory() as folder:
        figure.write_html(page := Path(folder) / "plot.html", config={"staticPlot": True})
        options = ["--headless", "--no-sandbox", "--hide-scrollbars", "--window-size=820,530"]
        subprocess.run(["chromium", *options, f"--screenshot={out}", page.as_uri()], check=True)


if __name__ == "__main__":
    typer.run(main)
