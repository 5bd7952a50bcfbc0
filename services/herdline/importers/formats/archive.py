"""The zip archive that a workbook or a .gt3x file is, and how far any packed data may swell."""

import zlib
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from zipfile import ZIP_DEFLATED, ZIP_STORED, BadZipFile, ZipFile

from herdline.domain.errors import InvalidError

_SWELLING_MAX = 200
_SMALL_BYTES = 10_000_000
"""Up to this size, data may have been packed however tightly."""


@contextmanager
def open_archive(path: Path) -> Iterator[ZipFile]:
    try:
        with ZipFile(path) as archive:
            members = archive.infolist()
            # Python unpacks the other methods with no bound on the memory that one read takes.
            if {member.compress_type for member in members} - {ZIP_STORED, ZIP_DEFLATED}:
                raise BadZipFile("it is packed by a method other than deflate")
            check_swelling("the file", path.stat().st_size, sum(member.file_size for member in members))
            yield archive
    except (BadZipFile, zlib.error, EOFError, RuntimeError, OSError, UnicodeError) as error:
        raise InvalidError(
            f"this is not a whole {path.suffix.lower()} file ({error}): was it renamed, cut short or locked"
            " with a password?"
        ) from None


def check_swelling(what: str, packed_bytes: int, unpacked_bytes: int) -> None:
    if unpacked_bytes > max(_SMALL_BYTES, _SWELLING_MAX * packed_bytes):
        raise InvalidError(
            f"{what} unpacks to {unpacked_bytes:,} bytes, over {_SWELLING_MAX} times its size: save the readings"
            " as CSV"
        )
