"""`herdline run`: the processes of the cluster profile."""

import os
from typing import TYPE_CHECKING, Annotated

import typer

from herdline.domain.errors import InvalidError

if TYPE_CHECKING:
    from herdline.service.core import Service

app = typer.Typer()
run_app = typer.Typer(no_args_is_help=True, help="Run one process of the cluster profile.")
app.add_typer(run_app, name="run")


@run_app.command()
def gateway() -> None:
    """Serve gRPC, REST and the pages."""
    from herdline.cli.processes import stop_signal
    from herdline.gateway.main import serving

    stop = stop_signal()
    with serving(_warm_service("gateway")) as addresses:
        typer.echo(f"The gateway is at {addresses.http}, and gRPC at {addresses.grpc}.")
        stop.wait()


@run_app.command()
def stream() -> None:
    """Turn Kafka's readings into history, features and predictions. Replicas share out the farms."""
    from contextlib import closing

    # Most batches have a few rows, for which waking Polars's other threads costs more than the work.
    os.environ.setdefault("POLARS_MAX_THREADS", "1")
    from herdline.broker.consumer import Consumer
    from herdline.cli.processes import in_background, stop_signal
    from herdline.cli.steps_process import StepsProcess
    from herdline.stream.main import Stream

    stop, service = stop_signal(), _warm_service("stream")
    with (
        closing(StepsProcess(service.settings, service.pipeline.history.clock)) as steps,
        closing(Consumer(service.settings)) as consumer,
    ):
        stream = Stream(service.pipeline, consumer)
        with (
            in_background("stream", stream.step, stop, vital=True),
            in_background("steps", lambda: steps.run(stream.share()), stop, vital=True),
        ):
            stop.wait()


@run_app.command()
def worker() -> None:
    """Train, deliver alerts and apply retention, on a schedule."""
    from herdline.cli.processes import doing_chores, stop_signal

    stop = stop_signal()
    with doing_chores(_service("worker"), stop):
        stop.wait()


@run_app.command()
def kserve(
    family: Annotated[list[str] | None, typer.Option(help="Left out: all.")] = None,
    port: Annotated[int, typer.Option(help="For gRPC.")] = 9000,
    health_port: Annotated[int, typer.Option(help="For KServe's HTTP health checks.")] = 9001,
) -> None:
    """Serve the families on KServe's model server, on a GPU if there is one.

    It listens on every address and asks for no key: keep it on a private network.
    """
    from herdline.model_server import kserve_app
    from herdline.models.family import all_families, family_named

    kserve_app.serve([family_named(name).name for name in family or all_families()], port, health_port)


@run_app.command()
def model_server(
    port: int = 9000,
    family: Annotated[list[str] | None, typer.Option(help="Left out: all.")] = None,
    gpu_share: Annotated[
        float | None,
        typer.Option(min=0, max=1, help="Of a GPU, for each replica. Left out: a share if there is one."),
    ] = None,
) -> None:
    """Deploy the families on a running Ray cluster, and return once they serve.

    Ray listens on every address and asks for no key: keep it on a private network.
    """
    from herdline.model_server import ray_app
    from herdline.models.family import all_families, family_named

    ray_app.deploy([family_named(name).name for name in family or all_families()], port, gpu_share)


def _service(role: str) -> "Service":
    from herdline.cli.compose import build_service
    from herdline.runtime.settings import load_settings
    from herdline.runtime.telemetry.start import start

    settings = load_settings()
    if settings.profile != "cluster":
        raise InvalidError(
            "`herdline run` needs HERDLINE_PROFILE=cluster; on one machine, use `herdline serve`"
        )
    start(settings, role)
    # Serve holds a call while a family has no replica. The stream can wait for one; a caller is told sooner.
    return build_service(settings, models_wait_s=10) if role == "gateway" else build_service(settings)


def _warm_service(role: str) -> "Service":
    """With the slow imports done, so that the first reading does not wait for them."""
    import gc

    service = _service(role)
    service.pipeline.around.online.open()
    # Otherwise each full collection walks the libraries' objects again, and stalls a tick.
    gc.freeze()
    return service
