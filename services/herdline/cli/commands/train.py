"""`herdline train`."""

import json
from typing import Annotated

import typer

from herdline.cli import recipes
from herdline.cli.terminal import FarmOption, progress_bars

app = typer.Typer()


@app.command()
def train(
    family: recipes.FamilyArgument,
    farm: FarmOption,
    architecture: recipes.ArchitectureOption = None,
    settings: recipes.SettingsOption = None,
    source: recipes.FromOption = None,
    others: Annotated[list[str] | None, typer.Option("--with", help="Learn from this farm too.")] = None,
    seed: recipes.SeedOption = 0,
    tune: Annotated[
        int, typer.Option(min=0, max=1000, help="Try this many settings first, with Optuna.")
    ] = 0,
) -> None:
    """Train a model on the farm's history. It goes live if it beats the baseline and the live one."""
    from herdline.cli.compose import operator
    from herdline.service.models.training import asked_recipe, other_farms, train_model
    from herdline.v1.models_pb2 import TrainModelRequest

    call = operator()
    request = TrainModelRequest(
        farm=farm,
        family=family,
        architecture=architecture,
        overrides=recipes.overrides(settings),
        seed=seed,
        from_farm=source,
        with_farms=others,
    )
    history, recipe = call.farm(farm), asked_recipe(request, call.farm)
    pooled = other_farms(request, call.farm)
    with progress_bars() as progress:
        trained = call.recorded(
            "Models.TrainModel", request, lambda: train_model(history, recipe, progress, tune, pooled)
        )
        if call.service.settings.profile == "embedded":
            call.service.pipeline.drain(history, progress)
    if tune:
        chosen = trained.model.manifest.config["hyper"]
        typer.echo(
            "Chosen: " + " ".join(f"--set {name}={json.dumps(value)}" for name, value in chosen.items())
        )
    typer.echo(f"{family} {trained.outcome}.")
