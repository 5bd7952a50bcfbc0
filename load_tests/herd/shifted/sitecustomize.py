"""With this folder on PYTHONPATH, Herdline's clock is moved in a process and in every process that it starts."""

import os
import time
from types import SimpleNamespace

from herdline.runtime import clock

_SHIFT_NS = int(os.environ["HERDLINE_TEST_CLOCK_SHIFT_S"]) * 10**9
clock.time = SimpleNamespace(time_ns=lambda: time.time_ns() + _SHIFT_NS)  # type: ignore[assignment]
