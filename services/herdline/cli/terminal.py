"""What commands share: options, tables and progress bars."""

from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager
from datetime import datetime
from typing import Annotated
from zoneinfo import ZoneInfo

import typer

from herdline.domain.errors import InvalidError
from herdline.domain.progress import Progress

FarmOption = Annotated[str, typer.Option("--farm", help="The farm's name.", show_default=False)]


def parse_time(text: str, timezone: str) -> int:
    """An ISO date or time, in microseconds. Without an offset it is the farm's local time."""
    from herdline.domain.time import check_offset, to_us

    check_offset(text)
    try:
        moment = datetime.fromisoformat(text)
    except ValueError:
        raise InvalidError(f"{text!r} is not a time: write it as 2026-03-31 or 2026-03-31T14:00") from None
    return to_us(moment if moment.tzinfo else moment.replace(tzinfo=ZoneInfo(timezone)))


def local_time(time_us: int, timezone: str) -> str:
    from herdline.domain.time import from_us

    return from_us(time_us).astimezone(ZoneInfo(timezone)).strftime("%Y-%m-%d %H:%M:%S")


def show_table(title: str, columns: Sequence[str], rows: Iterable[Sequence[object]]) -> None:
    from rich.console import Console
    from rich.table import Table

    # With markup off, a name such as "[red]" stays a name.
    console = Console(markup=False, emoji=False, highlight=False)
    if not console.is_terminal:
        console.width = 200
    table = Table(*columns, title=title or None, title_justify="left", box=None, pad_edge=False)
    for row in rows:
        table.add_row(
            *(f"{cell:.3f}" if isinstance(cell, float) else "" if cell is None else str(cell) for cell in row)
        )
    console.print(table)
    console.print()


@contextmanager
def progress_bars() -> Iterator[Progress]:
    """A bar for each task while it runs, on a terminal's standard error."""
    from rich import progress
    from rich.console import Console

    console = Console(stderr=True)
    name = progress.TextColumn("{task.description}", markup=False)
    columns = name, progress.BarColumn(), progress.TaskProgressColumn(), progress.TimeElapsedColumn()
    with progress.Progress(
        *columns, console=console, transient=True, disable=not console.is_terminal
    ) as bars:
        ids: dict[str, progress.TaskID] = {}

        def report(task: str, done: float, total: float) -> None:
            if task not in ids:
                ids[task] = bars.add_task(task)
            bars.update(ids[task], completed=done, total=total, visible=done < total)

        yield report
