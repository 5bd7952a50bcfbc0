"""`herdline import`."""

from pathlib import Path
from typing import Annotated

import typer

from herdline.cli.terminal import FarmOption, progress_bars
from herdline.domain.errors import InvalidError

app = typer.Typer()
_REJECTS_SHOWN = 20


@app.command("import")
def import_files(
    files: Annotated[list[Path], typer.Argument(exists=True, dir_okay=False)], farm: FarmOption
) -> None:
    """Import CSV or Parquet files, then compute features and predictions.

    Good rows go in even where others are rejected; the exit status is then 1.
    """
    from herdline.cli.compose import operator
    from herdline.service.imports import import_file

    call, failed = operator(), False
    pipeline, history = call.service.pipeline, call.farm(farm)
    with progress_bars() as progress:
        for path in files:
            try:
                result = import_file(pipeline, history, path, progress)
            except InvalidError as error:
                typer.echo(str(error), err=True)
                failed = True
                continue
            for reject in result.rejects[:_REJECTS_SHOWN]:
                typer.echo(f"{path.name} row {reject.row}: {reject.reason}", err=True)
            rejected = f", {result.rejected:,} rejected" if result.rejected else ""
            typer.echo(f"{path.name}: {result.accepted:,} rows of {result.kind or 'readings'}{rejected}")
            failed |= result.rejected > 0
        pipeline.drain(history, progress)
    raise typer.Exit(int(failed))
