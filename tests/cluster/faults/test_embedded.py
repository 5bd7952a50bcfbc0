"""The embedded profile is killed during an import, and runs out of disk. It needs no server, but root to mount."""

import os
import signal
import subprocess

import polars as pl
import pytest

from herdline.domain import kinds
from herdline.domain.errors import UnavailableError
from herdline.domain.time import DAY_US, HOUR_US, MINUTE_US, SECOND_US
from herdline.service.readings.imports import import_file
from herdline.simulator import farm as simulated
from tests.cluster.faults import sensors
from tests.cluster.faults.launcher import PLAIN_FARM, SharedClock, Trap, launch
from tests.cluster.faults.outcome import differences, outcome
from tests.rig import NOW_US, Rig, TestFarm

pytestmark = pytest.mark.cluster
FIRST_US = NOW_US - 9 * DAY_US


@pytest.fixture(scope="module")
def files(tmp_path_factory):
    """A CSV file for each kind, in the order of their import."""
    folder, plan = tmp_path_factory.mktemp("files"), sensors.PLANS["east"]
    tables = simulated.herd(plan) | simulated.sensors(plan, FIRST_US, NOW_US)
    start_s = (NOW_US - HOUR_US) // SECOND_US
    (samples,) = simulated.collar_readings(plan, 1, start_s, start_s + 300, 10).signals
    axes = dict(zip(kinds.ACCELERATION.number_names, samples.milli_g.T / 1000, strict=True))
    tables[kinds.ACCELERATION] = pl.DataFrame({"animal": "collared", "time_us": samples.time_us, **axes})
    for kind, table in tables.items():
        timed = table.with_columns(pl.col("^time_us$").cast(pl.Datetime("us")))
        timed.rename({"time_us": "time"}, strict=False).write_csv(folder / f"{kind.name}.csv")
    return [folder / f"{kind.name}.csv" for kind in tables]


def take_in(farm, path):
    assert not import_file(farm.rig.pipeline, farm.history, path).rejected


def told(farm):
    return outcome(farm.call, FIRST_US, NOW_US)


@pytest.fixture(scope="module")
def undisturbed(files, tmp_path_factory):
    with Rig(tmp_path_factory.mktemp("undisturbed")) as rig:
        farm = rig.farm(PLAIN_FARM)
        for path in files:
            take_in(farm, path)
        farm.drain()
        return told(farm)


def command(data_dir, log, *arguments, trap=None):
    env = {"HERDLINE_DATA_DIR": str(data_dir)}
    process = launch(arguments, env, log, SharedClock(NOW_US), trap or Trap())
    process.join(300)
    return process.exitcode


def whole_or_absent(farm, undisturbed):
    """Each file is small enough for one transaction. Give the kinds that are stored."""
    found = told(farm)
    stored = {kind for kind in kinds.KINDS if found.get(kind)}
    assert all(found[kind] == undisturbed[kind] for kind in stored)
    return stored


@pytest.mark.parametrize("gap", ["storing", "features-written", "compacting"])
def test_kill_9_during_an_import(gap, files, undisturbed, tmp_path):
    with Rig(tmp_path / "data") as rig:
        take_in(rig.farm(PLAIN_FARM), files[0])
        take_in(TestFarm(rig, PLAIN_FARM), files[1])
    (trap := Trap()).set(gap, signal.SIGKILL)
    importing = tmp_path / "data", tmp_path / "log", "import", "--farm", PLAIN_FARM, *files[2:]
    assert command(*importing, trap=trap) == -signal.SIGKILL
    assert trap.caught
    with Rig(tmp_path / "data") as rig:
        farm = TestFarm(rig, PLAIN_FARM)
        stored = whole_or_absent(farm, undisturbed)
        if gap == "storing":
            assert stored == {files[1].stem}
            assert command(*importing) == 0
        else:
            # Every reading was stored, so whichever process comes next does the rest.
            farm.drain()
        assert not differences(told(farm), undisturbed)[:10]


@pytest.fixture
def disk(tmp_path):
    (folder := tmp_path / "disk").mkdir()
    subprocess.run(["mount", "-t", "tmpfs", "-o", "size=64m", "tmpfs", folder], check=True)
    yield folder
    subprocess.run(["umount", "--lazy", folder], check=True)


def leave(disk, size):
    """Fill the disk but for so many bytes."""
    with (disk / "ballast").open("wb") as ballast:
        space = os.statvfs(disk)
        os.posix_fallocate(ballast.fileno(), 0, space.f_bavail * space.f_frsize - size)


def test_a_full_disk_is_named_and_loses_nothing_wherever_it_fills(disk, files, undisturbed):
    refusals = []

    def with_ever_more_room(work):
        for size in (0, *(4096 << doubling for doubling in range(13))):
            leave(disk, size)
            try:
                return work()
            except UnavailableError as error:
                refusals.append(str(error))
            assert farm.call("Farms.GetFarm").name == PLAIN_FARM
        pytest.fail(refusals[-1])

    with Rig(disk / "data") as rig:
        farm = rig.farm(PLAIN_FARM)
        farm.online("farm_weather")
        for path in files:
            with_ever_more_room(lambda path=path: take_in(farm, path))
            whole_or_absent(farm, undisturbed)

        def drain():
            rig.clock.now_us += 10 * SECOND_US  # Failed work waits a little.
            farm.drain()

        of_imports = len(refusals)
        with_ever_more_room(drain)
        assert len(refusals) > of_imports >= len(files)
        assert rig.clock.now_us < NOW_US + 5 * MINUTE_US
        assert not differences(told(farm), undisturbed)[:10]
    assert all("disk is full" in refusal for refusal in refusals), set(refusals)


def test_an_import_on_a_full_disk_says_so_and_works_once_there_is_room(disk, files, undisturbed, tmp_path):
    log = tmp_path / "log"
    with Rig(disk / "data") as rig:
        rig.farm(PLAIN_FARM)
    importing = disk / "data", log, "import", "--farm", PLAIN_FARM, *files
    for size in (0, 300_000):
        leave(disk, size)
        log.unlink(missing_ok=True)
        assert command(*importing) == 1
        assert "disk is full" in log.read_text().splitlines()[-1]
        assert "Traceback" not in log.read_text()
    (disk / "ballast").unlink()
    assert command(*importing) == 0
    with Rig(disk / "data") as rig:
        assert not differences(told(TestFarm(rig, PLAIN_FARM)), undisturbed)[:10]
