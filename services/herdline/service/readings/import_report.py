"""What a person is told of an import."""

from collections.abc import Mapping
from itertools import islice
from pathlib import Path

import polars as pl

from herdline.alerts import unfed
from herdline.domain.farm import Subject
from herdline.domain.ids import clean_id
from herdline.domain.kinds import Kind
from herdline.domain.own_values import OwnVariable
from herdline.domain.readings import Readings, schema
from herdline.history.farm_history import FarmHistory
from herdline.history.herd import herds
from herdline.history.readings import reader
from herdline.importers.files import File, open_table
from herdline.importers.headings import Claim, Vocabulary, looks_like_data
from herdline.importers.options import Options
from herdline.importers.table import HEAD_ROWS, Table
from herdline.importers.table_files import with_times
from herdline.service.readings import shifted_copies
from herdline.v1 import imports_pb2 as pb

_REJECTS_LISTED_MAX = 1000
_PREVIEW_ROWS = 10
_EXAMPLES, _EXAMPLE_CHARS_MAX = 3, 40
_NAMES_LISTED_MAX = 5


def columns_only(
    path: Path, options: Options, timezone: str, variables: Mapping[str, OwnVariable]
) -> pb.ImportFileResponse:
    """What each heading would mean by itself, for a person who must say what the columns hold."""
    vocabulary = Vocabulary(options.map, options.columns, variables)
    table = open_table(path, options, vocabulary, timezone)
    response = pb.ImportFileResponse(columns=_columns(table), no_headings=looks_like_data(table.headings))
    for column in response.columns:
        if response.no_headings:
            column.examples[:] = [column.heading, *column.examples][:_EXAMPLES]
        elif (meaning := vocabulary.meaning(column.heading)) and meaning.claim > Claim.NO_UNIT:
            column.column = meaning.column
            column.unit = meaning.unit.name if meaning.unit and meaning.unit.converts else ""
    return response


def _columns(table: Table) -> list[pb.FileColumn]:
    columns, top = [], table.first.head(HEAD_ROWS)
    for place, heading in enumerate(table.headings):
        cells = (str(cell).strip()[:_EXAMPLE_CHARS_MAX] for cell in top[str(place)].drop_nulls())
        columns.append(
            pb.FileColumn(heading=heading.strip(), examples=islice(filter(None, cells), _EXAMPLES))
        )
    return columns


class ImportReport:
    """Made before the first row is stored, so that it can tell which names are new."""

    def __init__(self, farm: FarmHistory) -> None:
        self._response, self._timezone, self._farm = pb.ImportFileResponse(), farm.farm.timezone, farm
        with farm.read() as tx:
            self._known = herds.load(tx).names
        self._named: dict[Subject, set[str]] = {Subject.ANIMAL: set(), Subject.BARN: set()}

    @property
    def accepted(self) -> int:
        return self._response.accepted

    def add(self, kind: Kind, rows: pl.DataFrame, readings: Readings) -> None:
        """`readings` are what became of `rows`. They are not stored yet."""
        response = self._response
        if readings.accepted and not response.preview:
            if kind in readings.tables:
                self._preview(
                    kind, readings.tables[kind].select(pl.selectors.by_name(rows.columns, require_all=False))
                )
            else:
                self._preview(kind, rows.filter(~pl.col("row").is_in([r.row for r in readings.rejects])))
            with self._farm.read() as tx:
                response.notes.extend(shifted_copies.notes(tx, kind, readings))
        response.accepted += readings.accepted
        response.rejected += len(readings.rejects)
        response.partly_rejected += sum(reject.partial for reject in readings.rejects)
        for reject in readings.rejects[: _REJECTS_LISTED_MAX - len(response.rejects)]:
            response.rejects.add(row=reject.row, reason=reject.reason, partial=reject.partial)
        for subject, names in self._named.items():
            for table in readings.tables.values():
                names.update(table[subject.value].drop_nulls().unique() if subject.value in table else ())
        self._named[Subject.ANIMAL].update(name for signal in readings.signals for name, _ in signal.wearers)

    def finish(self, file: File, import_number: int) -> pb.ImportFileResponse:
        response = self._response
        response.kind, response.import_number = file.kind.name, import_number
        response.notes.extend(file.notes)
        if import_number:
            with self._farm.read() as tx:
                note = unfed.import_note(reader.farm_data(tx), file.kind, tx.now_us)
            response.notes.extend([note] if note else ())
        for subject, names in self._named.items():
            # On a farm that has its herd, a new name is often an old one spelled another way.
            known = self._known[subject]
            if len(known) > 1 and (new := sorted(name for name in names if name not in known.ids)):
                listed = ", ".join(new[:_NAMES_LISTED_MAX]) + ", ..." * (len(new) > _NAMES_LISTED_MAX)
                response.notes.append(f"{subject}s that are new to the farm: {len(new):,} ({listed})")
        response.columns.extend(_columns(file.table))
        for name, column in file.layout.columns.items():
            described, unit = response.columns[int(column.place)], column.meaning.unit
            described.column, described.unit = name, unit.name if unit and unit.converts else ""
        return response

    def _preview(self, kind: Kind, good: pl.DataFrame) -> None:
        good = good.head(_PREVIEW_ROWS)
        good = good.select(
            pl.Series(name, [clean_id(name, text or "") for text in good[name]])
            if name in (*kind.id_columns, "barn", "eid")
            else pl.col(name).cast(dtype)
            for name, dtype in schema(kind).items()
            if name in good
        )
        good = with_times(good, self._timezone).with_columns(
            pl.selectors.datetime().dt.to_string("%F %T%.f%:z")
        )
        self._response.preview_columns.extend(good.columns)
        for cells in good.cast(pl.String).fill_null("").iter_rows():
            self._response.preview.add(cells=[cell.strip() for cell in cells])
