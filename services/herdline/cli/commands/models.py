"""`herdline model`."""

from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

import typer

from herdline.cli.recipes import FamilyArgument
from herdline.cli.terminal import FarmOption, local_time, progress_bars, show_table
from herdline.domain.errors import InvalidError

if TYPE_CHECKING:
    from herdline.service.core import Call
    from herdline.v1.models_pb2 import Accuracy, LiveModel

app = typer.Typer()
model_app = typer.Typer(
    no_args_is_help=True, help="List, compare, promote, roll back, export and import models."
)
app.add_typer(model_app, name="model")

VersionOption = Annotated[
    int, typer.Option(min=0, max=2**31 - 1, help="Left out: the live one.", show_default=False)
]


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
    for version in found.versions:
        if version.HasField("origin"):
            typer.echo(f"{version.model.family} {version.model.version}: {version.origin.description}")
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


@model_app.command("export")
def export_model(
    family: FamilyArgument,
    farm: FarmOption,
    out: Annotated[Path, typer.Option(help="The file to write, such as behavior.zip.", dir_okay=False)],
    version: VersionOption = 0,
    note: Annotated[str, typer.Option(help="What those who import it are told about it.")] = "",
) -> None:
    """Write a trained model to a file, which names no farm or animal."""
    from herdline.cli.compose import operator
    from herdline.runtime.whole_file import whole_file

    parts = operator().ask("Models.ExportModel", farm=farm, family=family, version=version, note=note)
    with whole_file(out) as file:
        file.writelines(part.data for part in parts)
    typer.echo(f"Wrote {out.stat().st_size:,} bytes to {out}")


@model_app.command("import")
def import_model(
    file: Annotated[Path, typer.Argument(exists=True, dir_okay=False)], farm: FarmOption
) -> None:
    """Add an exported model to a farm. It goes live unless the live one has learned from this farm."""
    from herdline.cli.compose import operator
    from herdline.models.untrusted.opening import FILE_BYTES_MAX

    call, name = operator(), file.name.encode(errors="replace").decode()
    with file.open("rb") as opened:
        found = call.ask("Models.ImportModel", farm=farm, name=name, encoded=opened.read(FILE_BYTES_MAX + 1))
    _answer_again(call, [farm])
    model, family = found.model, found.model.model.family
    state = "now live" if model.live else "stored, but not live"
    typer.echo(
        f"{family} version {found.version} ({model.model.architecture}) is {state}: {model.origin.description}."
    )
    if not model.live:
        typer.echo(
            f"To replace the farm's own: herdline model promote {family} {found.version} --farm {farm}"
        )
    if found.missing_inputs:
        typer.echo(f"It reads {', '.join(found.missing_inputs)}, which the farm has not sent.", err=True)


@model_app.command()
def default(
    family: Annotated[str | None, typer.Argument(help="Left out: list the defaults.")] = None,
    farm: Annotated[str | None, typer.Option(help="The farm whose model becomes the default.")] = None,
    version: VersionOption = 0,
    clear: Annotated[bool, typer.Option("--clear", help="Give new farms no model of this family.")] = False,
) -> None:
    """Give a farm's model to every farm that has none of its own, new ones too."""
    from herdline.cli.compose import operator

    if bool(farm) + clear != bool(family):
        raise InvalidError("give a family with either --farm or --clear, or nothing to list the defaults")
    call = operator()
    if clear:
        call.ask("Models.ClearDefaultModel", family=family)
    elif farm:
        given = call.ask("Models.SetDefaultModel", farm=farm, family=family, version=version).farms
        _answer_again(call, given)
        typer.echo(f"It answers on {', '.join(given) or 'no other farm yet'}, and will on every new farm.")
    found = call.ask("Models.ListDefaultModels").models
    show_table(
        "",
        ["family", "architecture", "origin"],
        ((m.family, m.architecture, m.origin.description) for m in found),
    )


def _answer_again(call: "Call", farms: list[str]) -> None:
    """In a cluster, the stream does this."""
    if call.service.settings.profile == "embedded":
        with progress_bars() as progress:
            for farm in farms:
                call.service.pipeline.drain(call.farm(farm), progress)


def _report(live: "LiveModel") -> None:
    typer.echo(
        f"{f'Version {live.version}' if live.version else 'The baseline'} now answers for {live.family}."
    )


def _error_text(accuracy: "Accuracy") -> str:
    if not accuracy.examples:
        return ""
    beside = f" (baseline {accuracy.baseline_error:.3f})" if accuracy.HasField("baseline_error") else ""
    return f"{accuracy.error:.3f}{beside}"
