"""What both servers share in letting a call in."""

from starlette.requests import Request

from herdline.domain.errors import LimitError

THREADS_MAX = 1024
"""For each server, made as needed. Several tenants can be at their limits of open calls before any call waits."""
PRIVATE = {"Cache-Control": "no-store", "X-Content-Type-Options": "nosniff"}
"""The headers of every answer of the API over HTTP."""


def bearer(authorization: str) -> str:
    """The key in an Authorization header; empty if it holds none."""
    scheme, _, key = authorization.partition(" ")
    return key.strip() if scheme.lower() == "bearer" else ""


def check_size(size: int, bytes_max: int) -> None:
    if size > bytes_max:
        raise LimitError(
            f"a request, or a message of a stream, may have {bytes_max:,} bytes at most; send less"
        )


async def read_body(request: Request, bytes_max: int) -> bytes:
    check_size(int(request.headers.get("content-length", 0)), bytes_max)
    body = bytearray()
    async for chunk in request.stream():
        body += chunk
        check_size(len(body), bytes_max)
    return bytes(body)
