"""`python -m infra.local COMMAND...`: install the servers, then run a command where only loopback exists.

Ray and KServe listen on every address with no authentication, so they are never started anywhere else.
What the command mounts is its own too.
"""

import os
import sys

from infra.local import kubernetes
from infra.local.install import install

if os.geteuid() != 0:
    sys.exit("the local servers need root, for a network namespace and a chroot; or use infra/compose.yaml")
install()
if any("pytest" in part for part in sys.argv):
    kubernetes.install()
inside = ["sh", "-c", 'ip link set lo up && exec "$@"', "sh", *sys.argv[1:]]
os.execvp("unshare", ["unshare", "--net", "--mount", *inside])
