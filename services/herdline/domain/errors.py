"""The few ways a request can fail. Transports map them to their own codes in one place."""


class HerdlineError(Exception):
    """An expected failure, whose message is fit to show to a user."""


class InvalidError(HerdlineError):
    """The input is wrong, and will be wrong again."""


class PartlyDoneError(InvalidError):
    """The input went wrong after some of it had been stored."""


class NotFoundError(HerdlineError):
    """It does not exist, or the caller may not know that it does."""


class ConflictError(HerdlineError):
    """It clashes with something that is already stored."""


class UnauthenticatedError(HerdlineError):
    """No valid key was given."""


class ForbiddenError(HerdlineError):
    """The key does not allow this."""


class LimitError(HerdlineError):
    """The request is past a stated limit."""


class BusyError(LimitError):
    """The tenant is asking faster than its limits allow; the same request will work later."""

    def __init__(self, limit: str, retry_after_s: float) -> None:
        super().__init__(f"{limit}; try again in {retry_after_s:.2g} s")
        self.retry_after_s = retry_after_s


class NotEnoughDataError(HerdlineError):
    """The farm's history is too thin for what was asked."""


class UnavailableError(HerdlineError):
    """A server that this needs is down; the same request may work later."""
