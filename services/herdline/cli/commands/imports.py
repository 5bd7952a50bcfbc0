"""`herdline import`."""

from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from herdline.cli.terminal import FarmOption, progress_bars, show_table
from herdline.domain.errors import InvalidError
from herdline.importers.options import Options

if TYPE_CHECKING:
    from herdline.v1.imports_pb2 import ImportFileResponse

app = typer.Typer()
_REJECTS_SHOWN = 20


@app.command("import")
def import_files(
    files: Annotated[list[Path], typer.Argument(exists=True, dir_okay=False)],
    farm: FarmOption,
    dry_run: Annotated[bool, typer.Option("--dry-run", help="Check and preview; store nothing.")] = False,
    mappings: Annotated[
        list[str] | None,
        typer.Option(
            "--map", help='A column and its unit, as in "Live Wt=weight_kg:lb". "Notes=" leaves one out.'
        ),
    ] = None,
    kind: Annotated[str, typer.Option(help="The kind of reading, where the columns fit several.")] = "",
    animal: Annotated[str, typer.Option(help="The animal of every row, such as a logger's wearer.")] = "",
    barn: Annotated[str, typer.Option(help="The barn of every row.")] = "",
    device: Annotated[str, typer.Option(help="The device of every row.")] = "",
    timezone: Annotated[
        str, typer.Option(help="The file's clock if not the farm's, as in UTC or +01:00.")
    ] = "",
    dates: Annotated[str, typer.Option(help="The order in 03/04/2026: dmy, mdy or ymd.")] = "",
    decimal: Annotated[str, typer.Option(help="The decimal mark: point or comma.")] = "",
    repeated_hour: Annotated[
        str, typer.Option(help="In the hour that a clock change repeats: first, second or order (both).")
    ] = "",
    period: Annotated[
        str, typer.Option(help="What each row covers: 10min, 1h, 1d and so on, or visits.")
    ] = "",
    sheet: Annotated[str, typer.Option(help="A workbook's sheet.")] = "",
    encoding: Annotated[str, typer.Option(help="A text file's encoding if not UTF-8, as in cp1252.")] = "",
    columns: Annotated[
        str,
        typer.Option(help="The columns in order, where there is no heading row: animal,time,weight_kg:lb."),
    ] = "",
    date: Annotated[str, typer.Option(help="The date of every row, where rows give none: 2026-09-21.")] = "",
) -> None:
    """Import delimited text, Excel, Parquet, JSON Lines or .gt3x files, then compute features and predictions.

    Good rows and values go in even where others are rejected; the exit status is then 1.
    """
    from herdline.cli.compose import operator
    from herdline.service.readings.imports import import_file
    from herdline.v1.imports_pb2 import ImportFileRequest

    options = Options(
        tuple(mappings or ()),
        kind,
        animal,
        barn,
        device,
        timezone,
        dates,
        decimal,
        repeated_hour,
        period,
        sheet,
        encoding,
        columns,
        date,
    )
    call, failed = operator(), False
    pipeline, history = call.service.pipeline, call.farm(farm)
    with progress_bars() as progress:
        for path in files:
            try:
                name = path.name.encode(errors="replace").decode()
                request = ImportFileRequest(farm=farm, name=name, validate_only=dry_run)
                work = partial(import_file, pipeline, history, path, options, dry_run, progress)
                result = call.recorded("Imports.ImportFile", request, work)
            except InvalidError as error:
                typer.echo(str(error), err=True)
                failed = True
                continue
            _report(path.name, result, dry_run)
            failed |= result.rejected > 0
        if not dry_run:
            pipeline.drain(history, progress)
    raise typer.Exit(int(failed))


def _report(name: str, result: "ImportFileResponse", dry_run: bool) -> None:
    for note in result.notes:
        typer.echo(f"{name}: {note}", err=True)
    for reject in result.rejects[:_REJECTS_SHOWN]:
        typer.echo(f"{name} row {reject.row}: {reject.reason}", err=True)
    if result.rejected > _REJECTS_SHOWN:
        typer.echo(f"{name}: and {result.rejected - _REJECTS_SHOWN:,} more rows with faults", err=True)
    if dry_run and result.preview:
        show_table("", result.preview_columns, (row.cells for row in result.preview))
    lost = result.rejected - result.partly_rejected
    rejected = f" ({result.partly_rejected:,} with a value left out)" if result.partly_rejected else ""
    rejected += f", {lost:,} rejected" if lost else ""
    rows = f"{result.accepted:,} {'row' if result.accepted == 1 else 'rows'}"
    typer.echo(f"{name}: {rows} of {result.kind}{rejected}{'; nothing was stored' if dry_run else ''}")
    if result.import_number:
        typer.echo(f"{name}: this is import {result.import_number}; `herdline undo` takes it back", err=True)
