"""`herdline intake`."""

from typing import Annotated

import typer

from herdline.cli import recipes
from herdline.cli.commands import analyses
from herdline.cli.terminal import FarmOption, local_time, parse_time, show_table

app = typer.Typer()
intake_app = typer.Typer(no_args_is_help=True, help="Feed efficiency, and what the intake model relies on.")
app.add_typer(intake_app, name="intake")


@intake_app.command()
def residual(
    farm: FarmOption,
    start: Annotated[
        str | None, typer.Option(help="The first day. Left out: 70 days before the end.")
    ] = None,
    end: Annotated[
        str | None, typer.Option(help="The day after the last. Left out: up to the newest weighing.")
    ] = None,
    as_json: Annotated[bool, typer.Option("--json", help="Print what the REST API would answer.")] = False,
) -> None:
    """Residual feed intake: each animal's intake beyond what its weight and gain call for."""
    from herdline.cli.compose import operator
    from herdline.service.models.efficiency import list_residual_intake
    from herdline.v1.efficiency_pb2 import ListResidualIntakeRequest, ListResidualIntakeResponse
    from herdline.wire.json_form import to_json
    from herdline.wire.times import stamp

    call, whole = operator(), ListResidualIntakeResponse()
    zone = call.farm(farm).farm.timezone
    first, last = (stamp(parse_time(text, zone)) if text else None for text in (start, end))
    request = ListResidualIntakeRequest(farm=farm, start=first, end=last, page_size=10_000)
    while True:
        whole.next_page_token = ""
        whole.MergeFrom(list_residual_intake(call, request))
        request.page_token = whole.next_page_token
        if not request.page_token:
            break
    if as_json:
        typer.echo(to_json(whole))
        return
    rows = (
        (a.animal, *[""] * 6, f"not enough data: {a.not_enough_data}")
        if a.not_enough_data
        else (
            *(a.animal, f"{a.residual_kg:+.2f}", f"{a.lower_kg:+.2f} to {a.upper_kg:+.2f}"),
            f"{a.intake_kg:.2f}" + " (estimated)" * a.estimated,
            *(f"{a.weight_kg:.0f}", f"{a.gain_kg:.2f}", a.days, a.flag),
        )
        for a in whole.animals
    )
    days = (
        local_time(time_us, zone)[:10]
        for time_us in (whole.start.ToMicroseconds(), whole.end.ToMicroseconds() - 1)
    )
    title = f"kg a day {'of dry matter' if whole.target == 'dmi_kg' else 'as fed'}, {' to '.join(days)}"
    show_table(title, ["animal", "residual", "95% interval", "intake", "weight", "gain", "days", ""], rows)


@intake_app.command()
def importance(
    farm: FarmOption,
    architecture: recipes.ArchitectureOption = None,
    settings: recipes.SettingsOption = None,
    seed: recipes.SeedOption = 0,
    seeds: recipes.SeedsOption = 1,
) -> None:
    """The same as `herdline importance intake`."""
    analyses.importance("intake", farm, architecture, settings, seed, seeds)
