"""`herdline evaluate alerts`."""

from typing import TYPE_CHECKING, Annotated

import typer

from herdline.cli.terminal import FarmOption, local_time, parse_time, progress_bars, show_table
from herdline.domain.errors import InvalidError

if TYPE_CHECKING:
    from herdline.v1.alert_evaluation_pb2 import RuleScore

app = typer.Typer(add_completion=False)
_HEADINGS = (
    "alerts",
    "found",
    "missed",
    "not watched",
    "false",
    "unconfirmed",
    "marked false",
    "lead time (h)",
)


@app.command()
def alerts(
    farm: FarmOption,
    start: Annotated[
        str | None, typer.Option("--from", help="A local date or time. Left out: the first reading.")
    ] = None,
    end: Annotated[
        str | None, typer.Option("--to", help="Where it stops. Left out: the last reading.")
    ] = None,
    as_json: Annotated[bool, typer.Option("--json", help="Print the scores as the REST API would.")] = False,
) -> None:
    """Replay the alert rules against the heats, births and illnesses that the farm logged. Nothing is stored."""
    from herdline.alerts.replay import period
    from herdline.cli.compose import operator
    from herdline.service.alerts.alert_evaluation import evaluation_of
    from herdline.wire.json_form import to_json

    history = operator().farm(farm)
    timezone = history.farm.timezone
    asked = [None if text is None else parse_time(text, timezone) for text in (start, end)]
    if asked[0] is not None and asked[1] is not None and asked[1] <= asked[0]:
        raise InvalidError("--to must be after --from")
    span_us = period(history, *asked)
    with progress_bars() as progress:
        found = evaluation_of(history, *span_us, progress)
    if as_json:
        typer.echo(to_json(found))
        return
    first, last = (local_time(time_us, timezone)[:16] for time_us in span_us)
    show_table(f"Alerts from {first} to {last}", ("alert and rule", *_HEADINGS), map(_row, found.scores))
    if found.simulated:
        typer.echo("These figures are from simulated data.")
    if not any(score.found or score.missed or score.unwatched for score in found.scores):
        typer.echo("No heat, birth or illness was logged in this period, so none could be found or missed.")


def _row(score: "RuleScore") -> tuple[object, ...]:
    name = f"  {score.rule}" if score.rule else "heat stress" if score.kind == "heat" else score.kind
    cases = (score.found, score.missed, score.unwatched) if score.HasField("found") else (None,) * 3
    lead_h = f"{score.lead_h:.1f}" if score.HasField("lead_h") else None
    return name, score.alerts, *cases, score.false_alerts, score.unconfirmed, score.marked_false, lead_h
