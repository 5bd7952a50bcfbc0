"""`herdline doctor`, `migrate`, `backup`, `restore` and `rebuild`."""

import time
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from herdline.cli.terminal import progress_bars, show_table
from herdline.domain.errors import UnavailableError

if TYPE_CHECKING:
    from herdline.service.core import Service

app = typer.Typer()


@app.command()
def doctor(gateway: Annotated[str, typer.Option(help="HOST:PORT of a gateway to check too.")] = "") -> None:
    """Check each connection, and say what to fix. It changes nothing."""
    from herdline.cli.doctor import examine
    from herdline.runtime.settings import load_settings

    findings = list(examine(load_settings(), gateway))
    rows = (("FAILED" if finding.fix else "ok", finding.what, finding.found) for finding in findings)
    show_table("", ["", "check", "found"], rows)
    if fixes := dict.fromkeys(finding.fix for finding in findings if finding.fix):
        typer.echo("\n".join(f"To fix: {fix}" for fix in fixes))
        raise typer.Exit(1)


@app.command()
def migrate(
    wait_s: Annotated[int, typer.Option(min=0, help="How long to wait for the database.")] = 0,
) -> None:
    """Bring history's tables up to this release. Every process also does so as it starts."""
    from herdline.history.database import History
    from herdline.runtime.settings import load_settings

    history, deadline = History(load_settings().history_url), time.monotonic() + wait_s
    while True:
        try:
            history.migrate()
            break
        except UnavailableError:
            if time.monotonic() > deadline:
                raise
            time.sleep(1)
    typer.echo("History is up to date.")


@app.command()
def backup(file: Path) -> None:
    """Write all of history, for every tenant, to one file. Herdline can keep running."""
    from herdline.history.database import History
    from herdline.history.operations.backup import write
    from herdline.runtime.settings import load_settings

    history = History(load_settings().history_url)
    with progress_bars() as progress:
        rows = write(history, file, progress)
    typer.echo(f"Wrote {rows:,} rows to {file}.")


@app.command()
def restore(file: Annotated[Path, typer.Argument(exists=True, dir_okay=False)]) -> None:
    """Fill an empty history from a backup of either profile and any earlier release, then rebuild what rests on it."""
    from herdline.cli.compose import operator
    from herdline.history.operations import backup

    service = operator().service
    with progress_bars() as progress:
        rows = backup.restore(service.pipeline.history, file, progress)
    typer.echo(f"Restored {rows:,} rows. If the next step is cut short, `herdline rebuild` does it again.")
    _rebuild(service)


@app.command()
def rebuild() -> None:
    """Make the online features (Redis) and any missing Kafka topic again, from history."""
    from herdline.cli.compose import operator

    _rebuild(operator().service)


def _rebuild(service: "Service") -> None:
    from herdline.service.access import all_tenants

    with progress_bars() as progress:
        farms = all_tenants.rebuild(service, progress)
    done = "Rebuilt" if service.settings.profile == "embedded" else "The stream service will now rebuild"
    typer.echo(f"{done} the online features of {farms} {'farm' if farms == 1 else 'farms'}.")
