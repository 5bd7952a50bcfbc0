"""`herdline farm`, `herdline key` and `herdline assign`."""

from typing import Annotated

import typer

from herdline.cli.terminal import FarmOption, parse_time, progress_bars, show_table
from herdline.domain.access import TENANT_SCOPES, Caller, Scope

app = typer.Typer()
farm_app = typer.Typer(no_args_is_help=True, help="Make, list and change farms.")
key_app = typer.Typer(no_args_is_help=True, help="Make API keys.")
app.add_typer(farm_app, name="farm")
app.add_typer(key_app, name="key")


@farm_app.command("create")
def create_farm(
    name: str, timezone: Annotated[str, typer.Option(help="Such as Europe/Rome. Hours and days follow it.")]
) -> None:
    """Make a farm."""
    from herdline.cli.compose import operator
    from herdline.service import farms
    from herdline.v1.farms_pb2 import CreateFarmRequest

    farms.create_farm(operator(), CreateFarmRequest(name=name, timezone=timezone))
    typer.echo(f"Made farm {name}. Next: herdline import --farm {name} FILE...")


@farm_app.command("list")
def list_farms() -> None:
    """List the tenant's farms."""
    from herdline.cli.compose import operator
    from herdline.service import farms
    from herdline.v1.farms_pb2 import ListFarmsRequest

    found = farms.list_farms(operator(), ListFarmsRequest()).farms
    show_table("", ["farm", "timezone"], [(farm.name, farm.timezone) for farm in found])


@farm_app.command("set")
def set_farm(
    name: str,
    behavior: Annotated[
        list[str] | None, typer.Option(help="LABEL=BUDGET, such as nibbling=feeding_min; LABEL= for none.")
    ] = None,
    ration_nem: Annotated[
        float | None, typer.Option(help="The ration's NEm, in Mcal per kg of dry matter.")
    ] = None,
) -> None:
    """Change a farm's settings."""
    from herdline.cli.compose import operator
    from herdline.service import farms
    from herdline.v1.farms_pb2 import FarmSettings, UpdateFarmRequest

    call, labels = operator(), dict(item.rpartition("=")[::2] for item in behavior or ())
    settings = FarmSettings(behavior_map=labels, ration_nem_mcal_kg=ration_nem)
    farms.update_farm(call, UpdateFarmRequest(farm=name, settings=settings))
    with progress_bars() as progress:
        call.service.pipeline.drain(call.farm(name), progress)


@app.command()
def assign(
    device: str,
    farm: FarmOption,
    start: Annotated[str, typer.Option(help="From when. The same start again corrects that assignment.")],
    animal: str | None = None,
    barn: str | None = None,
    end: str | None = None,
) -> None:
    """Say which animal wore a device, or which barn held it. Its readings move with it."""
    from herdline.cli.compose import operator
    from herdline.service import assignments
    from herdline.v1.farms_pb2 import AssignDeviceRequest, Assignment
    from herdline.wire.times import stamp

    if (animal is None) == (barn is None):
        raise typer.BadParameter("give either --animal or --barn")
    call = operator()
    history = call.farm(farm)
    start_at, end_at = (
        stamp(parse_time(text, history.farm.timezone)) if text else None for text in (start, end)
    )
    assignment = Assignment(device=device, animal=animal, barn=barn, start=start_at, end=end_at)
    assignments.assign_device(call, AssignDeviceRequest(farm=farm, assignment=assignment))
    with progress_bars() as progress:
        call.service.pipeline.drain(history, progress)


@key_app.command("create")
def create_key(
    name: Annotated[str, typer.Option(help="What it is for.")] = "",
    scope: Annotated[list[Scope] | None, typer.Option(help="Left out: all three.")] = None,
    farm: Annotated[list[str] | None, typer.Option(help="Left out: all of the tenant's.")] = None,
) -> None:
    """Make a key and print it. It cannot be shown again."""
    from herdline.cli.compose import operator
    from herdline.history import keys

    call = operator()
    farms = frozenset(call.farm(one).farm.name for one in farm or ())
    typer.echo(
        keys.create(
            call.service.pipeline.history,
            Caller(call.caller.tenant, frozenset(scope or TENANT_SCOPES), farms),
            name,
        )
    )
