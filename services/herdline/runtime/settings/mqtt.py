"""Settings for `herdline mqtt`."""

from pathlib import Path
from urllib.parse import urlsplit

from pydantic import BaseModel, SecretStr, field_validator

MQTT_PORTS = {"mqtt": 1883, "mqtts": 8883}


class MQTTSettings(BaseModel):
    mqtt_url: SecretStr | None = None
    """The broker that `herdline mqtt` subscribes to: `mqtts://USER:PASSWORD@HOST:8883`, or `mqtt://` with no TLS."""
    mqtt_ca_file: Path | None = None
    """The authority that signed the broker's certificate. Left out, the system's."""

    @field_validator("mqtt_url")
    @classmethod
    def _a_broker(cls, secret: SecretStr | None) -> SecretStr | None:
        if secret is None:
            return None
        try:
            url = urlsplit(secret.get_secret_value())
            if url.scheme in MQTT_PORTS and url.hostname and url.port != 0 and url.path in ("", "/"):
                return secret
        except ValueError:
            pass  # Its text could quote the password.
        raise ValueError("write it as in mqtts://USER:PASSWORD@HOST:8883, with %2F for a / in the password")
