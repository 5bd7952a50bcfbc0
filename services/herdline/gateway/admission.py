"""What both servers share in letting a call in."""

THREADS_MAX = 1024
"""For each server, made as needed. Several tenants can be at their limits of open calls before any call waits."""


def bearer(authorization: str) -> str:
    """The key in an Authorization header; empty if it holds none."""
    scheme, _, key = authorization.partition(" ")
    return key.strip() if scheme.lower() == "bearer" else ""
