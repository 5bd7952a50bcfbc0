"""`herdline alert`: one alert's timeline, and what people do with it."""

from typing import Annotated

import typer

from herdline.cli.terminal import FarmOption, local_time, show_table

app = typer.Typer()
alert = typer.Typer(
    help="See an alert's timeline; decide on it, assign it or write a note.", no_args_is_help=True
)
app.add_typer(alert, name="alert")

IdArgument = Annotated[
    int, typer.Argument(metavar="ID", min=1, max=2**31 - 1, help="As `worklist` shows it.")
]


@alert.command()
def show(alert_id: IdArgument, farm: FarmOption) -> None:
    """The alert, and who did and wrote what."""
    _ask("Alerts.GetAlert", farm, id=alert_id)


@alert.command()
def update(
    alert_id: IdArgument,
    farm: FarmOption,
    state: Annotated[str, typer.Option(help="acknowledged, snoozed, closed, false or open.")] = "",
    assignee: Annotated[str | None, typer.Option(help='A person\'s email address; "" for nobody.')] = None,
    note: Annotated[str | None, typer.Option(help="What you found or did.")] = None,
    snooze_h: Annotated[float | None, typer.Option(help="How long a snooze lasts; 12 unless given.")] = None,
) -> None:
    """Change its state or its assignee, or write a note. What is left out stays."""
    _ask(
        "Alerts.UpdateAlert", farm, id=alert_id, state=state, assignee=assignee, note=note, snooze_h=snooze_h
    )


@alert.command()
def undo(
    alert_id: IdArgument,
    farm: FarmOption,
    revision: Annotated[
        int | None, typer.Option(min=0, max=2**31 - 1, help="As `show` gives it, to undo another's change.")
    ] = None,
) -> None:
    """Put back the state and the assignee from before your last change."""
    _ask("Alerts.UndoAlert", farm, id=alert_id, revision=revision)


def _ask(method: str, farm: str, **fields: object) -> None:
    from herdline.cli.compose import operator

    call = operator()
    found, timezone = call.ask(method, farm=farm, **fields), call.farm(farm).farm.timezone
    whose = f", for {found.assignee}" if found.assignee else ""
    typer.echo(f"{found.animal or found.barn or farm}: {found.title}. {found.reason}")
    typer.echo(f"{found.severity.capitalize()}, {found.state}{whose} (revision {found.revision}).")
    rows = [
        (
            local_time(done.time.ToMicroseconds(), timezone)[:16],
            done.description,
            done.note if done.wrote else "",
        )
        for done in found.actions
    ]
    if rows:
        show_table("", ["when", "what", "note"], rows)
