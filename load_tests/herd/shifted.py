"""`python -m load_tests.herd.shifted SECONDS ARGUMENTS...`: the herdline command, with its clock moved."""

import runpy
import sys
import time
from types import SimpleNamespace

from herdline.runtime import clock

if __name__ == "__main__":
    shift_ns = int(sys.argv.pop(1)) * 10**9
    clock.time = SimpleNamespace(time_ns=lambda: time.time_ns() + shift_ns)  # type: ignore[assignment]
    runpy.run_module("herdline", run_name="__main__")
