"""Everything that an operator can set, from `HERDLINE_*` environment variables."""

import difflib
import os
from pathlib import Path
from typing import Literal

from pydantic import Field, SecretStr, ValidationError
from pydantic_settings import BaseSettings, SettingsConfigDict

from herdline.domain.errors import InvalidError
from herdline.domain.farm import DEFAULT_TENANT
from herdline.runtime.settings.alerts import AlertSettings
from herdline.runtime.settings.assistant import AssistantSettings
from herdline.runtime.settings.mail import MailSettings
from herdline.runtime.settings.mqtt import MQTTSettings
from herdline.runtime.settings.operations import OperationsSettings
from herdline.runtime.settings.pace import PaceSettings
from herdline.runtime.settings.security import SecuritySettings
from herdline.runtime.settings.sign_on import LoginSettings
from herdline.runtime.settings.training import TrainingSettings

PREFIX = "HERDLINE_"


class Settings(
    BaseSettings,
    AlertSettings,
    AssistantSettings,
    MailSettings,
    MQTTSettings,
    OperationsSettings,
    PaceSettings,
    SecuritySettings,
    LoginSettings,
    TrainingSettings,
):
    model_config = SettingsConfigDict(env_prefix=PREFIX, frozen=True, extra="forbid", env_ignore_empty=True)

    profile: Literal["embedded", "cluster"] = "embedded"
    """`embedded` is one process with no other server; `cluster` uses Kafka, Redis, TimescaleDB and a model server."""
    data_dir: Path = Field(default_factory=lambda: Path.home() / ".herdline")
    """Where the embedded profile keeps everything, and where offline features go."""
    tenant: str = DEFAULT_TENANT
    """The tenant that the command line acts as."""

    host: str = "127.0.0.1"
    """The address that the gateway listens on."""
    http_port: int = 8080
    """For REST and the pages."""
    grpc_port: int = 8081
    """For gRPC."""
    grace_s: int = Field(300, ge=0)
    """How long after its end a step waits for readings."""

    database_url: SecretStr | None = None
    """TimescaleDB, as in `postgresql://USER:PASSWORD@HOST/DATABASE`."""
    redis_url: SecretStr | None = None
    """As in `redis://:PASSWORD@HOST:6379`, or `rediss://` for TLS."""
    kafka_servers: str = ""
    """`host:port` of one or more brokers, with commas between."""
    kafka_replicas: int = Field(-1, ge=-1)
    """Copies of each topic; -1 takes the broker's default."""
    kafka_retention_h: int = Field(24, ge=1)
    """How long a new topic keeps a message."""
    kafka_retention_mb: int = Field(20_000, ge=1)
    """The most that a new topic keeps."""
    model_server: str = ""
    """`host:port` of the model server. `{family}` in it stands for the family, with dashes."""
    models_cached_max: int = Field(256, ge=1)
    """How many models a process keeps loaded."""

    @property
    def history_url(self) -> str:
        if self.database_url:
            return self.database_url.get_secret_value()
        return f"sqlite:///{self.data_dir.expanduser().resolve() / 'history.db'}"


def load_settings(**overrides: object) -> Settings:
    """Settings from the environment, where a misspelt name is an error. `HERDLINE_TEST_*` is the tests'."""
    known = [PREFIX + name.upper() for name in Settings.model_fields]
    for name in os.environ:
        if name.startswith(PREFIX) and name not in known and not name.startswith(f"{PREFIX}TEST_"):
            nearest = difflib.get_close_matches(name, known, 1, 0)[0]
            raise InvalidError(f"{name} is not a setting; the nearest is {nearest}")
    try:
        settings = Settings(**{k: v for k, v in overrides.items() if v is not None})  # type: ignore[arg-type]
    except ValidationError as error:
        problem = error.errors()[0]
        raise InvalidError(f"{PREFIX}{str(problem['loc'][0]).upper()}: {problem['msg']}") from None
    if settings.profile == "cluster":
        for name in ("database_url", "redis_url", "kafka_servers", "model_server"):
            if not getattr(settings, name):
                raise InvalidError(f"the cluster profile needs {PREFIX}{name.upper()}")
    return settings
