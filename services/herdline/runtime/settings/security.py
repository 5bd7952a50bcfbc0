"""Settings for TLS, credentials and limits."""

from pydantic import BaseModel


class SecuritySettings(BaseModel):
    pass
