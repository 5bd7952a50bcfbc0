"""`herdline icar`."""

from typing import Annotated

import typer

from herdline.cli.terminal import FarmOption
from herdline.domain.errors import NotFoundError

app = typer.Typer()
icar = typer.Typer(help="Exchange records and alerts with a herd-management system.", no_args_is_help=True)
app.add_typer(icar, name="icar")


@icar.command()
def locations(
    farm: FarmOption,
    add: Annotated[
        list[str] | None, typer.Option(help="A scheme and an id, as in uk.cph/34/123/1234.")
    ] = None,
    remove: Annotated[list[str] | None, typer.Option(help="One that the farm has.")] = None,
) -> None:
    """List the ICAR locations that stand for a farm, after adding or removing any."""
    from herdline.cli.compose import operator

    call = operator()
    call.farm(farm)
    (found,) = (one for one in call.ask("Icar.ListIcarLocations").farms if one.farm == farm)
    texts = [f"{one.scheme}/{one.id}" for one in found.locations]
    for text in set(remove or ()) - set(texts):
        raise NotFoundError(f"farm {farm!r} has no location {text!r}")
    if add or remove:
        kept = (text.partition("/") for text in (*texts, *(add or ())) if text not in (remove or ()))
        given = [{"scheme": scheme, "id": rest} for scheme, _, rest in kept]
        found = call.ask("Icar.SetIcarLocations", farm=farm, locations=given)
    for one in found.locations:
        typer.echo(f"{one.scheme}/{one.id}")
