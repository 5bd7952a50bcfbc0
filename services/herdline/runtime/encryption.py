"""Encrypting the secrets that history must be able to read back, with a key that history never holds.

The scheme is Fernet (AES with an HMAC), from the `cryptography` package.
"""

import base64
import hashlib
import os
import secrets
from collections.abc import Sequence
from pathlib import Path

from cryptography.fernet import Fernet, InvalidToken, MultiFernet

from herdline.domain.errors import UnavailableError
from herdline.runtime.settings import Settings

KEY_FILE = "encryption.key"
PREFIX = "fernet:"
"""Starts every encrypted value. Any other was stored by a release that did not encrypt."""


def encrypt(settings: Settings, text: str) -> str:
    """With the first key. The embedded profile makes its key when it first needs one."""
    if not can_encrypt(settings):
        raise UnavailableError("secrets cannot be stored until the operator sets HERDLINE_ENCRYPTION_KEY")
    if not _keys(settings):
        _add_key(key_file(settings))
    return PREFIX + _cipher(_keys(settings)).encrypt(text.encode()).decode()


def decrypt(settings: Settings, stored: str, more_keys: Sequence[str] = ()) -> str:
    """Raises UnavailableError if no key fits."""
    if not stored.startswith(PREFIX):
        return stored
    try:
        if keys := [*_keys(settings), *more_keys]:
            return _cipher(keys).decrypt(stored.removeprefix(PREFIX)).decode()
    except InvalidToken:
        pass
    raise UnavailableError("its secret was encrypted with a key that this installation does not have")


def can_encrypt(settings: Settings) -> bool:
    """A cluster's processes share no disk, so none of them can make a key for the others."""
    return bool(settings.encryption_key) or settings.profile == "embedded"


def key_file(settings: Settings) -> Path:
    return settings.data_dir.expanduser().resolve() / KEY_FILE


def keys_in(path: Path) -> list[str]:
    return _split(path.read_text(errors="replace")) if path.is_file() else []


def _keys(settings: Settings) -> list[str]:
    given = settings.encryption_key.get_secret_value() if settings.encryption_key else ""
    return [*_split(given), *keys_in(key_file(settings))]


def _split(keys: str) -> list[str]:
    return keys.replace(",", " ").split()


def _cipher(keys: Sequence[str]) -> MultiFernet:
    # A key is long and random, so one round of hashing is enough to give it the length that Fernet needs.
    digests = (hashlib.sha256(key.encode()).digest() for key in keys)
    return MultiFernet(Fernet(base64.urlsafe_b64encode(digest)) for digest in digests)


def _add_key(path: Path) -> None:
    """It is appended, so that if two processes make one at once, both keys are kept."""
    path.parent.mkdir(mode=0o700, parents=True, exist_ok=True)
    with open(path, "a", opener=lambda name, flags: os.open(name, flags, 0o600)) as file:
        file.write(secrets.token_urlsafe(32) + "\n")
        file.flush()
        os.fsync(file.fileno())
