"""The real embedded profile, with short ways for a test to talk to it."""

import json
import os
import subprocess
import sys
from datetime import datetime
from pathlib import Path

import polars as pl
from google.protobuf.message_factory import GetMessageClass

from herdline.cli.compose import build_service
from herdline.domain.access import Caller
from herdline.domain.time import from_us, to_us
from herdline.features.views import VIEWS
from herdline.history.readings import reader
from herdline.runtime.clock import ManualClock
from herdline.runtime.settings import Settings
from herdline.service.core import methods
from herdline.service.readings import exports
from herdline.v1.ingest_pb2 import IngestRequest


def us(text: str) -> int:
    """An ISO time, UTC unless it has an offset."""
    moment = datetime.fromisoformat(text)
    return to_us(moment if moment.tzinfo else datetime.fromisoformat(f"{moment.isoformat()}Z"))


def iso(time_us: int) -> str:
    return from_us(time_us).isoformat()


NOW_US = us("2026-06-15T12:00")


class Rig:
    def __init__(self, data_dir: Path, now_us: int = NOW_US, **settings):
        self.clock = ManualClock(now_us)
        self.settings = Settings(data_dir=data_dir, http_port=0, grpc_port=0, **settings)
        self.service = build_service(self.settings, self.clock)
        self.pipeline = self.service.pipeline

    def __enter__(self):
        return self

    def __exit__(self, *_):
        self.pipeline.history.close()

    def farm(self, name="north", timezone="UTC", tenant="default", simulated=False) -> "TestFarm":
        self.pipeline.history.tenant(tenant).create_farm(name, timezone, simulated)
        return TestFarm(self, name, tenant)


class TestFarm:
    __test__ = False

    def __init__(self, rig: Rig, name="north", tenant="default"):
        self.rig, self.name, self.caller = rig, name, Caller(tenant)
        self.history = rig.pipeline.history.tenant(tenant).farm(name)

    def call(self, method: str, **fields):
        request = GetMessageClass(methods()[method].input_type)(farm=self.name, **fields)
        return self.rig.service.call(self.caller, method, request)

    def send(self, drain=True, **batch):
        """Send a JSON batch that must be wholly good."""
        request = IngestRequest(farm=self.name, encoded=json.dumps(batch).encode())
        assert not self.rig.service.call(self.caller, "Readings.Ingest", request).rejects
        if drain:
            self.drain()

    def ingest(self, readings, drain=True):
        assert not readings.rejects
        self.rig.pipeline.ingest(self.history, readings)
        if drain:
            self.drain()

    def drain(self):
        self.rig.pipeline.drain(self.history)

    def data(self):
        with self.history.read() as tx:
            return reader.farm_data(tx)

    def online(self, view: str) -> dict[str, tuple[int, dict[str, float]]]:
        """Each subject's newest step and its features."""
        rows = self.call("Features.GetFeatures", view=view).rows
        return {
            row.subject: (row.time.ToMicroseconds(), dict(row.values)) for row in rows if row.HasField("time")
        }

    def features(self, view: str) -> pl.DataFrame:
        """Every closed step, as export gives it."""
        parts = exports.features(self.history, VIEWS[view], self.rig.pipeline.around.schedule)
        return pl.concat(table for table, _ in parts).sort("subject", "time_us")


def herdline(data_dir: Path, *arguments, check=True) -> subprocess.CompletedProcess:
    """Run the command as a user would."""
    services = str(Path(__file__).parents[1] / "services")
    environment = {**os.environ, "HERDLINE_DATA_DIR": str(data_dir), "PYTHONPATH": services}
    command = [sys.executable, "-m", "herdline", *map(str, arguments)]
    done = subprocess.run(command, env=environment, capture_output=True, text=True)
    assert not check or done.returncode == 0, done.stdout + done.stderr
    return done
