"""Each resource of a request on its way in: what it says, which record it is a version of, and how it fared."""

import json
import uuid
from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import Any

import polars as pl
import pydantic_core
from pydantic import ValidationError

from herdline.domain.errors import InvalidError, LimitError
from herdline.domain.kinds import Kind
from herdline.domain.readings import Readings, schema
from herdline.domain.time import from_us
from herdline.domain.validation import admit
from herdline.history.farm_history import FarmHistory, Tx
from herdline.history.icar import records
from herdline.history.icar.records import Record
from herdline.history.operations.retention import reject_expired
from herdline.service.icar import locations
from herdline.v1 import icar_pb2 as pb
from herdline.wire.icar.collections import COLLECTIONS
from herdline.wire.icar.resource import OWN_SOURCE, Envelope, Meta, Row, reason_of
from herdline.wire.times import stamp

RESOURCES_MAX = 10_000
_MESSAGES_MAX = 20


@dataclass(eq=False)
class Item:
    result: pb.IcarResult
    meta: Meta
    modified_us: int
    resource: Any = None
    """None in a deletion."""
    entries: list[Row] = field(default_factory=list)
    """What its record will keep."""
    animal_id: int = 0
    old: Record | None = None
    """The version that it replaces."""
    stands: bool = True
    """False once it has been refused or ignored."""

    def warn(self, detail: str) -> None:
        said = [message.detail for message in self.result.messages]
        if detail not in said and len(said) < _MESSAGES_MAX:
            self.result.messages.add(severity="Warning", type="left-out", detail=detail)

    def refuse(self, detail: str, type: str = "invalid") -> None:
        self.stands = False
        self.result.messages.add(severity="Error", type=type, detail=detail.replace("\0", ""))

    def ignore(self, detail: str) -> None:
        self.stands = False
        self.result.messages.add(severity="Information", type="ignored", detail=detail)

    def record(self, kind: str) -> Record:
        animal_id = self.animal_id or (self.old.animal_id if self.old else 0)
        return records.new(self.result.id, self.modified_us, kind, animal_id, self.entries)


def parse(farm: FarmHistory, collection: str, body: bytes) -> list[Item]:
    if not isinstance(documents := read_json(body), list):
        raise InvalidError("a batch must be a JSON array of resources")
    if len(documents) > RESOURCES_MAX:
        raise LimitError(f"a batch may have {RESOURCES_MAX:,} resources at most; send smaller ones")
    with farm.read() as tx:
        here = locations.of_farm(tx)
    return [_item(collection, document, here, tx.now_us) for document in documents]


def read_json(body: bytes) -> Any:
    try:
        return pydantic_core.from_json(body.removeprefix(b"\xef\xbb\xbf"), allow_inf_nan=False)
    except ValueError as error:
        raise InvalidError(f"the body is not valid JSON: {error}") from None


def _item(collection: str, document: Any, here: Sequence[tuple[str, str]], now_us: int) -> Item:
    try:
        envelope = Envelope.model_validate(document)
    except ValidationError as error:
        (item := Item(pb.IcarResult(), Meta(), now_us)).refuse(reason_of(error))
        return item
    meta, location = envelope.meta or Meta(), envelope.location
    # With no id at all, a resource is known by what it says, so that it can at least be sent twice.
    known_as = meta.source_id or envelope.id or document.get("identifier")
    named = json.dumps([collection, meta.source or "", known_as or document], sort_keys=True)
    result = pb.IcarResult(
        id=str(uuid.uuid5(uuid.NAMESPACE_URL, named)),
        source=meta.source,
        source_id=meta.source_id,
        modified=stamp(meta.modified or now_us),
    )
    # A version from the future would keep out every correction until then.
    item = Item(result, meta, min(meta.modified or now_us, now_us))
    if meta.source == OWN_SOURCE:
        item.ignore("it came from Herdline")
    elif location and location.pair not in here and location.scheme in dict(here):
        item.refuse(f"its location {'/'.join(location.pair)} is not this farm's")
    elif meta.is_deleted:
        if not known_as:
            item.refuse("a deletion needs the meta.sourceId of what it deletes")
    else:
        try:
            item.resource = COLLECTIONS[collection].model_validate(document)
        except ValidationError as error:
            item.refuse(reason_of(error))
    return item


def checked(farm: FarmHistory, kind: Kind, rows: Sequence[tuple[Item, Row]]) -> dict[Item, list[Row]]:
    """Each item's rows that pass the checks of any reading, without nulls. One left with none is refused."""
    readings, kept = Readings(), {item: list[Row]() for item, _ in rows}
    admit(readings, kind, table_of(kind, [row for _, row in rows]), farm.clock())
    for table in reject_expired(farm, readings).tables.values():
        for row in table.iter_rows(named=True):
            kept[rows[row.pop("row")][0]].append(
                {name: value for name, value in row.items() if value is not None}
            )
    for reject in readings.rejects:
        if kept[item := rows[reject.row][0]]:
            item.warn(reject.reason)
        elif item.stands:
            item.refuse(reject.reason)
    return {item: own for item, own in kept.items() if own}


def table_of(kind: Kind, rows: Sequence[Row], **more: type[pl.DataType]) -> pl.DataFrame:
    types = schema(kind) | more
    columns = {name: [row.get(name) for row in rows] for name in types} | {"row": list(range(len(rows)))}
    return pl.DataFrame(columns, types)


def newest(tx: Tx, items: Sequence[Item]) -> list[Item]:
    """Those that still stand and that no later version has replaced, each with its `old` record."""
    standing = [item for item in items if item.stands]
    stored = records.by_id(tx, [item.result.id for item in standing])
    last = {item.result.id: item for item in sorted(standing, key=lambda item: item.modified_us)}
    for item in standing:
        item.old = stored.get(item.result.id)
        if last[item.result.id] is not item or (item.old and item.old.modified_us > item.modified_us):
            item.ignore("a later version of it has been sent")
        elif item.resource and item.old and item.modified_us < item.old.removed_us:
            item.ignore(
                f"what it gave was removed in Herdline at {from_us(item.old.removed_us):%FT%TZ};"
                " to store it again, send it with a later meta.modified"
            )
    return [item for item in standing if item.stands]
