"""Installing the servers, once, into a cache. It needs root on Debian."""

import fcntl
import os
import shutil
import subprocess
from pathlib import Path

CACHE = Path(os.environ.get("XDG_CACHE_HOME", Path.home() / ".cache")) / "herdline"
KAFKA_VERSION = "4.1.2"
KAFKA_LIBS = CACHE / f"kafka-{KAFKA_VERSION}"
POSTGRES_ROOT = CACHE / "timescaledb-17"
"""A small Debian 13, which has TimescaleDB where Debian 12 does not."""

_PACKAGES = {
    "redis-server": "redis-server",
    "ip": "iproute2",
    "debootstrap": "debootstrap",
    "java": "default-jre-headless",
    "mvn": "maven",
}
_POM = f"""<project>
  <modelVersion>4.0.0</modelVersion><groupId>herdline</groupId><artifactId>kafka</artifactId><version>0</version>
  <dependencies>
    <dependency>
      <groupId>org.apache.kafka</groupId><artifactId>kafka_2.13</artifactId><version>{KAFKA_VERSION}</version>
    </dependency>
    <dependency><groupId>org.slf4j</groupId><artifactId>slf4j-simple</artifactId><version>1.7.36</version></dependency>
  </dependencies>
</project>"""


def install() -> None:
    CACHE.mkdir(parents=True, exist_ok=True)
    with (CACHE / "lock").open("w") as lock:
        fcntl.flock(lock, fcntl.LOCK_EX)
        if missing := [package for program, package in _PACKAGES.items() if not shutil.which(program)]:
            subprocess.run(["apt-get", "update", "-qq"], check=True)
            subprocess.run(["apt-get", "install", "-y", "-qq", *missing], check=True)
        unfinished = CACHE / "unfinished"
        shutil.rmtree(unfinished, ignore_errors=True)
        if not KAFKA_LIBS.exists():
            (pom := CACHE / "pom.xml").write_text(_POM)
            copy = ["dependency:copy-dependencies", f"-DoutputDirectory={unfinished}"]
            subprocess.run(["mvn", "--quiet", "--batch-mode", "--file", str(pom), *copy], check=True)
            unfinished.rename(KAFKA_LIBS)
        if not POSTGRES_ROOT.exists():
            include = "--include=postgresql-17,postgresql-17-timescaledb"
            command = ["debootstrap", "--variant=minbase", include, "trixie", str(unfinished)]
            subprocess.run(command, check=True, stdout=subprocess.DEVNULL)
            unfinished.rename(POSTGRES_ROOT)
