"""Installing the servers, once, into a cache. It needs root on Debian."""

import fcntl
import os
import shutil
import subprocess
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from pathlib import Path

CACHE = Path(os.environ.get("XDG_CACHE_HOME", Path.home() / ".cache")) / "herdline"
KAFKA_VERSION = "4.1.2"
KAFKA_LIBS = CACHE / f"kafka-{KAFKA_VERSION}"
POSTGRES_ROOT = CACHE / "timescaledb-17"
"""A small Debian 13, which has TimescaleDB where Debian 12 does not."""

_PACKAGES = {
    "redis-server": "redis-server",
    "mosquitto": "mosquitto",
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


@contextmanager
def cache_lock() -> Iterator[None]:
    CACHE.mkdir(parents=True, exist_ok=True)
    with (CACHE / "lock").open("w") as lock:
        fcntl.flock(lock, fcntl.LOCK_EX)
        yield


def install_from_debian(packages: Mapping[str, str]) -> None:
    """`packages` maps a program to the package that has it."""
    with cache_lock():
        if missing := [package for program, package in packages.items() if not shutil.which(program)]:
            subprocess.run(["apt-get", "update", "-qq"], check=True)
            subprocess.run(
                ["apt-get", "install", "-y", "-qq", "--no-install-recommends", *missing], check=True
            )


def install_from_conda(prefix: Path, *packages: str) -> None:
    with cache_lock():
        if not (finished := prefix / "finished").exists():
            if not shutil.which("micromamba"):
                raise SystemExit(f"put micromamba on PATH, to install {', '.join(packages)}")
            shutil.rmtree(prefix, ignore_errors=True)
            create = ["micromamba", "create", "--quiet", "--yes", "--prefix", str(prefix)]
            subprocess.run([*create, "--channel", "conda-forge", *packages], check=True)
            finished.touch()


def install() -> None:
    install_from_debian(_PACKAGES)
    with cache_lock():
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
