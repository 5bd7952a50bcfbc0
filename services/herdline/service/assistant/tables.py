"""The table that every query answers with."""

from collections.abc import Sequence

from herdline.v1 import assistant_pb2 as pb

ROWS_MAX = 20


def query_table(
    title: str, summary: str, columns: Sequence[str] = (), rows: Sequence[Sequence[str]] = ()
) -> pb.QueryTable:
    return pb.QueryTable(
        title=title, summary=summary, columns=columns, rows=[pb.QueryRow(cells=row) for row in rows]
    )
