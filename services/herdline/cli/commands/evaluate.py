"""`herdline evaluate FAMILY` and `herdline evaluate alerts`."""

from pathlib import Path
from typing import Annotated, Any

import typer
from typer.core import TyperCommand

from herdline.cli import alert_evaluation, recipes
from herdline.cli.terminal import FarmOption, parse_time, progress_bars, show_table
from herdline.domain.errors import InvalidError

app = typer.Typer()


class _AlertsOrFamily(TyperCommand):
    """`evaluate alerts` has options of its own, and its `--from` is a time where a family's is a farm."""

    def make_context(self, info_name: str | None, args: list[str], parent: Any = None, **extra: Any) -> Any:
        if args[:1] == ["alerts"]:
            command = typer.main.get_command(alert_evaluation.app)
            return command.make_context(f"{info_name} alerts", args[1:], parent, **extra)
        return super().make_context(info_name, args, parent, **extra)


@app.command(cls=_AlertsOrFamily)
def evaluate(
    family: recipes.FamilyArgument,
    farm: FarmOption,
    architecture: recipes.ArchitectureOption = None,
    test_from: Annotated[str | None, typer.Option(help="Test on what follows this time.")] = None,
    out: Annotated[
        Path | None, typer.Option(help="Write the held-out predictions and their truth here.", dir_okay=False)
    ] = None,
    report: Annotated[
        Path | None,
        typer.Option(help="Draw confusion, residuals and predictions in this HTML file.", dir_okay=False),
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
            help="Test on each farm, season and barn: unseen, then after 5, 10 and 20% of it.",
        ),
    ] = False,
    others: Annotated[
        list[str] | None, typer.Option("--with", help="Another farm whose domains take part.")
    ] = None,
    seed: recipes.SeedOption = 0,
    seeds: recipes.SeedsOption = 1,
) -> None:
    """Train without the test data, and judge on it beside the baselines. No model is stored.

    `herdline evaluate alerts` judges the alert rules instead, on the farm's logged events.
    """
    from herdline.cli import reports
    from herdline.cli.compose import operator
    from herdline.importers import table_files
    from herdline.service.models.study import Study, write_predictions
    from herdline.v1.models_pb2 import EvaluateModelRequest
    from herdline.wire.times import stamp

    if family == "alerts":
        raise InvalidError("write the options after it: herdline evaluate alerts --farm NAME")
    if out:
        table_files.check_destination(out)
    if report:
        reports.check_destination(report)
    call = operator()
    timezone = call.farm(farm).farm.timezone
    request = EvaluateModelRequest(
        farm=farm,
        family=family,
        architecture=architecture,
        overrides=recipes.overrides(settings),
        seed=seed,
        seeds=seeds,
        from_farm=source,
        test_from=stamp(parse_time(test_from, timezone)) if test_from else None,
        share=share,
        keep_predictions=bool(out or report),
        leave_one_domain_out=domains,
        with_farms=others,
    )
    study = Study.of(request, call.farm)
    with progress_bars() as progress:
        result = study.run(progress)
    notes = ["These figures are from simulated data."] if study.simulated else []
    if seeds > 1:
        notes.append(f"Each figure is a mean over the seeds {study.seeds[0]} to {study.seeds[-1]}.")
    written = []
    if out and result.answers is not None:
        count = write_predictions(out, result.answers, timezone)
        written.append(f"Wrote {count:,} held-out predictions to {out}")
    if report:
        names = ", ".join(each.farm.name for each in study.farms)
        title = f"{family} ({study.recipe.architecture.name}) on {names}"
        reports.write(
            report, title, notes, result.tables, result.answers, study.recipe.family.class_names, timezone
        )
        written.append(f"Wrote the report to {report}")
    for note in notes:
        typer.echo(f"{note}\n")
    for title, table in result.tables.items():
        show_table(title, table.columns, table.iter_rows())
    for line in written:
        typer.echo(line)
