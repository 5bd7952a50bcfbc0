"""`herdline event`: changing and deleting one event."""

from typing import TYPE_CHECKING, Annotated, Any

import typer

from herdline.cli.commands.corrections import YesOption, correct
from herdline.cli.terminal import FarmOption, parse_time
from herdline.domain.errors import InvalidError

if TYPE_CHECKING:
    from herdline.service.core import Call
    from herdline.v1.readings_pb2 import Event

app = typer.Typer()
event_app = typer.Typer(no_args_is_help=True, help="Change or delete one event.")
app.add_typer(event_app, name="event")

Name = Annotated[str, typer.Argument(metavar="EVENT", help="Its name, such as treatment.")]
Time = Annotated[str, typer.Option(help="Its local time, as in 2026-03-31T14:00.", show_default=False)]
Animal = Annotated[str, typer.Option(help="Its animal.")]
Barn = Annotated[str, typer.Option(help="Or its barn.")]
Detail = Annotated[str, typer.Option(help="Where several events fit, the one with this.")]


@event_app.command("delete")
def delete_event(
    name: Name,
    farm: FarmOption,
    time: Time,
    animal: Animal = "",
    barn: Barn = "",
    state: Detail = "",
    note: Detail = "",
    dose: Detail = "",
    yes: YesOption = False,
) -> None:
    """Delete one event."""
    from herdline.cli.compose import operator

    call = operator()
    event = _event(
        call, farm, event=name, time=time, animal=animal, barn=barn, state=state, note=note, dose=dose
    )
    correct(call, "Corrections.DeleteEvent", yes, farm=farm, event=event)


@event_app.command("edit")
def edit_event(
    name: Name,
    farm: FarmOption,
    time: Time,
    changes: Annotated[
        list[str], typer.Option("--set", help="COLUMN=VALUE, such as dose=20mL; COLUMN= empties it.")
    ],
    animal: Animal = "",
    barn: Barn = "",
    state: Detail = "",
    note: Detail = "",
    dose: Detail = "",
    yes: YesOption = False,
) -> None:
    """Change some columns of one event."""
    from herdline.cli.compose import operator
    from herdline.service.corrections.event_edits import stored_event

    call, given = operator(), dict(change.partition("=")[::2] for change in changes)
    event = _event(
        call, farm, event=name, time=time, animal=animal, barn=barn, state=state, note=note, dose=dose
    )
    new, corrected = _event(call, farm, **given), stored_event(call.farm(farm), event)
    for column in (*given, *(("animal", "barn", "device") if {"animal", "barn"} & set(given) else ())):
        corrected.ClearField(column)
    corrected.MergeFrom(new)
    correct(call, "Corrections.UpdateEvent", yes, farm=farm, event=event, corrected=corrected)


def _event(call: "Call", farm: str, /, **columns: Any) -> "Event":
    from herdline.service.corrections.event_edits import typed_event
    from herdline.v1.readings_pb2 import Event

    if unknown := columns.keys() - (known := Event.DESCRIPTOR.fields_by_name.keys()):
        raise InvalidError(f"an event has no column {min(unknown)!r}: choose from {', '.join(known)}")
    text = columns.pop("time", "")
    return typed_event(parse_time(text, call.farm(farm).farm.timezone) if text else None, columns)
