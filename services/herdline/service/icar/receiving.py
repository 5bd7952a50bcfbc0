"""Taking in a batch of ICAR resources.

It is written straight to history, in the cluster profile too: what a resource replaces has to go in the same
transaction that stores it.
"""

from collections.abc import Callable, Sequence
from contextlib import suppress
from functools import partial

from herdline.domain import kinds
from herdline.domain.errors import LimitError, NotFoundError
from herdline.domain.readings import Reject
from herdline.history.access import change_log
from herdline.history.farm_history import FarmHistory, Tx
from herdline.history.herd import herds
from herdline.history.readings.reading_rows import save_rejects
from herdline.pipeline.corrections.herd_edits import editing
from herdline.service import rights
from herdline.service.core import Call, handles, methods
from herdline.service.corrections.removal import counted, listed
from herdline.service.herd.herd_deletion import delete_animal
from herdline.service.icar import devices, herd, readings
from herdline.service.icar.items import Item, newest, parse
from herdline.v1 import icar_pb2 as pb
from herdline.v1.herd_edits_pb2 import DeleteAnimalRequest
from herdline.wire.decode import MESSAGE_BYTES_MAX
from herdline.wire.icar.collections import COLLECTIONS
from herdline.wire.icar.herd import DEVICES, MOVEMENTS

METHOD = "Icar.SendIcarResources"
_DELETE_ANIMAL = "HerdEdits.DeleteAnimal"


@handles(METHOD)
def send_resources(call: Call, request: pb.SendIcarResourcesRequest) -> pb.SendIcarResourcesResponse:
    farm, collection = call.farm(request.farm), request.collection
    if collection not in COLLECTIONS:
        raise NotFoundError(f"Herdline takes no {collection[:40]!r}: choose from {', '.join(COLLECTIONS)}")
    if len(request.resources) > MESSAGE_BYTES_MAX:
        raise LimitError(f"a batch may have {MESSAGE_BYTES_MAX:,} bytes at most; send smaller ones")
    with call.sending(farm, len(request.resources)):
        items, kind = parse(farm, collection, request.resources), COLLECTIONS[collection].KIND
        _refuse_deletions(call, kind, items)
        receive = (
            _receive_readings if kind in kinds.KINDS and kind != kinds.ANIMALS.name else _receive_records
        )
        receive(call, farm, collection, items)
    return pb.SendIcarResourcesResponse(results=[item.result for item in items])


def _refuse_deletions(call: Call, kind: str, items: Sequence[Item]) -> None:
    """A key may take back whatever it may send. But an animal's deletion also takes what other systems sent."""
    if kind == kinds.ANIMALS.name or (
        call.caller.person and kind in kinds.KINDS and kind != kinds.EVENTS.name
    ):
        needed = _DELETE_ANIMAL if kind == kinds.ANIMALS.name else "Corrections.RemoveReadings"
        if refusal := rights.refusal(call.caller, methods()[needed]):
            for item in (item for item in items if item.stands and not item.resource):
                item.refuse(f"it is a deletion, and {refusal}", "forbidden")


def _receive_readings(call: Call, farm: FarmHistory, collection: str, items: Sequence[Item]) -> None:
    kind = kinds.KINDS[COLLECTIONS[collection].KIND]
    readings.prepare(farm, kind, items)
    with farm.write() as tx:
        removed = readings.store(tx, call.service.pipeline, kind, current := newest(tx, items))
        _keep_rejects(tx, collection, items)
        if removed:
            older = [item for item in current if item.old]
            _log(call, tx, f"removed or replaced {counted(removed, 'row')} of {kind.name}", older)


def _receive_records(call: Call, farm: FarmHistory, collection: str, items: Sequence[Item]) -> None:
    kind = COLLECTIONS[collection].KIND
    store: Callable[[Tx, Sequence[Item]], list[int] | None]
    if kind == DEVICES:
        refusal = rights.refusal(call.caller, methods()["Farms.AssignDevice"])
        store = partial(devices.store, devices=devices.prepare(items), refusal=refusal)
    else:
        own = herd.store_movements if kind == MOVEMENTS else herd.store_animals
        store = partial(own, described=herd.prepare(farm, items))
    with farm.write() as tx, editing(tx, call.service.pipeline.around):
        revision, current = tx.state.herd_revision, newest(tx, items)
        deleted = store(tx, current) or []
        _keep_rejects(tx, collection, items)
        if tx.state.herd_revision != revision:
            _log(call, tx, f"changed the herd's records from {len(current):,} of its {collection}", current)
        known = herds.animal_names(herds.load(tx))
        names = [known.texts[number] for number in deleted if known.exists[number]]
    # If this is cut short, the same batch again finishes it: a deleted record keeps its animal's id.
    for name in names:
        request = DeleteAnimalRequest(farm=farm.farm.name, name=name)
        with suppress(NotFoundError):
            call.recorded(_DELETE_ANIMAL, request, partial(delete_animal, call, request))


def _keep_rejects(tx: Tx, collection: str, items: Sequence[Item]) -> None:
    """So that the farm's people see them too, and not only the system that sent them."""
    rejects = [
        (
            f"ICAR {collection}",
            Reject(COLLECTIONS[collection].KIND, row, message.detail, animal=_animal(item)),
        )
        for row, item in enumerate(items)
        for message in item.result.messages
        if message.severity == "Error"
    ]
    save_rejects(tx, rejects)


def _animal(item: Item) -> str:
    identifier = getattr(item.resource, "animal", None) or getattr(item.resource, "identifier", None)
    return identifier.id if identifier else ""


def _log(call: Call, tx: Tx, what: str, items: Sequence[Item]) -> None:
    """A machine's new readings are routine, so only what corrects the farm's records reaches the change log."""
    sources = sorted({item.result.source or "a system with no name" for item in items})
    ids = [item.result.source_id or item.result.id for item in items]
    who = change_log.author(tx.connection, call.caller), call.caller.person_id or call.caller.key_id
    words = f"{listed(sources)} {what} over ICAR: {listed(ids)}"
    entry = change_log.Change(tx.now_us, tx.farm.name, *who, "records", METHOD, words, True)
    change_log.add(tx.connection, call.caller.tenant, entry)
