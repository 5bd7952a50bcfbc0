"""The stream service is killed at each gap in its commit order, stalls, and gains and loses a replica."""

import os
import signal
from collections import Counter

import pytest

from herdline.broker.topics import input_topic
from herdline.domain.time import MINUTE_US
from tests.cluster.client import eventually
from tests.cluster.faults.launcher import GAPS

pytestmark = pytest.mark.cluster


@pytest.mark.parametrize("gap", [gap for gap in GAPS if gap != "writing-features"])
def test_kill_9_at_a_gap(trial, gap):
    with trial.under_load():
        trial.trap.set(gap, signal.SIGKILL)
        trial.fall_ill()
        name = trial.caught()
        trial.processes[name].join(60)
        assert (name, trial.processes[name].exitcode) == (
            "worker" if gap == "alert-sent" else "stream",
            -signal.SIGKILL,
        )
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


def test_a_second_replica_takes_a_share_of_the_farms_and_gives_it_back(trial):
    with trial.under_load():
        trial.start("stream", "stream-2")
        eventually(lambda: split(trial, 2))
        trial.fall_ill()
        trial.behavior_goes_on()
        trial.fall_ill()
        assert trial.stop("stream-2") == 0
        eventually(lambda: split(trial, 1))
        trial.behavior_goes_on()


def test_a_replica_stalls_with_a_farms_lock_and_wakes_to_write_old_features(trial):
    with trial.under_load():
        trial.trap.set("writing-features", signal.SIGSTOP)
        stalled = trial.processes[trial.caught()]
        try:
            trial.start("stream", "stream-2")
            # An hour on, the animal whose features it holds has reported again.
            trial.fall_ill()
            trial.clock.jump(40 * MINUTE_US)
            trial.traffic.wait(65)
            trial.behavior_goes_on()
            assert split(trial, 1)
        finally:
            os.kill(stalled.pid, signal.SIGCONT)
        eventually(lambda: split(trial, 2))
        trial.behavior_goes_on()
