"""`herdline farm`."""

from pathlib import Path
from typing import Annotated

import typer

from herdline.cli.commands.corrections import YesOption, correct
from herdline.cli.terminal import progress_bars, show_table
from herdline.domain.errors import InvalidError

app = typer.Typer()
farm_app = typer.Typer(no_args_is_help=True, help="Make, list, change, export and delete farms.")
app.add_typer(farm_app, name="farm")


@farm_app.command("create")
def create_farm(
    name: str, timezone: Annotated[str, typer.Option(help="Such as Europe/Rome. Hours and days follow it.")]
) -> None:
    """Make a farm."""
    from herdline.cli.compose import operator
    from herdline.service.access import farms
    from herdline.v1.farms_pb2 import CreateFarmRequest

    farms.create_farm(operator(), CreateFarmRequest(name=name, timezone=timezone))
    typer.echo(f"Made farm {name}. Next: herdline import --farm {name} FILE...")


@farm_app.command("list")
def list_farms() -> None:
    """List the tenant's farms."""
    from herdline.cli.compose import operator
    from herdline.service.access import farms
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
    units: Annotated[
        str | None, typer.Option(help="What the pages show: metric, or us for pounds, gallons and °F.")
    ] = None,
    timezone: Annotated[str, typer.Option(help="Another time zone, such as Europe/Rome.")] = "",
    keep_imports: Annotated[
        bool,
        typer.Option(
            "--keep-imports", help="With --timezone: do not read imported times again on the new clock."
        ),
    ] = False,
    yes: YesOption = False,
) -> None:
    """Change a farm's settings, or its time zone."""
    from herdline.cli.compose import operator
    from herdline.service.access import farms
    from herdline.v1.farms_pb2 import FarmSettings, UpdateFarmRequest

    call, labels = operator(), dict(item.rpartition("=")[::2] for item in behavior or ())
    if timezone:
        correct(
            call, "Corrections.ChangeTimezone", yes, farm=name, timezone=timezone, keep_imports=keep_imports
        )
    settings = FarmSettings(behavior_map=labels, ration_nem_mcal_kg=ration_nem, units=units)
    farms.update_farm(call, UpdateFarmRequest(farm=name, settings=settings))
    with progress_bars() as progress:
        call.service.pipeline.drain(call.farm(name), progress)


@farm_app.command("export")
def export_farm(name: str, out: Annotated[Path, typer.Option(help="A .zip file.", dir_okay=False)]) -> None:
    """Write all that is stored about a farm to one file."""
    from herdline.cli.compose import operator
    from herdline.runtime.whole_file import whole_file
    from herdline.service.readings import farm_export
    from herdline.v1.farms_pb2 import ExportFarmRequest

    if out.suffix.lower() != ".zip":
        raise InvalidError(f"{out}: the name must end in .zip")
    with progress_bars() as progress, whole_file(out) as file:
        parts = farm_export.export_farm(operator(), ExportFarmRequest(farm=name), progress)
        file.writelines(part.data for part in parts)
    typer.echo(f"Wrote {out.stat().st_size:,} bytes to {out}")


@farm_app.command("delete")
def delete_farm(name: str, yes: YesOption = False) -> None:
    """Delete a farm for good: its history, features, models and topic."""
    from herdline.cli.compose import operator
    from herdline.service.access import farms
    from herdline.v1.farms_pb2 import DeleteFarmRequest

    call = operator()
    call.farm(name)
    confirm = name if yes else typer.prompt(f"This deletes farm {name} for good. Type its name to go on")
    farms.delete_farm(call, DeleteFarmRequest(farm=name, confirm=confirm))
    typer.echo(f"Deleted farm {name}.")
