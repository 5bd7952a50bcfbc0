"""`python -m infra.local.node COMMAND...`: build the images, start a node, and run a command beside it.

The command has `kubectl`, `helm` and the node's KUBECONFIG. All of it runs in namespaces of its own, so it has no
route out, and nothing outlives the command.
"""

import fcntl
import os
import signal
import subprocess
import sys
import tempfile
from pathlib import Path

from infra.local.install import CACHE
from infra.local.install import install as install_servers
from infra.local.node import images, install

# With the whole range of ids, kubelet would not see that it is in a user namespace.
_ID_MAP = "0 0 1000000"

if os.geteuid() != 0:
    sys.exit("the local node needs root; with Docker, use infra/kind.sh")
install_servers()
install.install()
# One node at a time: they share the images, and containerd's folder.
fcntl.flock(os.open(CACHE / "node.lock", os.O_CREAT), fcntl.LOCK_EX)
images.build()

with tempfile.TemporaryDirectory(prefix="hl-node-") as state:
    namespaces = ["--pid", "--fork", "--kill-child", "--mount-proc", "--net", "--uts", "--ipc"]
    # The shell stays as process 1, to reap the orphans.
    inside = ["sh", "-c", '"$@"; exit $?', "sh", sys.executable, "-m", "infra.local.node.run", state]
    # It stops once its user namespace exists, so that we can map the ids from outside.
    pause = ["bash", "-c", 'kill -STOP $$ && exec "$@"', "bash"]
    command = [
        "setpriv",
        "--pdeathsig=KILL",
        "unshare",
        "--user",
        *pause,
        "unshare",
        *namespaces,
        *inside,
        *sys.argv[1:],
    ]
    with subprocess.Popen(command) as node:
        try:
            os.waitid(os.P_PID, node.pid, os.WSTOPPED)
            for name in ("uid_map", "gid_map"):
                Path(f"/proc/{node.pid}/{name}").write_text(_ID_MAP)
            node.send_signal(signal.SIGCONT)
            sys.exit(node.wait())
        finally:
            node.kill()
