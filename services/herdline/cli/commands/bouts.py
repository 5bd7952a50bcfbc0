"""`herdline bouts`."""

from typing import Annotated

import typer

from herdline.cli.terminal import FarmOption, local_time, parse_time, show_table

app = typer.Typer()


@app.command()
def bouts(
    farm: FarmOption,
    behavior: Annotated[
        list[str] | None, typer.Option(help="Left out: mating, mounting and flehmen.")
    ] = None,
    subject: Annotated[list[str] | None, typer.Option(help="An animal. Left out: all.")] = None,
    start: Annotated[str | None, typer.Option(help="The earliest start.")] = None,
    end: Annotated[str | None, typer.Option(help="The start before which to stop.")] = None,
    as_json: Annotated[bool, typer.Option("--json", help="Print what the REST API would answer.")] = False,
) -> None:
    """When each animal began and ended a behavior."""
    from herdline.cli.compose import operator
    from herdline.v1.bouts_pb2 import ListBoutsResponse
    from herdline.wire.json_form import to_json
    from herdline.wire.times import stamp

    call = operator()
    zone = call.farm(farm).farm.timezone
    first, stop = (stamp(parse_time(text, zone)) if text else None for text in (start, end))
    found = call.ask_all(
        "Bouts.ListBouts", farm=farm, subjects=subject, behaviors=behavior, start=first, end=stop
    )
    if as_json:
        typer.echo(to_json(ListBoutsResponse(bouts=found)))
        return
    rows = (
        (
            b.animal,
            b.behavior,
            local_time(b.start.ToMicroseconds(), zone),
            f"{b.end.seconds - b.start.seconds}{'+' * b.open}",
            f"{b.confidence:.0%}",
        )
        for b in found
    )
    show_table("", ["animal", "behavior", "start", "seconds", "confidence"], rows)
