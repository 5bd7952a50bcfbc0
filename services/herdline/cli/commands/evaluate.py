"""`herdline evaluate`."""

from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from herdline.cli import recipes
from herdline.cli.terminal import FarmOption, parse_time, progress_bars, show_table
from herdline.domain.errors import InvalidError

if TYPE_CHECKING:
    import polars as pl

    from herdline.features.farm_data import FarmData
    from herdline.service.core import Call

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
    report: Annotated[
        Path | None,
        typer.Option(help="Draw predictions against the truth in this HTML file.", dir_okay=False),
    ] = None,
    settings: recipes.SettingsOption = None,
    source: recipes.FromOption = None,
    share: Annotated[
        float, typer.Option(min=0.001, max=1, help="Train on only this earliest share of the training data.")
    ] = 1,
    domains: Annotated[
        bool,
        typer.Option(
            "--leave-one-domain-out",
            help="Test a forecaster on each farm, season and barn: unseen, then after 5, 10 and 20% of it.",
        ),
    ] = False,
    others: Annotated[
        list[str] | None, typer.Option("--with", help="Another farm whose domains take part.")
    ] = None,
    seed: recipes.SeedOption = 0,
) -> None:
    """Train without the test data, and judge on it beside the baselines. No model is stored."""
    from herdline.cli import reports
    from herdline.cli.compose import operator
    from herdline.importers import table_files
    from herdline.service.exports import with_names
    from herdline.training import evaluate as evaluation
    from herdline.training.domains import leave_one_domain_out

    names = list(dict.fromkeys([farm, *(others or ())]))
    if source in names:
        raise InvalidError(
            f"the model of {source!r} has seen that farm's test data; start from another farm's"
        )
    if others and not domains:
        raise InvalidError("--with goes with --leave-one-domain-out")
    if domains and (test_from or out or share < 1):
        raise InvalidError(
            "--leave-one-domain-out makes its own splits: leave out --test-from, --share and --out"
        )
    if out:
        table_files.check_destination(out)
    if report:
        reports.check_destination(report)
    call = operator()
    recipe = recipes.recipe_for(call, farm, family, architecture, settings, source, seed)
    farms = [_farm_data(call, name) for name in names]
    data, answers = farms[0], None
    with progress_bars() as progress:
        if domains:
            tables = leave_one_domain_out(farms, recipe, progress)
        else:
            test_from_us = parse_time(test_from, data.farm.timezone) if test_from else None
            result = evaluation.evaluate(data, recipe, test_from_us, progress, share)
            tables, answers = result.tables, with_names(data.herd, recipe.family.subject, result.answers)
    notes = ["These figures are from simulated data."] if any(each.farm.simulated for each in farms) else []
    written = []
    if out and answers is not None:
        count = table_files.write(out, [_public(answers)], data.farm.timezone)
        written.append(f"Wrote {count:,} held-out predictions to {out}")
    if report:
        title = f"{family} ({recipe.architecture.name}) on {', '.join(names)}"
        reports.write(report, title, notes, tables, answers, data.farm.timezone)
        written.append(f"Wrote the report to {report}")
    for note in notes:
        typer.echo(f"{note}\n")
    for title, table in tables.items():
        show_table(title, table.columns, table.iter_rows())
    for line in written:
        typer.echo(line)


def _farm_data(call: "Call", name: str) -> "FarmData":
    from herdline.history import reader

    with call.farm(name).read() as tx:
        return reader.farm_data(tx)


def _public(answers: "pl.DataFrame") -> "pl.DataFrame":
    first = ["subject", "origin_us", "time_us", "target", "value"]
    return answers.select(*first, *(name for name in answers.columns if name not in (*first, "truth")))
