"""A text file as runs of whole lines."""

from collections.abc import Iterator
from contextlib import contextmanager
from itertools import islice
from pathlib import Path
from typing import TextIO

from herdline.domain.errors import InvalidError

_LINE_CHARS_MAX = 1_000_000


class Text:
    def __init__(self, file: TextIO, size: int) -> None:
        self._file, self._size = file, size

    def line(self) -> str:
        line = self._file.readline(_LINE_CHARS_MAX)
        if len(line) == _LINE_CHARS_MAX:
            raise InvalidError(f"a line may have {_LINE_CHARS_MAX:,} characters at most")
        return line

    def lines(self, chars: int, lines_max: int) -> str:
        """About so many characters, or fewer where the lines are very short."""
        start = self._file.tell()
        run = self._file.read(chars) + self.line()
        if run.count("\n") <= lines_max:
            return run
        self._file.seek(start)
        return "".join(islice(iter(self._file.readline, ""), lines_max))

    def done(self) -> float:
        """The share read; 1 only at the end."""
        read, at = self._file.buffer.tell() / self._size, self._file.tell()
        more = self._file.read(1)
        self._file.seek(at)
        return min(read, 0.999) if more else 1


@contextmanager
def open_text(path: Path, encoding: str) -> Iterator[Text]:
    try:
        file = path.open(encoding=encoding or "utf-8-sig")
    except (LookupError, ValueError):
        raise InvalidError(f"--encoding {encoding!r} is not an encoding; one is cp1252") from None
    try:
        with file:
            yield Text(file, path.stat().st_size or 1)
    except UnicodeError:
        raise InvalidError(
            f"the file is not {encoding or 'UTF-8'} text: save it as CSV UTF-8, or name its encoding, as in"
            " --encoding cp1252 or --encoding utf-16. A file that is not text must end in .xlsx, .xls, .parquet"
            " or .gt3x"
        ) from None
