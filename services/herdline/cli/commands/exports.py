"""`herdline export`."""

from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from herdline.cli.terminal import FarmOption, progress_bars

if TYPE_CHECKING:
    from herdline.service.readings.exports import Parts

app = typer.Typer()
export_app = typer.Typer(no_args_is_help=True, help="Write readings, features or predictions to a file.")
app.add_typer(export_app, name="export")

Out = Annotated[Path, typer.Option(help="A .parquet or .csv file.", dir_okay=False)]


@export_app.command()
def readings(farm: FarmOption, kind: Annotated[str, typer.Option(help="Such as weights.")], out: Out) -> None:
    """One kind of reading, in the columns that import takes."""
    from herdline.cli.compose import operator
    from herdline.domain.kinds import kind_named
    from herdline.service.readings import exports

    history = operator().farm(farm)
    _write(out, exports.readings(history, kind_named(kind)), history.farm.timezone)


@export_app.command()
def features(
    farm: FarmOption, view: Annotated[str, typer.Option(help="Such as animal_daily.")], out: Out
) -> None:
    """A view's features for every closed step."""
    from herdline.cli.compose import operator
    from herdline.features.views import view_named
    from herdline.service.readings import exports

    call, chosen = operator(), view_named(view)
    history = call.farm(farm)
    parts = exports.features(history, chosen, call.service.pipeline.around.schedule)
    named = ((exports.by_subject(table, chosen), done) for table, done in parts)
    _write(out, named, history.farm.timezone)


@export_app.command()
def predictions(
    farm: FarmOption, family: Annotated[str, typer.Option(help="Such as behavior.")], out: Out
) -> None:
    """A family's stored answers."""
    from herdline.cli.compose import operator
    from herdline.models.family import family_named
    from herdline.service.readings import exports

    history = operator().farm(farm)
    _write(out, exports.answers(history, family_named(family)), history.farm.timezone)


@export_app.command()
def offline(farm: FarmOption) -> None:
    """Every view's rows, as Parquet files for Feast's file store. Herdline's own offline store needs none."""
    from herdline.cli.compose import operator
    from herdline.service.readings import exports

    call = operator()
    service = call.service
    with progress_bars() as progress:
        exports.offline_features(
            call.farm(farm), service.pipeline.around.schedule, service.settings.data_dir, progress
        )


def _write(out: Path, parts: "Parts", timezone: str) -> None:
    from herdline.importers import table_files
    from herdline.service.readings.exports import reporting

    with progress_bars() as progress:
        rows = table_files.write(out, reporting(parts, out.name, progress), timezone)
    typer.echo(f"Wrote {rows:,} rows to {out}")
