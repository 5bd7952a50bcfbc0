"""One simulated farm of one size in the embedded profile, with the inputs that the cases send."""

import os
import re
import subprocess
import sys
import tempfile
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path

import polars as pl

from herdline.cli.compose import build_service
from herdline.domain import kinds
from herdline.domain.access import Caller
from herdline.domain.time import DAY_US, HOUR_US, SECOND_US
from herdline.history import marks
from herdline.history.access import keys
from herdline.history.database import History
from herdline.history.farm_history import FarmHistory
from herdline.importers import table_files
from herdline.runtime.clock import wall_clock
from herdline.runtime.settings import Settings
from herdline.service.herd.herd_search import update_summary
from herdline.simulator import farm as simulated
from herdline.simulator.plan import Plan
from herdline.v1.readings_pb2 import ReadingBatch
from herdline.wire import encode
from infra.local.process import Process
from load_tests.interfaces.clients import Browser, Grpc, Rest
from load_tests.interfaces.meter import wait_until

FARM = "meadow"
_ROWS_PER_MESSAGE = 2000
_IMPORTS = """
import herdline.cli.compose, herdline.cli.processes, herdline.gateway.rest, herdline.service.core as core
import onnxruntime, pyarrow.parquet, rich.progress, rich.table, sklearn.ensemble, torch._dynamo, torch.onnx
core.methods()
"""
_HERDLINE = [sys.executable, "-m", "herdline"]


@dataclass(frozen=True)
class Size:
    animals: int
    days: int

    @property
    def plan(self) -> Plan:
        return Plan(seed=self.animals + self.days, animals=self.animals, barns=max(2, self.animals // 100))


@dataclass(frozen=True)
class Server:
    rest: Rest
    grpc: Grpc
    browser: Browser


class Site:
    def __init__(self, folder: Path, size: Size) -> None:
        self.folder, self.size = folder, size
        self.end_us = wall_clock() // HOUR_US * HOUR_US
        self._use(folder / "data")

    def _use(self, data_dir: Path) -> None:
        self._settings = Settings(data_dir=data_dir)
        self._history = History(self._settings.history_url)
        self._history.migrate()
        self._tenant = self._history.tenant(self._settings.tenant)
        self._env = {
            "HERDLINE_DATA_DIR": str(data_dir),
            "HERDLINE_TRAIN_AUTOMATICALLY": "false",
            # An installed package is compiled once, whatever this shell says.
            "PYTHONDONTWRITEBYTECODE": "",
            "PYTHONPYCACHEPREFIX": str(self.folder.parent / "bytecode"),
        }

    @contextmanager
    def emptied(self) -> Iterator[None]:
        """Stand in a history of its own, in which the farm has no readings."""
        with tempfile.TemporaryDirectory(dir=self.folder) as folder:
            self._use(Path(folder))
            self._tenant.create_farm(FARM, self.size.plan.timezone, simulated=True)
            yield
        self._use(self.folder / "data")

    def fill(self) -> None:
        """Every sensor's past, and labelled recordings of a twentieth of the herd, unless they are there."""
        service, plan = build_service(self._settings), self.size.plan
        pipeline = service.pipeline
        if not self._tenant.farms():
            farm = self._tenant.create_farm(FARM, plan.timezone, simulated=True)
            pipeline.ingest(farm, simulated.checked(simulated.herd(plan)))
            for start_us in range(self.end_us - self.size.days * DAY_US, self.end_us, DAY_US):
                pipeline.ingest(farm, simulated.checked(simulated.sensors(plan, start_us, start_us + DAY_US)))
            end_s, seconds = self.end_us // SECOND_US, 10 * self.size.days
            collars = max(plan.animals // 20, 3)
            pipeline.ingest(farm, simulated.collar_readings(plan, collars, end_s - seconds, end_s, 10, True))
        pipeline.drain(self.farm)
        update_summary(self.farm, pipeline.around.online)

    def compile_libraries(self) -> None:
        """So that no timed command is the first to import one."""
        if not Path(self._env["PYTHONPYCACHEPREFIX"]).exists():
            subprocess.run([sys.executable, "-c", _IMPORTS], env=os.environ | self._env, check=True)

    @property
    def farm(self) -> FarmHistory:
        return self._tenant.farm(FARM)

    def wait_for_features(self) -> None:
        """Also for those that a large batch has put off by a tick."""
        tick_us = round(self._settings.tick_s * SECOND_US)

        def done() -> bool:
            with self.farm.read() as tx:
                return not marks.count_ready(tx, tx.now_us + tick_us)

        wait_until(done)

    @cached_property
    def activity(self) -> pl.DataFrame:
        """What is imported or sent: the tags' reports of the last quarter of the farm's days."""
        start_us = self.end_us - self.size.days * DAY_US // 4
        table = simulated.sensors(self.size.plan, start_us, self.end_us)[kinds.ACTIVITY]
        return table.sort("time_us", maintain_order=True)

    @cached_property
    def file(self) -> Path:
        table_files.write(path := self.folder / "activity.csv", [self.activity], "UTC")
        return path

    @cached_property
    def protobuf(self) -> list[bytes]:
        messages = []
        for rows in self.activity.iter_slices(_ROWS_PER_MESSAGE):
            encode.add_readings(batch := ReadingBatch(), kinds.ACTIVITY, rows)
            messages.append(batch.SerializeToString())
        return messages

    @cached_property
    def json(self) -> list[bytes]:
        table = table_files.with_times(self.activity, "UTC")
        return [
            f'{{"activity":{rows.write_json()}}}'.encode() for rows in table.iter_slices(_ROWS_PER_MESSAGE)
        ]

    def command(self, words: str, **env: str) -> Callable[[], None]:
        """`herdline WORDS`, run in the site's folder."""

        def run() -> None:
            given = os.environ | self._env | env
            done = subprocess.run(
                [*_HERDLINE, *words.split()], cwd=self.folder, env=given, capture_output=True
            )
            if done.returncode:
                raise RuntimeError(f"herdline {words} failed: {done.stderr.decode()[-2000:]}")

        return run

    @contextmanager
    def serving(self) -> Iterator[Server]:
        log, key = self.folder / "serve.log", keys.create(self._history, Caller(self._tenant.name), "timings")
        log.write_text("")
        process = Process([*_HERDLINE, "serve", "--port", 0], log, env=self._env).start()

        def addresses() -> list[tuple[str, str]]:
            if not process.running:
                raise RuntimeError(f"herdline serve failed: {log.read_text()[-2000:]}")
            return re.findall(r"is at (\S+), and gRPC at (\S+)\.\n", log.read_text())

        try:
            wait_until(addresses)
            ((http, grpc),) = addresses()
            yield Server(Rest(http, key), Grpc(grpc, key), Browser(http, key))
        finally:
            process.stop()
