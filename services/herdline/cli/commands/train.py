"""`herdline train`."""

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
    seed: recipes.SeedOption = 0,
) -> None:
    """Train a model on the farm's history. It goes live if it beats the baseline on held-out data."""
    from herdline.cli.compose import operator
    from herdline.service.models import train_model

    call = operator()
    history, recipe = (
        call.farm(farm),
        recipes.recipe_for(call, farm, family, architecture, settings, source, seed),
    )
    with progress_bars() as progress:
        trained = train_model(history, recipe, progress)
        call.service.pipeline.drain(history, progress)
    metrics = trained.model.manifest.metrics
    typer.echo(
        f"{family} version {trained.model.key.version} ({recipe.architecture.name}): held-out error"
        f" {metrics['error']:.3f}, the baseline's {metrics['baseline_error']:.3f}."
        f" It is {'now live' if trained.live else 'stored, but not live'}."
    )
