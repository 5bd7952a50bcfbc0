"""`herdline model`."""

from typing import TYPE_CHECKING, Annotated, Any

import typer

from herdline.cli.recipes import FamilyArgument
from herdline.cli.terminal import FarmOption, local_time, show_table

if TYPE_CHECKING:
    from herdline.v1.models_pb2 import Accuracy, LiveModel

app = typer.Typer()
model_app = typer.Typer(no_args_is_help=True, help="List, compare, promote and roll back model versions.")
app.add_typer(model_app, name="model")


@model_app.command("list")
def list_models(
    farm: FarmOption,
    family: Annotated[str | None, typer.Argument(help="Left out: all.")] = None,
    as_json: Annotated[bool, typer.Option("--json", help="Print what the REST API would answer.")] = False,
) -> None:
    """The versions, with their errors held out and in use. Lower is better."""
    from herdline.cli.compose import operator
    from herdline.wire.json_form import to_json

    call = operator()
    found = call.ask("Models.ListModels", farm=farm, family=family)
    if as_json:
        typer.echo(to_json(found))
        return
    zone = call.farm(farm).farm.timezone
    rows = (
        (
            *(v.model.family, v.model.version, "live" * v.live),
            v.model.architecture + " (baseline)" * v.model.baseline + " (simulated)" * v.model.simulated,
            *(local_time(v.created.ToMicroseconds(), zone), _error_text(v.held_out), _error_text(v.in_use)),
        )
        for v in found.versions
    )
    show_table("", ["family", "version", "", "architecture", "created", "held out", "in use"], rows)
    if found.trainings:
        runs = ((t.family, local_time(t.time.ToMicroseconds(), zone), t.outcome) for t in found.trainings)
        show_table("The worker's last trainings", ["family", "time", "outcome"], runs)


@model_app.command()
def compare(
    family: FamilyArgument,
    versions: Annotated[list[int], typer.Argument(min=1, max=2**31 - 1)],
    farm: FarmOption,
) -> None:
    """Score versions on the same recent data, which none of them was trained on."""
    from herdline.cli.compose import operator

    found = operator().ask("Models.CompareModels", farm=farm, family=family, versions=versions)
    each = found.versions
    rows: list[list[Any]] = [
        ["architecture", *(v.model.architecture for v in each)],
        *(
            [name, *(v.settings.get(name) for v in each)]
            for name in sorted({n for v in each for n in v.settings})
        ),
        ["trained on", *(v.examples for v in each)],
        ["held out", *(_error_text(v.held_out) for v in each)],
        ["in use", *(_error_text(v.in_use) for v in each)],
    ]
    if found.scores:
        rows.append([f"on {found.scores[0].examples:,} unseen examples", *(s.error for s in found.scores)])
    show_table("", ["version", *(f"{v.model.version}{' (live)' * v.live}" for v in each)], rows)
    if found.not_scored:
        typer.echo(f"Not scored on the same data: {found.not_scored}.")


@model_app.command()
def promote(
    family: FamilyArgument, version: Annotated[int, typer.Argument(min=1, max=2**31 - 1)], farm: FarmOption
) -> None:
    """Let a version answer from now on, whatever its error."""
    from herdline.cli.compose import operator

    _report(operator().ask("Models.PromoteModel", farm=farm, family=family, version=version))


@model_app.command()
def rollback(family: FamilyArgument, farm: FarmOption) -> None:
    """Go back to what answered before the live version."""
    from herdline.cli.compose import operator

    _report(operator().ask("Models.RollBackModel", farm=farm, family=family))


def _report(live: "LiveModel") -> None:
    typer.echo(
        f"{f'Version {live.version}' if live.version else 'The baseline'} now answers for {live.family}."
    )


def _error_text(accuracy: "Accuracy") -> str:
    if not accuracy.examples:
        return ""
    beside = f" (baseline {accuracy.baseline_error:.3f})" if accuracy.HasField("baseline_error") else ""
    return f"{accuracy.error:.3f}{beside}"
