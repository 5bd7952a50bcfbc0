"""`herdline lists`."""

from typing import TYPE_CHECKING, Annotated

import typer

from herdline.cli.terminal import FarmOption, local_time, show_table

if TYPE_CHECKING:
    from herdline.v1.life_pb2 import Lists

app = typer.Typer()


@app.command()
def lists(
    farm: FarmOption,
    barn: Annotated[str, typer.Option(help="Only the animals in this barn.")] = "",
    as_json: Annotated[bool, typer.Option("--json", help="Print the lists as the REST API would.")] = False,
) -> None:
    """The animals that are in heat, due, fresh or under treatment, with their withholding dates."""
    from herdline.cli.compose import operator
    from herdline.service.herd.lives import LIST_MAX
    from herdline.wire.json_form import to_json

    call = operator()
    history = call.farm(farm)
    if call.service.settings.profile == "embedded":
        call.service.pipeline.drain(history)
    found = call.ask("Lives.GetLists", farm=farm, barn=barn, page_size=LIST_MAX)
    if as_json:
        typer.echo(to_json(found))
    else:
        _show(found, history.farm.timezone)


def _show(found: "Lists", timezone: str) -> None:
    from google.protobuf.timestamp_pb2 import Timestamp

    def moment(time: Timestamp) -> str:
        return local_time(time.ToMicroseconds(), timezone)[:16] if time.seconds else ""

    def last_day(until: Timestamp) -> str:
        return local_time(until.ToMicroseconds() - 1, timezone)[:10] if until.seconds else ""

    tables = {
        "In heat": (
            found.in_heat,
            ["stage", "since", "inseminate from", "until"],
            lambda a: (
                a.stage,
                *map(moment, (a.heat.onset, a.heat.inseminate_from, a.heat.inseminate_until)),
            ),
        ),
        "Due": (found.due, ["due", "days to go"], lambda a: (a.due_date, a.days_to_due)),
        "Fresh": (found.fresh, ["gave birth", "parity"], lambda a: (moment(a.calved), a.parity)),
        "Under treatment": (
            found.under_treatment,
            ["last treated", "withhold milk to the end of", "withhold meat to the end of"],
            lambda a: (moment(a.treated), last_day(a.milk_withheld_until), last_day(a.meat_withheld_until)),
        ),
    }
    for title, (listed, columns, cells) in tables.items():
        if listed.animals:
            show_table(
                title, ["animal", "barn", *columns], ((a.animal, a.barn, *cells(a)) for a in listed.animals)
            )
    typer.echo(", ".join(f"{one.total:,} {title.lower()}" for title, (one, _, _) in tables.items()) + ".")
