"""`herdline animal edit`, `delete`, `part` and `sources`, `herdline stay`, and `herdline barn rename` and `delete`."""

from typing import Annotated, Any

import typer

from herdline.cli.commands.corrections import YesOption, correct
from herdline.cli.commands.herds import animal_app, barn_app, operator, stamps
from herdline.cli.terminal import FarmOption, local_time, show_table

app = typer.Typer()
stay_app = typer.Typer(no_args_is_help=True, help="List, correct and delete an animal's stays.")
app.add_typer(stay_app, name="stay")

Start = Annotated[
    str | None, typer.Option(help="The stay's start, as `stay list` shows it. Leave it out if it has none.")
]


@animal_app.command("edit")
def edit_animal(
    name: str,
    farm: FarmOption,
    rename: Annotated[str, typer.Option(help="Its new name.")] = "",
    eid: Annotated[str, typer.Option(help="Its electronic ear tag.")] = "",
    species: str = "",
    breed: str = "",
    sex: str = "",
    birth_date: str = "",
    due_date: str = "",
    parity: Annotated[int | None, typer.Option(min=0, max=1000)] = None,
    left_reason: str = "",
    clear: Annotated[
        list[str] | None, typer.Option(help="A trait to empty, such as breed; or left, to take back a sale.")
    ] = None,
    yes: YesOption = False,
) -> None:
    """Rename an animal, or correct or clear its traits. This never registers a new one."""
    traits = {"eid": eid, "species": species, "breed": breed, "sex": sex, "birth_date": birth_date}
    life = {"due_date": due_date, "parity": parity, "left_reason": left_reason}
    _correct(
        "UpdateAnimal", yes, farm=farm, name=name, new_name=rename, clear=_fields(clear), **traits, **life
    )


@animal_app.command("delete")
def delete_animal(name: str, farm: FarmOption, yes: YesOption = False) -> None:
    """Delete an animal and its readings for good. For one that was sold, use `animal set --left`."""
    _correct("DeleteAnimal", yes, farm=farm, name=name)


@animal_app.command("part")
def part_animal(
    name: str,
    other_id: Annotated[str, typer.Argument(metavar="ID", help="The id that is not this animal's.")],
    farm: FarmOption,
    source: Annotated[
        list[int] | None,
        typer.Option(min=0, max=2**31, help="A number from `animal sources`, whose readings go with the id."),
    ] = None,
    yes: YesOption = False,
) -> None:
    """Take from an animal an id that was joined to it by mistake, with the readings that came under it."""
    _correct("PartAnimal", yes, farm=farm, name=name, id=other_id, sources=source)


@animal_app.command("sources")
def list_sources(name: str, farm: FarmOption) -> None:
    """The devices and ids under which an animal's readings came."""
    call = operator()
    found, zone = (
        call.ask("HerdEdits.ListSources", farm=farm, animal=name).sources,
        call.farm(farm).farm.timezone,
    )
    rows = ((s.number, s.id, s.device, ", ".join(s.kinds), *_times(zone, s, "first", "last")) for s in found)
    show_table("", ["source", "id", "device", "kinds", "first", "last"], rows)


@stay_app.command("list")
def list_stays(animal: str, farm: FarmOption) -> None:
    """An animal's stays, as they were entered."""
    call = operator()
    zone = call.farm(farm).farm.timezone
    found = call.ask("Readings.ListReadings", farm=farm, kind="animals", subjects=[animal]).batch.animals
    rows = ((*_times(zone, stay, "time", "left"), stay.barn, stay.production_system) for stay in found)
    show_table("", ["start", "left", "barn", "production system"], filter(any, rows))


@stay_app.command("edit")
def edit_stay(
    animal: str,
    farm: FarmOption,
    start: Start = None,
    since: Annotated[str | None, typer.Option(help="When it really began.")] = None,
    barn: str = "",
    production_system: str = "",
    left: Annotated[str | None, typer.Option(help="When the animal left the farm.")] = None,
    clear: Annotated[list[str] | None, typer.Option(help="since, barn, production_system or left.")] = None,
    yes: YesOption = False,
) -> None:
    """Correct a stay. What is left out keeps its value."""
    call = operator()
    times = stamps(call, farm, start=start, since=since, left=left)
    place = {"barn": barn, "production_system": production_system}
    correct(call, "HerdEdits.UpdateStay", yes, farm=farm, name=animal, clear=_fields(clear), **place, **times)


@stay_app.command("delete")
def delete_stay(animal: str, farm: FarmOption, start: Start = None, yes: YesOption = False) -> None:
    """Delete a stay. The one before it then goes on."""
    call = operator()
    correct(call, "HerdEdits.DeleteStay", yes, farm=farm, name=animal, **stamps(call, farm, start=start))


@barn_app.command("rename")
def rename_barn(name: str, new_name: str, farm: FarmOption, yes: YesOption = False) -> None:
    """Give a barn another name."""
    _correct("RenameBarn", yes, farm=farm, name=name, new_name=new_name)


@barn_app.command("delete")
def delete_barn(
    name: str,
    farm: FarmOption,
    into: Annotated[
        str | None, typer.Option(help="Another barn, which takes its stays and readings.")
    ] = None,
    yes: YesOption = False,
) -> None:
    """Delete a barn and its own readings for good. Its animals stay on the farm."""
    if into == "":
        raise typer.BadParameter("--into is empty")
    _correct("DeleteBarn", yes, farm=farm, name=name, into=into)


def _correct(method: str, yes: bool, **fields: Any) -> None:
    correct(operator(), f"HerdEdits.{method}", yes, **fields)


def _fields(options: list[str] | None) -> list[str]:
    return [option.replace("-", "_") for option in options or ()]


def _times(zone: str, message: Any, *fields: str) -> list[str]:
    return [
        local_time(getattr(message, f).ToMicroseconds(), zone) if message.HasField(f) else "" for f in fields
    ]
