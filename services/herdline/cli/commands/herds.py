"""`herdline animal`, `barn`, `device`, `assign` and `unassign`."""

import sys
from typing import TYPE_CHECKING, Annotated, Any

import typer

from herdline.cli.commands.corrections import YesOption, correct
from herdline.cli.terminal import FarmOption, local_time, parse_time, progress_bars, show_table

if TYPE_CHECKING:
    from google.protobuf.timestamp_pb2 import Timestamp

    from herdline.service.core import Call

app = typer.Typer()
animal_app = typer.Typer(no_args_is_help=True, help="Register, list, correct and delete animals.")
barn_app = typer.Typer(no_args_is_help=True, help="Register, list, rename and delete barns.")
device_app = typer.Typer(no_args_is_help=True, help="List devices and their assignments.")
app.add_typer(animal_app, name="animal")
app.add_typer(barn_app, name="barn")
app.add_typer(device_app, name="device")

Ids = list[str] | None


@animal_app.command("set")
def set_animal(
    name: str,
    farm: FarmOption,
    eid: Annotated[str, typer.Option(help="Its electronic ear tag.")] = "",
    add_id: Annotated[Ids, typer.Option(help="Another id that readings may give for it.")] = None,
    remove_id: Ids = None,
    species: str = "",
    breed: str = "",
    sex: str = "",
    birth_date: str = "",
    due_date: Annotated[str, typer.Option(help="When she is expected to give birth.")] = "",
    parity: Annotated[
        int | None, typer.Option(min=0, max=1000, help="How often she has given birth.")
    ] = None,
    barn: str = "",
    production_system: str = "",
    since: Annotated[str | None, typer.Option(help="When it entered that barn or system.")] = None,
    left: Annotated[str | None, typer.Option(help="When it left the farm.")] = None,
    left_reason: Annotated[str, typer.Option(help="Why it left, such as sold or died.")] = "",
) -> None:
    """Register an animal or change its record. What is left out keeps its value."""
    call = operator()
    traits = {"eid": eid, "species": species, "breed": breed, "sex": sex, "birth_date": birth_date}
    life = {"due_date": due_date, "parity": parity, "left_reason": left_reason}
    stay = {
        "barn": barn,
        "production_system": production_system,
        **stamps(call, farm, since=since, left=left),
    }
    _change(
        call,
        "Herds.SaveAnimal",
        farm,
        name=name,
        add_ids=add_id,
        remove_ids=remove_id,
        **traits,
        **life,
        **stay,
    )


@animal_app.command("list")
def list_animals(
    farm: FarmOption, barn: str = "", search: Annotated[str, typer.Option(help="Part of any id.")] = ""
) -> None:
    """Animals as they stand now."""
    found = operator().ask_all("Herds.ListAnimals", farm=farm, barn=barn, search=search)
    rows = ((a.name, a.eid, ", ".join(a.other_ids), a.species, a.barn, ", ".join(a.devices)) for a in found)
    show_table("", ["animal", "eid", "other ids", "species", "barn", "devices"], rows)


@barn_app.command("create")
def create_barn(name: str, farm: FarmOption) -> None:
    """Register a barn."""
    _change(operator(), "Herds.SaveBarn", farm, name=name)


@barn_app.command("list")
def list_barns(farm: FarmOption) -> None:
    """Barns as they stand now."""
    found = operator().ask_all("Herds.ListBarns", farm=farm)
    show_table("", ["barn", "animals", "devices"], ((b.name, b.animals, ", ".join(b.devices)) for b in found))


@device_app.command("list")
def list_devices(
    farm: FarmOption, unassigned: Annotated[bool, typer.Option("--unassigned", help="Only those.")] = False
) -> None:
    """Devices, each with its present holder."""
    found = operator().ask_all("Herds.ListDevices", farm=farm, unassigned=unassigned)
    show_table("", ["device", "animal", "barn"], ((d.name, d.animal, d.barn) for d in found))


@device_app.command("assignments")
def list_assignments(farm: FarmOption, device: str = "", animal: str = "", barn: str = "") -> None:
    """Who held each device, and when."""
    call = operator()
    zone = call.farm(farm).farm.timezone

    def shown(assignment: Any, time: str) -> str:
        return (
            local_time(getattr(assignment, time).ToMicroseconds(), zone) if assignment.HasField(time) else ""
        )

    found = call.ask_all("Farms.ListAssignments", farm=farm, device=device, animal=animal, barn=barn)
    rows = ((a.device, a.animal, a.barn, shown(a, "start"), shown(a, "end")) for a in found)
    show_table("", ["device", "animal", "barn", "start", "end"], rows)


@app.command()
def assign(
    device: str,
    farm: FarmOption,
    start: Annotated[str, typer.Option(help="From when. The same start again corrects that assignment.")],
    animal: str | None = None,
    barn: str | None = None,
    end: str | None = None,
) -> None:
    """Say which animal wore a device, or which barn held it. Its readings move with it.

    With --end it is a loan: afterwards the earlier holder has the device again.
    """
    if (animal is None) == (barn is None):
        raise typer.BadParameter("give either --animal or --barn")
    call = operator()
    assignment = {
        "device": device,
        "animal": animal,
        "barn": barn,
        **stamps(call, farm, start=start, end=end),
    }
    _change(call, "Farms.AssignDevice", farm, assignment=assignment)


@app.command()
def unassign(
    device: str,
    farm: FarmOption,
    start: Annotated[str, typer.Option(help="The assignment's start.")],
    yes: YesOption = False,
) -> None:
    """Take back an assignment that was a mistake. To end one, assign again with --end."""
    call = operator()
    yes = yes or not sys.stdin.isatty()  # It loses no reading, so a script need not say yes.
    correct(call, "Farms.DeleteAssignment", yes, farm=farm, device=device, **stamps(call, farm, start=start))


def operator() -> "Call":
    from herdline.cli import compose

    return compose.operator()


def stamps(call: "Call", farm: str, **texts: str | None) -> dict[str, "Timestamp"]:
    from herdline.wire.times import stamp

    zone = call.farm(farm).farm.timezone
    return {name: stamp(parse_time(text, zone)) for name, text in texts.items() if text}


def _change(call: "Call", method: str, farm: str, **fields: Any) -> None:
    call.ask(method, farm=farm, **fields)
    with progress_bars() as progress:
        call.service.pipeline.drain(call.farm(farm), progress)
