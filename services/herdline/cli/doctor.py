"""Trying each thing that a profile needs, with what to do when it fails."""

import os
import shutil
import socket
from collections.abc import Callable, Iterator
from contextlib import closing, suppress
from dataclasses import dataclass
from functools import partial
from pathlib import Path

from sqlalchemy import Connection, func, select, text

from herdline.alerts.rule import JOBS
from herdline.history import dialect, migrate, schema
from herdline.history.database import History
from herdline.history.operations import stored_secrets
from herdline.models.family import all_families
from herdline.runtime import encryption
from herdline.runtime.clock import wall_clock
from herdline.runtime.settings import Settings
from herdline.runtime.telemetry.logs import Redactor

_TIMEOUT_S = 5
_FREE_BYTES_MIN = 1 << 30
_SKEW_S_MAX = 30


@dataclass(frozen=True)
class Finding:
    what: str
    found: str
    fix: str = ""
    """Empty if all is well."""


class _Fault(Exception):
    """It answered, but something is wrong. The arguments are what was found and the fix."""


def examine(settings: Settings, gateway: str = "") -> Iterator[Finding]:
    redact = Redactor(settings)
    for what, check, fix in _checks(settings, gateway):
        try:
            yield Finding(what, check())
        except _Fault as fault:
            yield Finding(what, *fault.args)
        except Exception as error:
            yield Finding(what, redact(" ".join(str(error).split()) or type(error).__name__), fix)


def _checks(settings: Settings, gateway: str) -> Iterator[tuple[str, Callable[[], str], str]]:
    yield "data folder", partial(_folder, settings.data_dir), "make HERDLINE_DATA_DIR a folder of this user's"
    fix = "check the host, user, password and sslmode in HERDLINE_DATABASE_URL, and that the server is up"
    yield "history", partial(_history, settings), fix if settings.database_url else "restore a backup"
    fix = "give the gateway and the worker the same HERDLINE_ENCRYPTION_KEY, as from `openssl rand -hex 32`"
    yield "secrets", partial(_secrets, settings), fix
    if settings.redis_url:
        fix = (
            "check the host and password in HERDLINE_REDIS_URL (rediss:// for TLS), and that the server is up"
        )
        yield "Redis", partial(_redis, settings.redis_url.get_secret_value()), fix
    if settings.profile == "cluster":
        fix = "check HERDLINE_KAFKA_SERVERS, _SECURITY_PROTOCOL, _USERNAME, _PASSWORD and _CA_FILE"
        yield "Kafka", partial(_kafka, settings), fix
        for family in all_families():
            fix = "check HERDLINE_MODEL_SERVER, and that Ray Serve or KServe has each family running"
            yield f"{family} models", partial(_models, settings.model_server, family), fix
    if settings.otlp_endpoint:
        fix = "point HERDLINE_OTLP_ENDPOINT at a collector's OTLP/HTTP port, which is usually 4318"
        yield "OpenTelemetry", partial(_collector, settings.otlp_endpoint), fix
    if gateway:
        yield "gateway", partial(_listening, gateway), "read the gateway's log, and check its network policy"


def _folder(folder: Path) -> str:
    whole = folder.expanduser().resolve()
    nearest = next(path for path in (whole, *whole.parents) if path.exists())
    if not (nearest.is_dir() and os.access(nearest, os.W_OK)):
        raise PermissionError(f"{nearest} cannot be written in")
    found = f"{whole}, with {(free := shutil.disk_usage(nearest).free) / 1e9:.1f} GB free"
    if free < _FREE_BYTES_MIN:
        raise _Fault(found, "free some disk, or lower HERDLINE_KEEP_ACCELERATION_DAYS")
    return found


def _not_begun(settings: Settings) -> bool:
    """Opening SQLite would make its file."""
    return not settings.database_url and not Path(settings.history_url.removeprefix("sqlite:///")).exists()


