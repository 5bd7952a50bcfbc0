"""What accounts and the change log cost: `python -m load_tests.people`. It prints median milliseconds."""

import re
import statistics
import tempfile
import time
from collections.abc import Callable
from itertools import count
from pathlib import Path

import httpx
import typer

from herdline.cli.compose import build_service
from herdline.domain.access import Caller, Role
from herdline.gateway.main import serving
from herdline.history.access import change_log, keys, people
from herdline.runtime.settings import Settings
from herdline.service.access import logins
from herdline.service.core import Call
from herdline.v1.herds_pb2 import SaveBarnRequest

_EMAIL, _PASSWORD = "ann@example.com", "four red heifers graze"
_BARN = SaveBarnRequest(farm="north", name="east")


def main(accounts: int = 1000, changes: int = 200_000, repeats: int = 15) -> None:
    def show(what: str, work: Callable[[], object]) -> None:
        wall, cpu = zip(*(_timed(work) for _ in range(repeats)), strict=True)
        typer.echo(f"{what:64}{statistics.median(wall):8.1f}{statistics.median(cpu):8.1f}")

    with tempfile.TemporaryDirectory() as folder:
        service = build_service(Settings(data_dir=Path(folder), http_port=0, grpc_port=0))
        call, history = Call(service, Caller("default")), service.pipeline.history
        call.ask("Farms.CreateFarm", name="north", timezone="UTC")
        link = call.ask("People.InvitePerson", name="Ann", email=_EMAIL, role="owner").link.url
        logins.by_link(history, link.partition("token=")[2], _PASSWORD)
        with serving(service) as at, httpx.Client(base_url=at.http) as http:

            def log_in(**form: str) -> None:
                csrf = re.findall(r'name="csrf" value="(\w+)"', http.get("/login").text)[0]
                assert http.post("/login", data={"csrf": csrf, **form}).status_code == 303

            def show_page(size: str, path: str) -> None:
                show(f"{path}, {size}", lambda: http.get(path).raise_for_status())

            typer.echo(f"{'':64}{'wall':>8}{'cpu':>8}")
            log_in(key=keys.create(history, call.caller, "timings"))
            show_page("with a key", "/farms/north/setup")
            for size in ("one person", f"{accounts:,} people and {changes:,} changes"):
                show(f"a login, {size}", lambda: log_in(email=_EMAIL, password=_PASSWORD))
                for path in ("/farms/north/setup", "/people", "/changes", "/changes?topic=models"):
                    show_page(size, path)
                show(
                    f"one entry in the log, {size}",
                    lambda: call.recorded("Herds.SaveBarn", _BARN, lambda: None),
                )
                _fill(call, accounts, changes)


def _fill(call: Call, accounts: int, changes: int) -> None:
    entry = change_log.Change(
        0, "north", "Ann", "", "records", "Herds.SaveBarn", "save barn: name east", True
    )
    with call.service.pipeline.history.connect(write=True) as connection:
        if people.count(connection, "default") > 1:
            return
        for number in range(1, accounts):
            people.add(
                connection, "default", f"Hand {number}", f"{number}@example.com", Role.STAFF, frozenset(), 0
            )
        sequences = count(change_log.add(connection, "default", entry) + 1)
        rows = [{"tenant": "default", "sequence": next(sequences), **vars(entry)} for _ in range(changes)]
        connection.execute(change_log.table.insert(), rows)


def _timed(work: Callable[[], object]) -> tuple[float, float]:
    wall, cpu = time.perf_counter(), time.process_time()
    work()
    return 1000 * (time.perf_counter() - wall), 1000 * (time.process_time() - cpu)


if __name__ == "__main__":
    typer.run(main)
