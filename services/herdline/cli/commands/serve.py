"""`herdline serve`."""

import gc
from typing import TYPE_CHECKING, Annotated

import typer

from herdline.domain.errors import InvalidError

if TYPE_CHECKING:
    from herdline.runtime.settings import Settings

app = typer.Typer()

PortOption = Annotated[int | None, typer.Option(min=0, max=65534, help="For HTTP; gRPC takes the next one.")]
HostOption = Annotated[str | None, typer.Option(help="The address to listen on; by default, loopback.")]


@app.command()
def serve(port: PortOption = None, host: HostOption = None) -> None:
    """Run everything in this one process, with no other server."""
    from herdline.cli import processes
    from herdline.cli.compose import build_service
    from herdline.service.access.links import first_link

    stop, service = processes.stop_signal(), build_service(embedded_settings(port, host))
    with processes.embedded(service, stop) as addresses:
        # Otherwise each full collection, of which a large batch sets off several, walks the libraries' objects.
        gc.freeze()
        typer.echo(f"Herdline is at {addresses.http}, and gRPC at {addresses.grpc}.")
        if link := first_link(service, addresses.http):
            typer.echo(f"Open this link within a day to make the owner's account:\n  {link}")
        stop.wait()


def embedded_settings(port: int | None, host: str | None, **more: object) -> "Settings":
    from herdline.runtime.settings import load_settings

    settings = load_settings(http_port=port, grpc_port=port and port + 1, host=host, **more)
    if settings.profile != "embedded":
        raise InvalidError("this runs the embedded profile; in a cluster, use `herdline run`")
    return settings
