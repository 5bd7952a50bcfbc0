"""`herdline imports`, `undo`, `remove` and `corrections`: taking back what was entered."""

from typing import TYPE_CHECKING, Annotated, Any

import typer

from herdline.cli.terminal import FarmOption, local_time, parse_time, progress_bars, show_table

if TYPE_CHECKING:
    from herdline.service.core import Call

app = typer.Typer()
YesOption = Annotated[bool, typer.Option("--yes", help="Do not ask first.")]


@app.command("imports")
def list_imports(farm: FarmOption) -> None:
    """List what was imported, when and by whom."""
    from herdline.cli.compose import operator

    call = operator()
    zone = call.farm(farm).farm.timezone

    def when(one: Any, name: str) -> str:
        return local_time(getattr(one, name).ToMicroseconds(), zone) if one.HasField(name) else ""

    def state(one: Any) -> str:
        return "undone" if one.HasField("undone") else "" if one.finished else "unfinished"

    rows = [
        (
            i.number,
            when(i, "time"),
            i.author,
            i.file_name,
            i.kind,
            f"{i.rows:,}",
            when(i, "first"),
            when(i, "last"),
            state(i),
        )
        for i in call.ask_all("Corrections.ListImports", farm=farm)[::-1]
    ]
    show_table("", ["import", "when", "who", "file", "kind", "rows", "first", "last", "state"], rows)


@app.command("undo")
def undo_import(
    farm: FarmOption,
    number: Annotated[
        int | None,
        typer.Argument(metavar="[IMPORT]", min=1, max=2**31 - 1, help="A number from `herdline imports`."),
    ] = None,
    yes: YesOption = False,
) -> None:
    """Undo an import: the newest, unless one is named. What it overwrote comes back."""
    from herdline.cli.compose import operator

    correct(operator(), "Corrections.UndoImport", yes, farm=farm, number=number)


@app.command("remove")
def remove_readings(
    farm: FarmOption,
    kind: Annotated[str, typer.Option(help="The kind of reading, such as water.", show_default=False)],
    animal: Annotated[str | None, typer.Option(help="Only this animal's.")] = None,
    barn: Annotated[str | None, typer.Option(help="Only this barn's own.")] = None,
    device: Annotated[str | None, typer.Option(help="Only this device's.")] = None,
    variable: Annotated[
        str | None, typer.Option(help="Of animal_values or barn_values, only this one.")
    ] = None,
    start: Annotated[
        str | None, typer.Option("--from", help="From this local time on, as in 2026-03-31T14:00.")
    ] = None,
    end: Annotated[str | None, typer.Option("--to", help="Up to this local time, which is left out.")] = None,
    yes: YesOption = False,
) -> None:
    """Remove readings for good. Features, answers and alerts follow."""
    from herdline.cli.compose import operator
    from herdline.domain.errors import InvalidError
    from herdline.wire.times import stamp

    call, names = operator(), {"animal": animal, "barn": barn, "device": device, "variable": variable}
    # In a script an empty name is a variable that was never set, and must not choose everything.
    for option, name in names.items():
        if name == "":
            raise InvalidError(f"--{option} is empty")
    zone, times = call.farm(farm).farm.timezone, {"start": start, "end": end}
    stamps = {name: stamp(parse_time(text, zone)) for name, text in times.items() if text is not None}
    correct(call, "Corrections.RemoveReadings", yes, farm=farm, kind=kind, **names, **stamps)


@app.command("corrections")
def list_corrections(farm: FarmOption) -> None:
    """List who corrected what, and when."""
    from herdline.cli.compose import operator

    call = operator()
    zone, found = call.farm(farm).farm.timezone, call.ask_all("Corrections.ListCorrections", farm=farm)
    rows = [(local_time(one.time.ToMicroseconds(), zone), one.author, one.what) for one in found[::-1]]
    show_table("", ["when", "who", "what"], rows)


def correct(call: "Call", method: str, yes: bool, **fields: Any) -> None:
    """Show a correction's preview and ask, unless told not to; then make it, and compute what follows."""
    from herdline.domain.variables import sentence

    def show(result: Any, opening: str) -> None:
        for line in (*([opening + result.what] if result.what else ()), *result.notes):
            typer.echo(sentence(line))

    if not yes:
        show(preview := call.ask(method, validate_only=True, **fields), "this will ")
        if not preview.what:
            return
        typer.confirm("Go on?", abort=True)
        if preview.import_number:  # Another import may have come while the person was reading.
            fields["number"] = preview.import_number
    show(call.ask(method, **fields), "")
    with progress_bars() as progress:
        call.service.pipeline.drain(call.farm(fields["farm"]), progress)
