"""Settings for TLS, credentials and limits."""

from collections.abc import Mapping
from dataclasses import fields
from typing import Literal

from pydantic import BaseModel, Field, FilePath, SecretStr, ValidationInfo, field_validator

from herdline.domain.access import Limits

_LIMITS = {limit.name: f"tenant_{limit.name}" for limit in fields(Limits)}


class SecuritySettings(BaseModel):
    tls_cert_file: FilePath | None = None
    """The gateway's certificate chain, as PEM. With it, gRPC and HTTP accept only TLS."""
    tls_key_file: FilePath | None = Field(default=None, validate_default=True)
    """Its private key, as PEM."""

    encryption_key: SecretStr | None = None
    """Encrypts the secrets in history: 32 or more random characters. Older keys may follow, after commas."""

    kafka_security_protocol: Literal["PLAINTEXT", "SSL", "SASL_PLAINTEXT", "SASL_SSL"] = "PLAINTEXT"
    """How Herdline connects to Kafka."""
    kafka_sasl_mechanism: Literal["SCRAM-SHA-512", "SCRAM-SHA-256", "PLAIN"] = "SCRAM-SHA-512"
    """How Herdline logs in to Kafka, with a SASL protocol."""
    kafka_username: str = Field(default="", validate_default=True)
    """Herdline's own Kafka user."""
    kafka_password: SecretStr | None = Field(default=None, validate_default=True)
    """That user's password."""
    kafka_ca_file: FilePath | None = None
    """Who signed the brokers' certificates, as PEM; left out, the system's authorities."""

    tenant_calls_per_s: int = Field(default=2000, ge=1)
    """API calls a second for one tenant, on each gateway process."""
    tenant_ingest_mb_per_s: int = Field(default=50, ge=1)
    """Megabytes of readings a second that one tenant may send to each gateway process."""
    tenant_open_calls_max: int = Field(default=128, ge=1)
    """Calls of one tenant under way at one time, on each gateway process."""
    tenant_open_streams_max: int = Field(default=64, ge=1)
    """Streams of answers that one tenant may hold open on each gateway process."""
    tenant_farms_max: int = Field(default=1000, ge=1)
    """Farms of one tenant."""
    tenant_keys_max: int = Field(default=5000, ge=1)
    """Working API keys of one tenant."""

    def limits(self, own: Mapping[str, int]) -> Limits:
        """A tenant's limits, given those that an operator set for it."""
        return Limits(**{name: own.get(name) or getattr(self, default) for name, default in _LIMITS.items()})

    @field_validator("tls_key_file")
    @classmethod
    def _with_its_certificate(cls, key: object, info: ValidationInfo) -> object:
        if (key is None) != (info.data.get("tls_cert_file") is None):
            raise ValueError("TLS needs both HERDLINE_TLS_CERT_FILE and HERDLINE_TLS_KEY_FILE")
        return key

    @field_validator("encryption_key")
    @classmethod
    def _long_enough(cls, keys: SecretStr | None) -> SecretStr | None:
        if keys and min(map(len, keys.get_secret_value().replace(",", " ").split()), default=0) < 32:
            raise ValueError("each key needs 32 random characters or more, as from `openssl rand -hex 32`")
        return keys

    @field_validator("kafka_username", "kafka_password")
    @classmethod
    def _with_sasl(cls, given: object, info: ValidationInfo) -> object:
        if bool(given) != info.data.get("kafka_security_protocol", "").startswith("SASL"):
            raise ValueError("set it when, and only when, HERDLINE_KAFKA_SECURITY_PROTOCOL starts with SASL")
        return given
