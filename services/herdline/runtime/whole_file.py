"""Writing a file whole or not at all, even if the process is killed."""

import os
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import BinaryIO

from herdline.domain.errors import InvalidError


@contextmanager
def whole_file(path: Path, mode: int = 0o666) -> Iterator[BinaryIO]:
    """A file that takes the place of `path` once the block has ended and its bytes are on the disk.

    On Linux it has no name until then, so the system frees it when its process dies. Where a file must have
    a name (macOS, NFS), it is the hidden `.NAME.part`, which the next attempt replaces.
    """
    if not path.parent.is_dir():
        raise InvalidError(f"{path}: there is no folder {path.parent}")
    hidden = path.with_name(f".{path.name}.part")
    hidden.unlink(missing_ok=True)
    try:
        descriptor, named = os.open(path.parent, os.O_TMPFILE | os.O_WRONLY, mode), False
    except (AttributeError, OSError):
        descriptor, named = os.open(hidden, os.O_CREAT | os.O_EXCL | os.O_WRONLY, mode), True
    try:
        with os.fdopen(descriptor, "wb") as file:
            yield file
            file.flush()
            os.fsync(descriptor)
            if not named:
                # Any `src_dir_fd` makes Python call linkat, which follows /proc's link to the open file.
                os.link(f"/proc/self/fd/{descriptor}", hidden, src_dir_fd=descriptor)
        hidden.replace(path)
    finally:
        hidden.unlink(missing_ok=True)
