"""What is timed. A case gets ready, and returns the work to measure."""

import shutil
import tempfile
from collections.abc import Callable, Iterator
from dataclasses import dataclass, replace
from functools import partial
from typing import Any

from herdline.domain.time import DAY_US, from_us
from herdline.history.models import model_records
from load_tests.interfaces.clients import Api, every_page, send
from load_tests.interfaces.meter import wait_until
from load_tests.interfaces.site import FARM, Server, Site

Work = Callable[[], object]
_COW = "cow-0007"
_ARCHITECTURES = {
    "behavior": "",
    "stress": "",
    "animal_state": "ridge",
    "barn_climate": "ridge",
    "intake": "",
}
"""Empty for the default. The forecasters' trees take a minute on any farm, and read the same examples."""
_OVER_THE_API: dict[str, Any] = {"family": "barn_climate", "architecture": "ridge"}


@dataclass(frozen=True)
class Case:
    feature: str
    interface: str
    ready: Callable[..., Work]
    """Takes the site, and then the server if it needs one."""
    repeat: bool = False
    only_if_named: bool = False

    @property
    def row(self) -> tuple[str, str]:
        return self.feature, self.interface


def _command(feature: str, words: str) -> Case:
    return Case(feature, "CLI", lambda site: site.command(words))


def _both(feature: str, work: Callable[[Site, Api], object], repeat: bool = True) -> Iterator[Case]:
    yield Case(feature, "REST", lambda site, server: partial(work, site, server.rest), repeat)
    yield Case(feature, "gRPC", lambda site, server: partial(work, site, server.grpc), repeat)


def _pages_of(feature: str, method: str, **fields: Any) -> Iterator[Case]:
    return _both(feature, lambda _, api: every_page(api, method, farm=FARM, **fields))


def _page(feature: str, path: str) -> Case:
    return Case(feature, "page", lambda _, server: partial(server.browser.get, f"/farms/{FARM}/{path}"), True)


def _import(interface: str, site: Site, server: Server) -> Work:
    name, content = site.file.name, site.file.read_bytes()

    def work() -> None:
        if interface == "page":
            server.browser.upload(f"/farms/{FARM}/import", name, content)
        else:
            api = server.rest if interface == "REST" else server.grpc
            api.call("Imports.ImportFile", farm=FARM, name=name, encoded=content)
        site.wait_for_features()

    return work


def _send_and_answer(site: Site, server: Server) -> Work:
    """Work that is only put off until after the last message counts here."""
    messages = site.protobuf

    def work() -> None:
        send(server.grpc, FARM, messages)
        site.wait_for_features()

    return work


def _backup(site: Site) -> Work:
    (site.folder / "backup.zip").unlink(missing_ok=True)
    return site.command("backup backup.zip")


def _restore(site: Site) -> Work:
    if not (site.folder / "backup.zip").exists():
        _backup(site)()
    folder = tempfile.mkdtemp(dir=site.folder)

    def work() -> None:
        site.command("restore backup.zip", HERDLINE_DATA_DIR=folder)()
        shutil.rmtree(folder)

    return work


def _last_day(site: Site) -> str:
    return from_us(site.end_us - DAY_US).isoformat()


def _train(site: Site, api: Api) -> None:
    def ended() -> bool:
        with site.farm.read() as tx:
            return not model_records.open_requests(tx)

    api.call("Models.TrainModel", farm=FARM, **_OVER_THE_API)
    wait_until(ended)
    with site.farm.read() as tx:
        if not (outcome := model_records.newest_runs(tx)[_OVER_THE_API["family"]].outcome).startswith(
            "version"
        ):
            raise RuntimeError(outcome)


def _evaluate(_: Site, api: Api) -> None:
    def outcome() -> str:
        return api.field(
            api.call("Models.GetEvaluation", farm=FARM, family=_OVER_THE_API["family"]), "outcome"
        )

    api.call("Models.EvaluateModel", farm=FARM, **_OVER_THE_API)
    wait_until(lambda: outcome() not in ("queued", "evaluating"), 0.2)
    if outcome() != "done":
        raise RuntimeError(outcome())


def _fitting(verb: str) -> Iterator[Case]:
    for family, architecture in _ARCHITECTURES.items():
        chosen = f"--architecture {architecture}" * bool(architecture)
        case = _command(f"{verb} {family}", f"{verb} {family} --farm {FARM} {chosen}")
        # These three fit a model for each of several folds.
        yield replace(case, only_if_named=verb == "evaluate" and not architecture)


READING_COMMANDS = [
    _command("start-up, help", "--help"),
    _command("start-up, list farms", "farm list"),
    _command("worklist", f"worklist --farm {FARM}"),
    _command("predict stress, herd", f"predict stress --farm {FARM} --json"),
    _command("predict animal_state, herd", f"predict animal_state --farm {FARM} --json"),
    _command("export readings", f"export readings --farm {FARM} --kind activity --out readings.parquet"),
    _command(
        "export daily features", f"export features --farm {FARM} --view animal_daily --out daily.parquet"
    ),
    _command("export farm", f"farm export {FARM} --out farm.zip"),
    Case("backup", "CLI", _backup),
    Case("restore", "CLI", _restore),
    _command("replay alerts", f"replay --farm {FARM} --json"),
    *_fitting("evaluate"),
]
SERVED = [
    *_both("worklist", lambda _, api: api.call("Alerts.GetWorklist", farm=FARM)),
    _page("worklist", "today"),
    *_pages_of("history, one animal", "Features.ListFeatures", view="animal_hourly", subjects=[_COW]),
    _page("history, one animal", f"animal?animal={_COW}&days=92"),
    *_both("herd table", lambda _, api: api.call("Overview.SearchHerd", farm=FARM, sort="water_l")),
    _page("herd table", "herd?sort=water_l"),
    _page("export herd table", "herd?download=csv"),
    *_pages_of("predict stress, herd", "Predictions.Predict", family="stress"),
    *_pages_of("predict animal_state, herd", "Predictions.Predict", family="animal_state"),
    *_both(
        "history, herd's last day",
        lambda site, api: every_page(
            api, "Readings.ListReadings", farm=FARM, kind="activity", start=_last_day(site)
        ),
    ),
    *_pages_of("history, herd's weights", "Readings.ListReadings", kind="weights"),
    *_pages_of(
        "history, herd by week",
        "Features.ListFeatures",
        view="animal_daily",
        features=["water_l"],
        bucket="week",
    ),
    *_both("export farm", lambda _, api: api.call("Farms.ExportFarm", farm=FARM)),
    *_both("evaluate barn_climate", _evaluate, repeat=False),
    *_both("train barn_climate", _train, repeat=False),
]
TRAINING_COMMANDS = list(_fitting("train"))
"""They come last, so that the others see the farm's baselines."""
COMMANDS_ON_AN_EMPTY_FARM = [
    Case("import file", "CLI", lambda site: site.command(f"import --farm {FARM} {site.file.name}"))
]
SERVED_ON_AN_EMPTY_FARM = [
    *(Case("import file", interface, partial(_import, interface)) for interface in ("REST", "gRPC", "page")),
    Case("send readings", "REST", lambda site, server: partial(send, server.rest, FARM, site.json)),
    Case("send readings", "gRPC", lambda site, server: partial(send, server.grpc, FARM, site.protobuf)),
    Case("send readings, until answered", "gRPC", _send_and_answer),
]
