"""The stream service is killed at each gap in its commit order, stalls, and gains and loses a replica."""

import signal
from collections import Counter

import psutil
import pytest

from herdline.broker.topics import input_topic
from herdline.domain.time import MINUTE_US
from tests.cluster.client import eventually
from tests.cluster.faults.launcher import GAPS

pytestmark = pytest.mark.cluster


def has_ended(process):
    try:
        return process.status() == psutil.STATUS_ZOMBIE
    except psutil.NoSuchProcess:
        return True


@pytest.mark.parametrize("gap", [gap for gap in GAPS if gap != "writing-features"])
def test_kill_9_at_a_gap(trial, gap):
    with trial.under_load():
        steps = trial.steps_process()
        trial.trap.set(gap, signal.SIGKILL)
        trial.fall_ill()
        pid = eventually(lambda: trial.trap.caught)
        if pid == steps.pid:
            eventually(lambda: trial.steps_process().pid != pid)
            assert trial.processes["stream"].is_alive()
        else:
            name = "worker" if gap == "alert-sent" else "stream"
            assert trial.processes[name].pid == pid
            # Nothing of the replica outlives it.
            eventually(lambda: name == "worker" or has_ended(steps))
            trial.kill(name)
            trial.start(name)
        assert trial.call("east", "Features.GetFeatures", view="animal_hourly").rows
        trial.behavior_goes_on()


def split(trial, replicas):
    """Each farm has one owner among so many replicas, whose shares are even."""
    shares = trial.shares()
    owners = Counter(topic for share in shares for topic in share)
    assert len(shares) == replicas
    assert [owners[input_topic(farm.farm)] for farm in trial.farms.values()] == [1, 1, 1]
    return max(map(len, shares)) - min(map(len, shares)) <= 1


def test_a_host_vanishes_with_a_farms_lock_then_wakes_to_write_old_features_and_takes_its_share(trial):
    """Both its processes are stopped, so its sockets stay open and nobody is told."""
    host = [psutil.Process(trial.processes["stream"].pid), trial.steps_process()]
    try:
        with trial.under_load():
            trial.trap.set("writing-features", signal.SIGSTOP)
            assert eventually(lambda: trial.trap.caught) == host[1].pid
            host[0].suspend()
            trial.start("stream", "stream-2")
            # An hour on, the animal whose features it holds has reported again.
            trial.fall_ill()
            trial.clock.jump(60 * MINUTE_US)
            trial.traffic.wait(65)
            trial.behavior_goes_on()
            assert split(trial, 1)
    finally:
        for process in host:
            process.resume()
    with trial.under_load():
        eventually(lambda: split(trial, 2))
        trial.fall_ill()
        trial.behavior_goes_on()
        trial.fall_ill()
        assert trial.stop("stream-2") == 0
        eventually(lambda: split(trial, 1))
        trial.behavior_goes_on()
