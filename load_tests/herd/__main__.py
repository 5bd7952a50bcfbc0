"""Run the workload once, and write what it measured."""

import json
import re
import time
from math import inf
from pathlib import Path
from typing import Annotated

import typer
from typer import Option

from infra.local.stack import Stack
from load_tests.herd import host, prepare
from load_tests.herd.farms import Farm, shared_out
from load_tests.herd.profiles import Cluster, Embedded, Profile
from load_tests.herd.run import Options, Run

_LONG = ("phases", "timeline")
"""Parts of the result that are written but not printed."""


def main(
    collars: int = 10_000,
    duration: Annotated[int, Option(min=0, help="Seconds after the warm-up. With 0, only prepare.")] = 600,
    out: Path = Path("result.json"),
    tags: Annotated[int, Option(help="Animals that report hourly. With none, collars run alone.")] = 50_000,
    farms: Annotated[int, Option(min=1, help="They share the animals evenly.")] = 20,
    days: Annotated[int, Option(min=2, help="Of history. Fevers are found from six days on.")] = 28,
    cores: Annotated[int | None, Option(min=1, help="Pin all but the generator to so many.")] = None,
    new_collars: Annotated[int, Option(help="More collars, with no past, so that none are prepared.")] = 0,
    per_message: int = 50,
    predicts: Annotated[int, Option(help="Calls a second.")] = 20,
    burst: Annotated[int, Option(help="Hourly reports that come within one minute.")] = 0,
    replicas: Annotated[int, Option(help="Of the stream service.")] = 1,
    warm_up: Annotated[
        int, Option(help="Seconds whose answers count as lost or not, but not as latency.")
    ] = 50,
    stopped: Annotated[int, Option(help="The stream starts so many seconds behind, with no warm-up.")] = 0,
    drain: Annotated[float, Option(help="Seconds to wait after the last reading, at most.")] = inf,
    embedded: Annotated[bool, Option(help="The embedded profile, with collars alone.")] = False,
    keep: Annotated[Path | None, Option(help="Keep the prepared farms here for later runs.")] = None,
) -> None:
    tags = 0 if embedded else tags
    if 0 < tags < 20 * farms:
        raise typer.BadParameter("a farm needs 20 tags or none; lower --farms", param_hint="--tags")
    if embedded and stopped:
        raise typer.BadParameter(
            "the embedded profile has no broker to hold a backlog", param_hint="--stopped"
        )
    herds, (own_cores, generator_cores) = (
        shared_out(farms, collars, tags, burst, new_collars),
        host.share_cores(cores),
    )
    options = Options(duration, 0 if stopped else warm_up, stopped, drain, per_message, predicts, replicas)
    with Stack() as stack:
        started_s, profile = time.monotonic(), (Embedded if embedded else Cluster)(stack, own_cores)
        name = f"{stack.settings.profile}-{farms}-farms-{days}-days-{tags}-tags-{collars}-collars"
        _prepare(profile, herds, days, keep and keep / name)
        typer.echo(f"The farms are ready after {time.monotonic() - started_s:.0f} s.", err=True)
        if not duration:
            return
        profile.start_models()
        asked = {"profile": stack.settings.profile, "collars": collars + new_collars, "tags": tags}
        asked |= {"farms": farms, "days": days, "cores": len(own_cores), "new_collars": new_collars}
        asked |= {"burst": burst, "stopped_s": stopped, "duration_s": duration}
        asked |= {"per_message": per_message, "replicas": replicas}
        result = asked | Run(profile, herds, options).measure(generator_cores)
        if result["lost"]:
            typer.echo(stack.logs(500), err=True)
    out.write_text(_text(result))
    typer.echo(_text({name: figure for name, figure in result.items() if name not in _LONG}))


def _prepare(profile: Profile, farms: list[Farm], days: int, kept: Path | None) -> None:
    if kept and kept.exists():
        profile.copy(kept, back=True)
        return
    prepare.farms(
        profile.stack.settings, farms, days, (kept.parent if kept else profile.stack.folder) / "models"
    )
    if kept:
        # A copy that is cut short must not be taken for a whole one.
        profile.copy(partial := kept.with_name(f"{kept.name}.partial"), back=False)
        partial.rename(kept)


def _text(result: dict[str, object]) -> str:
    """JSON, with each innermost list or object on one line."""
    return re.sub(
        r"[\[{][^\[\]{}]*[\]}]", lambda found: " ".join(found[0].split()), json.dumps(result, indent=2)
    )


if __name__ == "__main__":
    typer.run(main)
