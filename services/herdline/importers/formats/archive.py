"""The zip archive that a workbook or a .gt3x file is."""

import zlib
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from zipfile import BadZipFile, ZipFile

from herdline.domain.errors import InvalidError


@contextmanager
def open_archive(path: Path) -> Iterator[ZipFile]:
    try:
        with ZipFile(path) as archive:
            yield archive
    except (BadZipFile, zlib.error, EOFError, RuntimeError, OSError, UnicodeError) as error:
        raise InvalidError(
            f"this is not a whole {path.suffix.lower()} file ({error}): was it renamed, cut short or locked"
            " with a password?"
        ) from None
