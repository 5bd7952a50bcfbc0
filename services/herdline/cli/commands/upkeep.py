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
KeyFile = Annotated[
    Path | None,
    typer.Option(
        exists=True, dir_okay=False, help="A file with the key that the secrets were encrypted with."
    ),
]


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
    from herdline.history.migrate import is_current
    from herdline.history.operations.backup import write
    from herdline.history.operations.stored_secrets import encrypt_plain
    from herdline.runtime.encryption import key_file
    from herdline.runtime.settings import load_settings

    settings = load_settings()
    history = History(settings.history_url)
    with history.connect() as connection:
        current = is_current(connection)
    # An earlier release's history is left as that release can read it.
    if current:
        encrypt_plain(history, settings)
    with progress_bars() as progress:
        rows = write(history, file, progress, key_file(settings).parent)
    typer.echo(f"Wrote {rows:,} rows to {file}.")
    if key_file(settings).exists():
        typer.echo(f"Its secrets are encrypted. Keep a copy of {key_file(settings)}, in another place.")


@app.command()
def restore(
    file: Annotated[Path, typer.Argument(exists=True, dir_okay=False)], key_file: KeyFile = None
) -> None:
    """Fill an empty history from a backup of either profile and any earlier release, then rebuild what rests on it."""
    from herdline.cli.compose import operator
    from herdline.history.operations import backup
    from herdline.runtime.encryption import KEY_FILE

    service = operator().service
    with progress_bars() as progress:
        rows = backup.restore(service.pipeline.history, file, progress)
    typer.echo(f"Restored {rows:,} rows. If the next step is cut short, `herdline rebuild` does it again.")
    source_dir = backup.data_dir_of(file)
    _reencrypt(service, key_file or (source_dir and source_dir / KEY_FILE))
    _rebuild(service)


@app.command()
def reencrypt(key_file: KeyFile = None) -> None:
    """Encrypt every stored secret with the present key, so that older keys can be thrown away."""
    from herdline.cli.compose import operator

    if not _reencrypt(operator().service, key_file):
        raise typer.Exit(1)
    typer.echo("Every secret is encrypted with the present key.")


def _reencrypt(service: "Service", key_file: Path | None) -> bool:
    """Whether all could be read."""
    from herdline.history.operations import stored_secrets
    from herdline.runtime.encryption import keys_in

    history, settings = service.pipeline.history, service.settings
    try:
        stored_secrets.reencrypt(history, settings, keys_in(key_file) if key_file else [])
    except (UnavailableError, PermissionError) as error:
        typer.echo(f"The secrets are left as they were: {error}.", err=True)
        return False
    if unreadable := stored_secrets.count_unreadable(history, settings):
        found = (
            f"Secrets encrypted with a key that is not here: {unreadable}. Nothing is delivered with them."
        )
        typer.echo(f"{found}\nTo fix: {stored_secrets.MISSING_KEY_FIX}.", err=True)
    return not unreadable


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
