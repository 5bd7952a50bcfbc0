"""Settings for the assistant."""

from pathlib import Path

from pydantic import BaseModel, Field, HttpUrl, SecretStr, ValidationInfo, field_validator


class AssistantSettings(BaseModel):
    assistant_url: HttpUrl | None = None
    """An OpenAI-compatible endpoint, up to `/chat/completions`. With none, no question leaves the machine."""
    assistant_model: str = Field("", validate_default=True)
    """The model to ask there. It must support tool calls."""
    assistant_key: SecretStr | None = None
    """The endpoint's API key, if it needs one."""
    assistant_timeout_s: float = Field(60, gt=0)
    """How long one question may take in all."""
    assistant_dir: Path | None = None
    """Where `herdline assistant fetch` puts the sentence model; by default, `assistant` in the data folder."""

    @field_validator("assistant_model")
    @classmethod
    def _named_with_the_endpoint(cls, model: str, info: ValidationInfo) -> str:
        if info.data.get("assistant_url") and not model:
            raise ValueError("name the model to ask at HERDLINE_ASSISTANT_URL")
        return model
