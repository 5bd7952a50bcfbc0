"""`herdline device-type` and `herdline mqtt`."""

from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from herdline.cli.terminal import FarmOption, show_table
from herdline.domain.errors import InvalidError

if TYPE_CHECKING:
    from herdline.v1.uplinks_pb2 import DeviceType

app = typer.Typer()
type_app = typer.Typer(no_args_is_help=True, help="Say how LoRaWAN devices' decoded fields become readings.")
app.add_typer(type_app, name="device-type")

_REASONS_SHOWN = 5
TypeName = Annotated[str, typer.Argument(help="As `herdline device-type list` shows it.")]


@type_app.command("set")
def set_type(
    name: TypeName,
    farm: FarmOption,
    kind: Annotated[str, typer.Option(help="The kind of reading, such as climate.")] = "",
    fields: Annotated[
        list[str] | None, typer.Option("--map", help='A field, its column and unit: "air.temp=temp_c:F".')
    ] = None,
    period_s: Annotated[int, typer.Option(min=0, max=90_000, help="How long each reading covers.")] = 0,
    file: Annotated[Path | None, typer.Option(help="The whole mapping as JSON, as the API takes it.")] = None,
    ignore: Annotated[bool, typer.Option("--ignore", help="Store nothing of this type's uplinks.")] = False,
) -> None:
    """Add or replace a device type, and read the uplinks that were waiting for it."""
    from herdline.cli.compose import operator
    from herdline.v1.uplinks_pb2 import DeviceType

    if [bool(kind or fields or period_s), bool(file), ignore].count(True) != 1:
        raise InvalidError("give --kind with --map, or --file, or --ignore")
    device_type = _from_file(file) if file else DeviceType()
    device_type.name = name
    if not (file or ignore):
        mapping = device_type.readings.add(kind=kind, period_s=period_s)
        for text in fields or ():
            field, _, target = text.rpartition("=")
            if not field:
                raise InvalidError(f"write --map {text!r} as FIELD=COLUMN or FIELD=COLUMN:UNIT")
            column, _, unit = target.partition(":")
            mapping.columns.add(column=column, field=field, unit=unit)
    call = operator()
    result = call.ask("Uplinks.SetDeviceType", farm=farm, device_type=device_type)
    typer.echo(f"Device type {name} is set.")
    if result.accepted or result.rejected:
        call.service.pipeline.drain(call.farm(farm))
        typer.echo(f"Its waiting uplinks gave {result.accepted:,} readings and {result.rejected:,} rejects.")
    for reason in list(dict.fromkeys(result.reasons))[:_REASONS_SHOWN]:
        typer.echo(f"  {reason}")


@type_app.command("list")
def list_types(
    farm: FarmOption,
    as_json: Annotated[bool, typer.Option("--json", help="Print what the REST API would answer.")] = False,
) -> None:
    """The farm's device types, and those whose uplinks are waiting for a mapping."""
    from herdline.cli.compose import operator
    from herdline.wire.json_form import to_json

    found = operator().ask("Uplinks.ListDeviceTypes", farm=farm)
    if as_json:
        typer.echo(to_json(found))
        return
    rows: list[tuple[str, ...]] = []
    for known in found.device_types:
        own = [(known.name, m.kind, c.field, c.column, c.unit) for m in known.readings for c in m.columns]
        rows += own or [(known.name, "(ignored)", "", "", "")]
    show_table("", ["type", "kind", "field", "column", "unit"], rows)
    if waiting := [(own.name, own.devices, own.uplinks, own.example) for own in found.waiting]:
        show_table("Waiting for a mapping", ["type", "devices", "uplinks", "decoded fields"], waiting)


@type_app.command("delete")
def delete_type(name: TypeName, farm: FarmOption) -> None:
    """Delete a device type. Its readings stay, and its later uplinks wait."""
    from herdline.cli.compose import operator

    operator().ask("Uplinks.DeleteDeviceType", farm=farm, name=name)
    typer.echo(f"Device type {name} is deleted.")


@app.command()
def mqtt(
    farm: FarmOption,
    topics: Annotated[
        list[str], typer.Option("--topic", help="A topic to subscribe to; + and # are wildcards.")
    ],
    client_id: Annotated[str, typer.Option(help="Left out, it follows from the farm and the topics.")] = "",
) -> None:
    """Take a farm's uplinks and readings from the broker in HERDLINE_MQTT_URL, until stopped."""
    from contextlib import closing

    from herdline.cli.compose import operator
    from herdline.cli.processes import in_background, stop_signal
    from herdline.gateway.mqtt import Bridge
    from herdline.runtime.telemetry.start import start

    stop, call = stop_signal(), operator()
    start(call.service.settings, "mqtt")
    with (
        closing(Bridge(call, farm, topics, client_id)) as bridge,
        in_background("mqtt", bridge.step, stop, vital=True),
    ):
        stop.wait()


def _from_file(path: Path) -> "DeviceType":
    import json

    from herdline.v1.uplinks_pb2 import DeviceType
    from herdline.wire import json_input

    try:
        document = json.loads(path.read_bytes())
    except (ValueError, RecursionError) as error:
        raise InvalidError(f"{path.name} is not valid JSON: {error}") from None
    if not isinstance(document, dict):
        raise InvalidError(f'{path.name} must hold a JSON object, as in {{"readings": [...]}}')
    return json_input.parse(document, DeviceType(), "a device type")
