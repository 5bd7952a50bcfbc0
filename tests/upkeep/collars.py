import threading

import numpy as np

from herdline.domain.readings import Readings, Signal
from herdline.domain.time import DAY_US, SECOND_US
from herdline.worker.chores.retention import CHORE


def collar(start_us, seconds, animal="a", device="", shake=0):
    index = np.arange(seconds * 10)
    milli_g = np.zeros((len(index), 3), np.int16)
    milli_g[:, 2] = 1000 + shake * np.sin(2 * np.pi * index / 5)
    time_us = start_us + index * SECOND_US // 10
    return Readings(signals=[Signal([(animal, device)], np.zeros_like(index), time_us, milli_g)])


def days_pass(rig, days):
    """Then retention runs."""
    rig.clock.now_us += round(days * DAY_US)
    CHORE.run(rig.service, threading.Event())
