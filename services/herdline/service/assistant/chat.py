"""One turn of a chat with an OpenAI-compatible endpoint."""

import asyncio
import ssl
from functools import cache
from typing import Any

from pydantic import BaseModel, ConfigDict, Field, ValidationError

from herdline.domain.errors import UnavailableError
from herdline.runtime.settings import Settings


@cache
def _tls() -> ssl.SSLContext:
    import httpx

    return httpx.create_ssl_context()


class _Echoed(BaseModel):
    """Keeps fields that we do not know. Some models refuse a next turn without their signature or reasoning."""

    model_config = ConfigDict(extra="allow")


class Function(_Echoed):
    name: str
    arguments: str = ""


class ToolCall(_Echoed):
    id: str = ""
    type: str = "function"
    function: Function


class Reply(_Echoed):
    role: str = "assistant"
    content: str | None = None
    tool_calls: list[ToolCall] | None = None


class _Choice(BaseModel):
    message: Reply


class _Completion(BaseModel):
    choices: list[_Choice] = Field(min_length=1)


def complete(settings: Settings, timeout_s: float, **request: Any) -> Reply:
    """An error never quotes the endpoint, whose address and messages are the operator's business."""
    import httpx  # Every command that calls the service loads this module, and would wait 0.2 s for it.

    url, key = f"{str(settings.assistant_url).rstrip('/')}/chat/completions", settings.assistant_key
    headers = {"Authorization": f"Bearer {key.get_secret_value()}"} if key else {}
    # Reasoning models refuse `temperature` and `max_tokens`. The time limit ends an answer that runs on.
    body = {"model": settings.assistant_model, **request}

    async def post() -> httpx.Response:
        # httpx's own time limits are for each read, so an answer that trickles in would never meet them.
        async with asyncio.timeout(timeout_s), httpx.AsyncClient(timeout=None, verify=_tls()) as client:
            return await client.post(url, json=body, headers=headers)

    try:
        return (
            _Completion.model_validate_json(asyncio.run(post()).raise_for_status().content).choices[0].message
        )
    except TimeoutError:
        raise UnavailableError(
            f"the language model gave no answer in {settings.assistant_timeout_s:g} s"
        ) from None
    except httpx.HTTPStatusError as error:
        raise UnavailableError(
            f"the language model refused, with status {error.response.status_code}"
        ) from None
    except httpx.HTTPError:
        raise UnavailableError("the language model could not be reached") from None
    except ValidationError:
        raise UnavailableError("the language model's answer was not a chat completion") from None
