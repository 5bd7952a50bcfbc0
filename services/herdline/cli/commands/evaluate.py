"""`herdline evaluate`."""

from pathlib import Path
from typing import Annotated

import typer

from herdline.cli import recipes
from herdline.cli.terminal import FarmOption, parse_time, progress_bars, show_table

app = typer.Typer()


@app.command()
def evaluate(
    family: recipes.FamilyArgument,
    farm: FarmOption,
    architecture: recipes.ArchitectureOption = None,
    test_from: Annotated[str | None, typer.Option(help="Test on what follows this time.")] = None,
    out: Annotated[
        Path | None, typer.Option(help="Write the held-out predictions here.", dir_okay=False)
    ] = None,
    settings: recipes.SettingsOption = None,
    source: recipes.FromOption = None,
    seed: recipes.SeedOption = 0,
) -> None:
    """Train without the test data, and judge on it beside the baselines. No model is stored."""
    from herdline.cli.compose import operator
    from herdline.history import reader
    from herdline.importers import table_files
    from herdline.service.exports import with_names
    from herdline.training import evaluate as evaluation

    if out:
        table_files.check_destination(out)
    call = operator()
    recipe = recipes.recipe_for(call, farm, family, architecture, settings, source, seed)
    with call.farm(farm).read() as tx:
        data = reader.farm_data(tx)
    test_from_us = parse_time(test_from, data.farm.timezone) if test_from else None
    with progress_bars() as progress:
        result = evaluation.evaluate(data, recipe, test_from_us, progress)
    if data.farm.simulated:
        typer.echo("These figures are from simulated data.\n")
    for title, table in result.tables.items():
        show_table(title, table.columns, table.iter_rows())
    if out:
        answers = with_names(data.herd, recipe.family.subject, result.answers)
        first = ["subject", "origin_us", "time_us", "target", "value"]
        ordered = answers.select(*first, *(name for name in answers.columns if name not in (*first, "truth")))
        typer.echo(
            f"Wrote {table_files.write(out, [ordered], data.farm.timezone):,} held-out predictions to {out}"
        )
