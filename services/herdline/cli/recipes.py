"""The options that `train` and `evaluate` share."""

from typing import TYPE_CHECKING, Annotated

import typer

from herdline.domain.errors import InvalidError

if TYPE_CHECKING:
    from herdline.service.core import Call
    from herdline.training.recipe import Recipe

FamilyArgument = Annotated[
    str, typer.Argument(help="behavior, stress, animal_state, barn_climate or intake.")
]
ArchitectureOption = Annotated[str | None, typer.Option(help="Left out: the family's default.")]
SettingsOption = Annotated[list[str] | None, typer.Option("--set", help="NAME=VALUE, such as epochs=10.")]
FromOption = Annotated[str | None, typer.Option("--from", help="Start from this farm's live model.")]
SeedOption = Annotated[int, typer.Option(min=0, max=2**31 - 1)]


def recipe_for(
    call: "Call",
    farm: str,
    family: str,
    architecture: str | None,
    settings: list[str] | None,
    source: str | None,
    seed: int,
) -> "Recipe":
    from herdline.service.models import model_to_start_from
    from herdline.training.recipe import Recipe, setting_from

    for item in settings or ():
        if "=" not in item:
            raise InvalidError(f"--set takes NAME=VALUE, such as epochs=10, not {item!r}")
    start = model_to_start_from(call.farm(source), call.farm(farm), family) if source else None
    given = {name: setting_from(text) for name, _, text in (item.partition("=") for item in settings or ())}
    return Recipe.of(family, architecture, given, seed, start)
