"""The options that `train` and `evaluate` share."""

from typing import Annotated

import typer

from herdline.domain.errors import InvalidError

FamilyArgument = Annotated[
    str, typer.Argument(help="behavior, stress, animal_state, barn_climate or intake.")
]
ArchitectureOption = Annotated[str | None, typer.Option(help="Left out: the family's default.")]
SettingsOption = Annotated[list[str] | None, typer.Option("--set", help="NAME=VALUE, such as epochs=10.")]
FromOption = Annotated[str | None, typer.Option("--from", help="Start from this farm's live model.")]
SeedOption = Annotated[int, typer.Option(min=0, max=2**31 - 1)]
SeedsOption = Annotated[
    int, typer.Option(min=1, max=2**31 - 1, help="Run with this many seeds, for a mean and a spread.")
]


def overrides(settings: list[str] | None) -> dict[str, str]:
    for item in settings or ():
        if "=" not in item:
            raise InvalidError(f"--set takes NAME=VALUE, such as epochs=10, not {item!r}")
    return dict(item.split("=", 1) for item in settings or ())
