"""`herdline worklist` and `herdline replay`."""

from collections.abc import Sequence
from typing import TYPE_CHECKING, Annotated

import typer

from herdline.cli.terminal import FarmOption, local_time, parse_time, progress_bars, show_table
from herdline.domain.errors import InvalidError

if TYPE_CHECKING:
    from herdline.v1.alerts_pb2 import Alert

app = typer.Typer()
JsonOption = Annotated[bool, typer.Option("--json", help="Print the alerts as the REST API would.")]


@app.command()
def worklist(farm: FarmOption, as_json: JsonOption = False) -> None:
    """What needs attention now, the most pressing first."""
    from herdline.cli.compose import operator
    from herdline.service.alerts.worklist import get_worklist
    from herdline.v1.alerts_pb2 import GetWorklistRequest
    from herdline.wire.json_form import to_json

    call = operator()
    history = call.farm(farm)
    if call.service.settings.profile == "embedded":
        call.service.pipeline.drain(history)
    found = get_worklist(call, GetWorklistRequest(farm=farm, page_size=1000))
    if as_json:
        typer.echo(to_json(found))
        return
    _show(found.alerts, history.farm.timezone)
    if found.total or found.snoozed or not found.not_watched:
        typer.echo(f"{found.total:,} to see to, {found.snoozed:,} snoozed.")
    if found.not_watched:
        typer.echo(found.not_watched)


@app.command()
def replay(
    farm: FarmOption,
    start: Annotated[
        str | None,
        typer.Option("--from", "--start", help="A local date or time. Left out: the first reading."),
    ] = None,
    end: Annotated[
        str | None, typer.Option("--to", "--end", help="Where it stops. Left out: the last reading.")
    ] = None,
    as_json: JsonOption = False,
) -> None:
    """List the alerts that a past period would have raised under the farm's rules. Nothing is stored or sent."""
    from herdline.cli.compose import operator
    from herdline.domain.time import DAY_US
    from herdline.service.alerts.alert_evaluation import replay_alerts
    from herdline.v1.alert_evaluation_pb2 import ReplayAlertsRequest
    from herdline.v1.alerts_pb2 import ListAlertsResponse
    from herdline.wire.json_form import to_json
    from herdline.wire.times import stamp, stamp_us

    call = operator()
    timezone = call.farm(farm).farm.timezone
    asked = [None if text is None else parse_time(text, timezone) for text in (start, end)]
    if asked[0] is not None and asked[1] is not None and asked[1] <= asked[0]:
        raise InvalidError("--to must be after --from")
    first, last = (None if time_us is None else stamp(time_us) for time_us in asked)
    with progress_bars() as progress:
        found = replay_alerts(call, ReplayAlertsRequest(farm=farm, start=first, end=last), progress)
    if as_json:
        typer.echo(to_json(ListAlertsResponse(alerts=found.alerts)))
        return
    _show(found.alerts, timezone)
    count, days = len(found.alerts), (stamp_us(found.end) - stamp_us(found.start)) / DAY_US
    typer.echo(f"{count:,} alerts in {days:.1f} days, {count / days:.1f} a day.")


def _show(alerts: Sequence["Alert"], timezone: str) -> None:
    def row(alert: "Alert") -> tuple[str, ...]:
        opened, cleared = (
            local_time(t.ToMicroseconds(), timezone)[:16] for t in (alert.opened, alert.cleared)
        )
        subject = alert.animal or (f"barn {alert.barn}" if alert.barn else "the farm")
        state = f"cleared {cleared}" if alert.HasField("cleared") else alert.state
        state += f", for {alert.assignee}" if alert.assignee else ""
        return str(alert.id), opened, subject, alert.severity, alert.title, state, alert.reason

    if alerts:
        show_table("", ["id", "opened", "who", "severity", "alert", "state", "reason"], map(row, alerts))
