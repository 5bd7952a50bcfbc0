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
    from herdline.gateway.routes import to_json
    from herdline.service.bouts import list_bouts
    from herdline.v1.bouts_pb2 import ListBoutsRequest, ListBoutsResponse
    from herdline.wire.times import stamp

    call, whole = operator(), ListBoutsResponse()
    zone = call.farm(farm).farm.timezone
    first, stop = (stamp(parse_time(text, zone)) if text else None for text in (start, end))
    request = ListBoutsRequest(farm=farm, subjects=subject, behaviors=behavior, start=first, end=stop)
    while True:
        page = list_bouts(call, request)
        whole.bouts.extend(page.bouts)
        request.page_token = page.next_page_token
        if not page.next_page_token:
            break
    if as_json:
        typer.echo(to_json(whole))
        return
    rows = (
        (
            b.animal,
            b.behavior,
            local_time(b.start.ToMicroseconds(), zone),
            f"{b.end.seconds - b.start.seconds}{'+' * b.open}",
            f"{b.confidence:.0%}",
        )
        for b in whole.bouts
    )
    show_table("", ["animal", "behavior", "start", "seconds", "confidence"], rows)
