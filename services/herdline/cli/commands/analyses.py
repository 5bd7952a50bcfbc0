"""`herdline importance` and `herdline lags`."""

from pathlib import Path
from typing import Annotated

import typer

from herdline.cli import recipes
from herdline.cli.terminal import FarmOption, local_time, parse_time, progress_bars, show_table

app = typer.Typer()

_SIMULATED = "These figures are from simulated data.\n"


@app.command()
def importance(
    family: recipes.FamilyArgument,
    farm: FarmOption,
    architecture: recipes.ArchitectureOption = None,
    settings: recipes.SettingsOption = None,
    seed: recipes.SeedOption = 0,
    seeds: recipes.SeedsOption = 1,
) -> None:
    """What a model relies on: train it, and shuffle each group of inputs on held-out data. No model is stored."""
    from herdline.cli.compose import operator
    from herdline.service.models.evaluations import importance_study
    from herdline.v1.analyses_pb2 import MeasureImportanceRequest

    request = MeasureImportanceRequest(
        farm=farm,
        family=family,
        architecture=architecture,
        overrides=recipes.overrides(settings),
        seed=seed,
        seeds=seeds,
    )
    study = importance_study(operator(), request)
    with progress_bars() as progress:
        result = study.run(progress)
    if study.simulated:
        typer.echo(_SIMULATED)
    for title, table in result.tables.items():
        show_table(title, table.columns, table.iter_rows())


@app.command()
def lags(
    farm: FarmOption,
    variable: Annotated[
        str | None, typer.Option(help="An activity column. Left out: the first that the farm reports.")
    ] = None,
    hours: Annotated[
        int | None, typer.Option(min=0, max=10_000, help="The longest lag. Left out: 96.")
    ] = None,
    start: Annotated[str | None, typer.Option(help="Left out: 60 days before the end.")] = None,
    end: Annotated[str | None, typer.Option(help="Left out: after the newest activity.")] = None,
    out: Annotated[Path | None, typer.Option(help="Write every lag's figures here.", dir_okay=False)] = None,
) -> None:
    """How a barn's air correlates with its animals' activity some hours later."""
    import polars as pl

    from herdline.cli.compose import operator
    from herdline.importers import table_files
    from herdline.wire.times import stamp

    if out:
        table_files.check_destination(out)
    call = operator()
    zone = call.farm(farm).farm.timezone
    first, stop = (stamp(parse_time(text, zone)) if text else None for text in (start, end))
    found = call.ask(
        "Analyses.CorrelateLags", farm=farm, variable=variable, lag_h_max=hours, start=first, end=stop
    )
    table = pl.DataFrame(
        [
            (
                c.air,
                c.lag_h,
                c.pairs,
                c.correlation,
                c.without_routine if c.HasField("without_routine") else None,
            )
            for c in found.correlations
        ],
        {"air": str, "lag_h": int, "pairs": int, "correlation": float, "without_routine": float},
        orient="row",
    )
    if found.simulated:
        typer.echo(_SIMULATED)
    days = (
        local_time(time_us, zone)[:10]
        for time_us in (found.start.ToMicroseconds(), found.end.ToMicroseconds() - 1)
    )
    typer.echo(f"{found.variable} after the air, {' to '.join(days)}\n")
    for title, column in (("Strongest lag", "correlation"), ("Without the daily routine", "without_routine")):
        later = table.filter(pl.col("lag_h") >= 0).drop_nulls(column)
        peaks = later.group_by("air", maintain_order=True).agg(
            pl.col("lag_h", column, "pairs").get(pl.col(column).abs().arg_max())
        )
        show_table(title, ["air", "lag_h", "correlation", "pairs"], peaks.iter_rows())
    if out:
        typer.echo(f"Wrote {table_files.write(out, [table], zone):,} correlations to {out}")
