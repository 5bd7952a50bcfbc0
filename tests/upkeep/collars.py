import threading

import numpy as np

from herdline.domain.readings import Readings, Signal
from herdline.domain.time import DAY_US, HOUR_US, SECOND_US
from herdline.history import dialect
from herdline.history.operations.running_time import running_hours
from herdline.worker.chores.retention import CHORE


def collar(start_us, seconds, animal="a", device="", shake=0):
    index = np.arange(seconds * 10)
    milli_g = np.zeros((len(index), 3), np.int16)
    milli_g[:, 2] = 1000 + shake * np.sin(2 * np.pi * index / 5)
    time_us = start_us + index * SECOND_US // 10
    return Readings(signals=[Signal([(animal, device)], np.zeros_like(index), time_us, milli_g)])


def days_pass(rig, days):
    """Herdline runs all that time, and then retention does."""
    first = rig.clock.now_us // HOUR_US
    rig.clock.now_us += round(days * DAY_US)
    hours = list(range(first, rig.clock.now_us // HOUR_US + 1))
    with rig.pipeline.history.connect(write=True) as connection:
        dialect.upsert(connection, running_hours, {"hour": hours}, {}, keep=False)
    CHORE.run(rig.service, threading.Event())
