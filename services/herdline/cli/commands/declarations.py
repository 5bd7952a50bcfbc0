"""`herdline variable` and `herdline feature`: a farm's own variables and features."""

from typing import Annotated, Any

import typer

from herdline.cli.commands.corrections import YesOption, correct
from herdline.cli.terminal import FarmOption, progress_bars, show_table

app = typer.Typer()
variable_app = typer.Typer(no_args_is_help=True, help="Declare, list and delete a farm's own variables.")
feature_app = typer.Typer(no_args_is_help=True, help="Declare, list and delete a farm's own features.")
app.add_typer(variable_app, name="variable")
app.add_typer(feature_app, name="feature")

ViewOption = Annotated[str, typer.Option(help="animal_daily, animal_hourly, barn_climate or farm_weather.")]


@variable_app.command("set")
def set_variable(
    name: Annotated[str, typer.Argument(help="Such as methane_g.")],
    farm: FarmOption,
    type_: Annotated[
        str | None,
        typer.Option("--type", help="amount, if a day's readings add up; level, if they are averaged."),
    ] = None,
    unit: Annotated[str | None, typer.Option(help="For charts and headings, such as g.")] = None,
    low: Annotated[float | None, typer.Option(help="A value below this is rejected.")] = None,
    high: Annotated[float | None, typer.Option(help="A value above this is rejected.")] = None,
    subject: Annotated[str | None, typer.Option(help="animal, which is the default, or barn.")] = None,
    label: Annotated[str | None, typer.Option(help="The title of its chart.")] = None,
) -> None:
    """Declare a variable, or change one. What is left out stays as it is."""
    fields = {"type": type_, "unit": unit, "low": low, "high": high, "subject": subject, "label": label}
    saved = _change("Declarations.SetVariable", farm, name=name, **fields)
    typer.echo(f"Declared {saved.name}, {saved.subject}s' {saved.type} from {saved.low:g} to {saved.high:g}.")


@variable_app.command("list")
def list_variables(farm: FarmOption) -> None:
    """List the variables that a farm has declared."""
    rows = [
        (one.name, one.subject, one.type, one.unit, f"{one.low:g}", f"{one.high:g}", one.label)
        for one in _declared(farm).variables
    ]
    show_table("", ["name", "subject", "type", "unit", "low", "high", "label"], rows)


@variable_app.command("delete")
def delete_variable(name: str, farm: FarmOption, yes: YesOption = False) -> None:
    """Delete a variable for good, with its values and the features over it."""
    from herdline.cli.compose import operator

    correct(operator(), "Declarations.DeleteVariable", yes, farm=farm, name=name)


@feature_app.command("add")
def add_feature(
    variable: Annotated[str, typer.Argument(help="Built in or declared, such as rumination_min.")],
    transform: Annotated[str, typer.Argument(help="Such as mean, sum, sd, min, max, last, lag or delta.")],
    farm: FarmOption,
    window: Annotated[str, typer.Argument(help="Hours or days, as in 12h and 14d.")] = "",
    view: ViewOption = "animal_daily",
) -> None:
    """Declare a feature. It has its values at once, for all of the farm's past too."""
    fields = {"view": view, "variable": variable, "transform": transform, "window": window}
    typer.echo(f"Declared {view}:{_change('Declarations.AddFeature', farm, **fields).name}.")


@feature_app.command("list")
def list_features(farm: FarmOption) -> None:
    """List the features that a farm has declared."""
    columns = ["view", "name", "variable", "transform", "window"]
    show_table("", columns, ([getattr(one, name) for name in columns] for one in _declared(farm).features))


@feature_app.command("delete")
def delete_feature(name: str, farm: FarmOption, view: ViewOption = "animal_daily") -> None:
    """Delete a declared feature. No reading is lost, so it can be added again."""
    _change("Declarations.DeleteFeature", farm, view=view, name=name)
    typer.echo(f"Deleted {view}:{name}.")


def _declared(farm: str) -> Any:
    from herdline.cli.compose import operator

    return operator().ask("Declarations.ListDeclarations", farm=farm)


def _change(method: str, farm: str, **fields: Any) -> Any:
    """In a cluster the stream brings the online features up to date. Here no server need be running."""
    from herdline.cli.compose import operator

    call = operator()
    answer = call.ask(method, farm=farm, **fields)
    if call.service.settings.profile == "embedded":
        with progress_bars() as progress:
            call.service.pipeline.drain(call.farm(farm), progress)
    return answer
