"""The one place where errors become status codes."""

import logging
from dataclasses import dataclass

from grpc import StatusCode

from herdline.domain import errors

log = logging.getLogger(__name__)

_STATUSES: dict[type[Exception], tuple[StatusCode, int]] = {
    errors.InvalidError: (StatusCode.INVALID_ARGUMENT, 400),
    errors.UnauthenticatedError: (StatusCode.UNAUTHENTICATED, 401),
    errors.ForbiddenError: (StatusCode.PERMISSION_DENIED, 403),
    errors.NotFoundError: (StatusCode.NOT_FOUND, 404),
    errors.ConflictError: (StatusCode.ALREADY_EXISTS, 409),
    errors.LimitError: (StatusCode.RESOURCE_EXHAUSTED, 413),
    errors.BusyError: (StatusCode.RESOURCE_EXHAUSTED, 429),
    errors.NotEnoughDataError: (StatusCode.FAILED_PRECONDITION, 422),
    errors.UnavailableError: (StatusCode.UNAVAILABLE, 503),
}


@dataclass(frozen=True)
class Status:
    grpc: StatusCode
    http: int
    message: str
    retry_after_s: float | None = None
    """Set where the same request may work later."""


def error_of(http: int, message: str) -> Exception:
    """For a client: the error that a status stands for."""
    kind = next((kind for kind, (_, status) in _STATUSES.items() if status == http), errors.HerdlineError)
    return (
        errors.BusyError(message.partition("; try again")[0], 1)
        if kind is errors.BusyError
        else kind(message)
    )


def status_of(error: Exception) -> Status:
    for kind in type(error).__mro__:
        if kind in _STATUSES:
            retry_after_s = getattr(error, "retry_after_s", 1 if kind is errors.UnavailableError else None)
            # A message may quote the caller's input, which may be long.
            return Status(*_STATUSES[kind], str(error)[:1000], retry_after_s)
    log.error("a request failed", exc_info=error)
    return Status(StatusCode.INTERNAL, 500, "an internal error; the gateway's log has the cause")