def _history(settings: Settings) -> str:
    if _not_begun(settings):
        return "none yet; `herdline farm create` begins it"
    with closing(History(settings.history_url)) as history:
        with history.connect() as connection:
            found = "SQLite"
            if not dialect.is_sqlite(connection):
                if (
                    "timescaledb"
                    not in connection.scalars(text("SELECT name FROM pg_available_extensions")).all()
                ):
                    raise _Fault("PostgreSQL has no TimescaleDB", "install it, in shared_preload_libraries")
                now_s = connection.scalar(text("SELECT extract(epoch FROM clock_timestamp())"))
                if (skew_s := abs(float(now_s) - wall_clock() / 1e6)) > _SKEW_S_MAX:
                    raise _Fault(f"its clock is {skew_s:.0f} s from this one", "set both clocks by NTP")
                found = "TimescaleDB"
            if not migrate.is_current(connection):
                raise _Fault(f"{found}, without this release's tables", "run `herdline migrate`")
        with history.connect() as connection:
            _check_clock(connection)
        return f"{found}; farms: {len(history.farms())}"


def _check_clock(connection: Connection) -> None:
    marks = schema.marks.c
    judged_us = connection.scalar(select(func.max(marks.published_us)).where(marks.job.in_(JOBS))) or 0
    if (ahead_s := (judged_us - wall_clock()) / 1e6) > _SKEW_S_MAX:
        raise _Fault(
            f"alerts were last judged {ahead_s / 3600:.1f} h in the future, so a clock is or was wrong",
            "set every machine's clock by NTP; each farm's next reading then puts its alerts right",
        )


def _secrets(settings: Settings) -> str:
    if not encryption.can_encrypt(settings):
        raise LookupError("there is no key to encrypt them with")
    if _not_begun(settings):
        return "none yet"
    try:
        with closing(History(settings.history_url)) as history:
            unreadable = stored_secrets.count_unreadable(history, settings)
    except Exception:
        return "without history they cannot be checked"
    if unreadable:
        raise _Fault(f"{unreadable} encrypted with a key that is not here", stored_secrets.MISSING_KEY_FIX)
    return "all can be read"


def _redis(url: str) -> str:
    import redis

    with redis.Redis.from_url(url, socket_timeout=_TIMEOUT_S, retry=None) as client:
        info = client.info()
        if info.get("cluster_enabled"):
            raise _Fault(
                "a node of a Redis Cluster", "point HERDLINE_REDIS_URL at a Redis with cluster mode off"
            )
        if info.get("role") != "master":
            raise _Fault("a read-only replica", "point HERDLINE_REDIS_URL at the primary")
        if info.get("maxmemory_policy", "").startswith("allkeys"):
            raise _Fault("it drops features when full", "set Redis's maxmemory-policy to noeviction")
        return f"version {info['redis_version']}, with {client.dbsize():,} keys"


def _kafka(settings: Settings) -> str:
    from herdline.broker import inspection

    farms, found = [], "it answers; without history its topics cannot be checked"
    with suppress(Exception), closing(History(settings.history_url)) as history:
        farms, found = [farm.farm for farm in history.farms()], "it has a topic for each farm"
    if faults := list(inspection.faults(settings, farms)):
        (what, fix), more = faults[0], len(faults) - 1
        raise _Fault(f"{what}, and {more} more" if more else what, fix)
    return found


def _models(address: str, family: str) -> str:
    from herdline.models.remote import RemoteRunner

    RemoteRunner(address).ping(family)
    return "it answers"


def _collector(endpoint: str) -> str:
    import httpx

    headers = {"Content-Type": "application/x-protobuf"}
    answer = httpx.post(f"{endpoint.rstrip('/')}/v1/traces", headers=headers, timeout=_TIMEOUT_S)
    # The exporter may have a key that is not sent here, in OTEL_EXPORTER_OTLP_HEADERS.
    if answer.status_code not in (401, 403):
        answer.raise_for_status()
    return "it answers"


def _listening(address: str) -> str:
    host, _, port = address.rpartition(":")
    socket.create_connection((host.strip("[]"), int(port)), _TIMEOUT_S).close()
    return "it accepts connections"
