"""`python adopt.py COMMAND...`: run a command that leaves daemons behind, and be their parent while they run."""

import ctypes
import os
import subprocess
import sys
from contextlib import suppress

_PR_SET_CHILD_SUBREAPER = 36

if __name__ == "__main__":
    if ctypes.CDLL(None).prctl(_PR_SET_CHILD_SUBREAPER, 1, 0, 0, 0):
        sys.exit("this kernel does not let a process adopt its descendants")
    subprocess.run(sys.argv[1:], check=True)
    with suppress(ChildProcessError):
        while True:
            os.wait()
