"""What a process leaves behind when it is killed with no chance to clean up."""

import fcntl
import os
import subprocess
import sys
import threading
import time
from pathlib import Path

import pytest

from herdline.domain.errors import NotEnoughDataError, UnavailableError
from herdline.domain.time import MINUTE_US, SECOND_US
from herdline.runtime.whole_file import whole_file
from herdline.worker import evaluator, trainer
from herdline.worker.chores import training
from tests.models.test_automatic_training import listing, wear

WORKER = """
import fcntl, sys, threading, time
from pathlib import Path
from types import SimpleNamespace
from herdline.runtime.whole_file import whole_file
from herdline.worker.trainer import apart

def train(lock):
    fcntl.flock(held := open(lock), fcntl.LOCK_EX)
    print("training", flush=True)
    time.sleep(20)

if __name__ == "__main__":
    with whole_file(Path(sys.argv[1])) as file:
        file.write(bytes(100_000))
        settings = SimpleNamespace(train_threads=1, train_minutes_max=1)
        apart(settings, "training", threading.Event(), lambda: True, train, __file__)
"""


class Killed(BaseException):
    """Nothing catches it, so history stays as a kill would leave it."""


def test_a_killed_process_leaves_no_child_and_no_partial_file(tmp_path):
    (script := tmp_path / "worker.py").write_text(WORKER)
    (out := tmp_path / "herd.zip").write_text("the last export")
    environment = {**os.environ, "PYTHONPATH": str(Path(__file__).parents[2] / "services")}
    with subprocess.Popen([sys.executable, script, out], stdout=subprocess.PIPE, env=environment) as worker:
        assert worker.stdout.readline() == b"training\n"
        worker.kill()
        killed = time.monotonic()
        with script.open() as lock:
            fcntl.flock(lock, fcntl.LOCK_EX)
    assert time.monotonic() - killed < 10
    assert out.read_text() == "the last export"
    if sys.platform == "linux":
        assert set(tmp_path.iterdir()) == {script, out}


def test_where_a_file_must_have_a_name_the_next_attempt_replaces_what_was_left(tmp_path, monkeypatch):
    monkeypatch.delattr(os, "O_TMPFILE", raising=False)
    (tmp_path / ".herd.zip.part").write_text("half of it")
    with whole_file(tmp_path / "herd.zip") as file:
        file.write(b"all")
    assert {path.name: path.read_text() for path in tmp_path.iterdir()} == {"herd.zip": "all"}


def after(rig, wait_us):
    rig.clock.now_us += wait_us
    training.CHORE.run(rig.service, threading.Event())


def test_a_killed_workers_training_starts_again_in_a_minute_and_after_a_second_kill_in_ten(
    rig, farm, monkeypatch
):
    def killed(*_):
        raise Killed

    wear(farm, 20, labelled=True)
    monkeypatch.setattr(training, "train_apart", killed)
    for wait_us in (0, MINUTE_US, 10 * MINUTE_US):
        if wait_us:
            training._checked_us.clear()
            after(rig, wait_us - SECOND_US)
        with pytest.raises(Killed):
            after(rig, SECOND_US)


def test_a_long_training_keeps_its_claim_and_one_that_lost_it_leaves_the_record_alone(rig, farm, monkeypatch):
    def second(*_):
        raise NotEnoughDataError("the second worker's")

    def first(*arguments):
        renew = arguments[-1]
        monkeypatch.setattr(training, "train_apart", second)
        for _ in range(10):
            after(rig, 50 * SECOND_US)
            assert (renew(), listing(farm).trainings[0].outcome) == (True, "training")
        after(rig, 5 * MINUTE_US)
        assert not renew()
        raise UnavailableError("the first worker's")

    wear(farm, 20, labelled=True)
    monkeypatch.setattr(training, "train_apart", first)
    after(rig, 0)
    assert listing(farm).trainings[0].outcome == "not trained: the second worker's"


def test_a_child_is_ended_once_its_claim_is_lost_but_not_while_history_is_down(rig, monkeypatch):
    def renew():
        if answers.pop(0) == "down":
            raise UnavailableError("history is unavailable")
        return bool(answers)

    answers = ["held", "down", "lost"]
    monkeypatch.setattr(trainer, "RENEW_EVERY_S", 0)
    with pytest.raises(UnavailableError, match="another worker"):
        trainer.apart(rig.settings, "training", threading.Event(), renew, time.sleep, 20)
    assert not answers


def test_a_killed_workers_evaluation_starts_again_a_minute_after_its_last_renewal(rig, farm, monkeypatch):
    def killed(settings, what, stop, renew, *_):
        rig.clock.now_us += 50 * SECOND_US
        assert renew()
        raise Killed

    farm.call("Models.EvaluateModel", family="stress")
    monkeypatch.setattr(evaluator, "apart", killed)
    for _ in range(2):
        with pytest.raises(Killed):
            after(rig, SECOND_US)
        after(rig, 59 * SECOND_US)
