"""What a person types about herself: her name, her email and her password."""

import threading
import unicodedata
from collections.abc import Iterator
from contextlib import contextmanager

from argon2 import PasswordHasher
from argon2.exceptions import VerifyMismatchError

from herdline.domain.errors import BusyError, InvalidError
from herdline.runtime.mail import check_email, one_line

PASSWORD_CHARS_MIN, PASSWORD_CHARS_MAX = 12, 256
_DIFFERENT_CHARS_MIN = 5
_NAME_CHARS_MAX = 100

_HASHER = PasswordHasher(time_cost=2, memory_cost=19 * 1024, parallelism=1)
"""Argon2id. A hash names its own costs, so raising these leaves stored passwords valid."""
_hashing = threading.Semaphore(2)
"""A flood of logins must not take all of a gateway's memory or cores."""
_WAIT_S = 5


def clean_name(text: str) -> str:
    name = one_line(unicodedata.normalize("NFC", text))
    if not 0 < len(name) <= _NAME_CHARS_MAX:
        raise InvalidError(f"give a name, of {_NAME_CHARS_MAX} characters at most")
    return name


def clean_email(text: str) -> str:
    return check_email(text).lower()


def hash_new_password(password: str, email: str) -> str:
    if not PASSWORD_CHARS_MIN <= len(password) <= PASSWORD_CHARS_MAX:
        raise InvalidError(
            f"a password needs {PASSWORD_CHARS_MIN} to {PASSWORD_CHARS_MAX} characters; a few words will do"
        )
    if len(set(password)) < _DIFFERENT_CHARS_MIN or password.strip().lower() == email:
        raise InvalidError("that password is too easy to guess; a few unrelated words are better")
    with _turn():
        return _HASHER.hash(_as_bytes(password))


def is_password(password: str, stored_hash: str) -> bool:
    """With no hash it takes as long, so that the wait does not tell who has an account."""
    with _turn():
        if not stored_hash:
            _HASHER.hash(_as_bytes(password))
            return False
        try:
            return _HASHER.verify(stored_hash, _as_bytes(password))
        except VerifyMismatchError:
            return False


def _as_bytes(password: str) -> bytes:
    """Keyboards encode the same accent in different ways."""
    return unicodedata.normalize("NFKC", password).encode()


@contextmanager
def _turn() -> Iterator[None]:
    if not _hashing.acquire(timeout=_WAIT_S):
        raise BusyError("many people are logging in at once", _WAIT_S)
    try:
        yield
    finally:
        _hashing.release()
