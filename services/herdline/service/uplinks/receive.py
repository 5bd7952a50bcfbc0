"""Taking network servers' events. Their readings go the way of `Readings.Ingest`.

A message that cannot be used is a reject and never an error: ChirpStack does not send anything again, The Things
Stack suspends a webhook that keeps failing, and an MQTT broker would offer the same message forever.
"""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, field, replace
from typing import Any

import pydantic_core

from herdline.domain.errors import InvalidError, LimitError
from herdline.domain.kinds import KINDS
from herdline.domain.readings import Reject
from herdline.domain.uplinks import Device, Uplink
from herdline.history.farm_history import FarmHistory
from herdline.history.readings.reading_rows import save_rejects
from herdline.history.uplinks import device_types, devices, waiting
from herdline.service.core import Call, handles
from herdline.service.readings.ingest import ingest_stream
from herdline.service.uplinks.mapping import Mapped, contents
from herdline.v1 import uplinks_pb2 as pb
from herdline.v1.ingest_pb2 import IngestRequest
from herdline.wire.network_servers import TYPE_TAG, UnusableError, uplink_of

MESSAGES_MAX = 1000
MESSAGE_BYTES_MAX = 500_000
_BATCH_BYTES, _BATCH_READINGS = 1_000_000, 5000
_REASONS_LISTED_MAX = 100
_NOT_JSON = (
    "the message is not JSON: if the network server sends Protobuf, choose JSON as its integration's"
    " payload encoding (ChirpStack) or its webhook's format (The Things Stack)"
)


@dataclass
class Arrivals:
    """What some messages held."""

    uplinks: list[Uplink] = field(default_factory=list)
    readings: list[tuple[str, Any]] = field(default_factory=list)
    """Each as JSON, with the name of its kind."""
    rejects: list[Reject] = field(default_factory=list)
    """Until they are stored, these name their device by its EUI."""
    ignored: int = 0
    waited: list[int] = field(default_factory=list)
    """The sequence numbers of the uplinks, if they come from among those that were waiting."""


@handles("Uplinks.ReceiveUplink")
def receive_uplink(call: Call, request: pb.ReceiveUplinkRequest) -> pb.UplinkResult:
    return take(call, call.farm(request.farm), _read([request.encoded]))


@handles("Uplinks.ReceiveUplinks")
def receive_uplinks(call: Call, request: pb.ReceiveUplinksRequest) -> pb.UplinkResult:
    farm = call.farm(request.farm)
    if len(request.messages) > MESSAGES_MAX:
        raise LimitError(f"a call may have {MESSAGES_MAX:,} messages at most; send fewer")
    return take(call, farm, _read(request.messages))


def take(call: Call, farm: FarmHistory, arrivals: Arrivals) -> pb.UplinkResult:
    """Devices are updated only once their readings are durable, so after any failure the same call gives the same."""
    if not (arrivals.uplinks or arrivals.readings or arrivals.rejects):
        return pb.UplinkResult(ignored=arrivals.ignored)
    # A network server does not send again what is refused, so a burst may wait in as many calls as the tenant has.
    with call.service.throttle.turn(("uplinks", farm.farm.id), call.limits.open_calls_max):
        euis = {uplink.eui for uplink in arrivals.uplinks} | {r.device for r in arrivals.rejects if r.device}
        with farm.read() as tx:
            known, stored = devices.load(tx, euis), device_types.every(tx)
        unread = _map(arrivals, stored, known, farm.clock())
        batches = (IngestRequest(farm=farm.farm.name, encoded=batch) for batch in _batches(arrivals.readings))
        answer = ingest_stream(call, batches)
        rejects = [replace(r, device=known[r.device].name) if r.device else r for r in arrivals.rejects]
        if known or rejects:
            with farm.write() as tx:
                devices.save(tx, known)
                save_rejects(tx, [("uplink", reject) for reject in rejects])
                waiting.delete(tx, arrivals.waited)
                waiting.add(tx, unread)
    return pb.UplinkResult(
        accepted=answer.accepted,
        rejected=answer.rejected + len(rejects),
        ignored=arrivals.ignored,
        reasons=[*(r.reason for r in rejects), *(r.reason for r in answer.rejects)][:_REASONS_LISTED_MAX],
    )


def _read(messages: Iterable[bytes]) -> Arrivals:
    arrivals = Arrivals()
    for message in messages:
        try:
            document = _document(message)
            if document and all(name in KINDS and isinstance(v, list) for name, v in document.items()):
                arrivals.readings += [(kind, item) for kind, items in document.items() for item in items]
            elif document and (uplink := uplink_of(document)):
                arrivals.uplinks.append(uplink)
            else:
                arrivals.ignored += 1
        except InvalidError as error:
            eui = error.eui if isinstance(error, UnusableError) else ""
            arrivals.rejects.append(Reject("", 0, str(error), device=eui))
    return arrivals


def _document(message: bytes) -> dict[str, Any]:
    if len(message) > MESSAGE_BYTES_MAX:
        raise InvalidError(f"the message is over {MESSAGE_BYTES_MAX:,} bytes; send smaller ones")
    try:
        # An empty message is how MQTT clears a retained one.
        document = pydantic_core.from_json(message.removeprefix(b"\xef\xbb\xbf") or b"{}")
    except ValueError as error:
        raise InvalidError(f"{_NOT_JSON}; {error}") from None
    if not isinstance(document, dict):
        raise InvalidError("the message is not a JSON object")
    return document


def _map(arrivals: Arrivals, stored: dict[str, bytes], known: dict[str, Device], now_us: int) -> list[Uplink]:
    """Add each uplink's readings and rejects; return those that another mapping might read."""
    unread = []
    for uplink in sorted(arrivals.uplinks, key=lambda uplink: uplink.time_us):
        if name := next((name for name in uplink.types if name in stored), ""):
            mapped = Mapped(pb.DeviceType.FromString(stored[name]), uplink, known[uplink.eui], now_us)
            readings, problems, understood = mapped.readings(), mapped.problems, mapped.understood
        else:
            readings, problems, understood = [], [_no_mapping(uplink)], False
        arrivals.readings += readings
        arrivals.ignored += not (readings or problems)
        for reason in dict.fromkeys(problems):
            arrivals.rejects.append(Reject("", 0, reason, device=uplink.eui, time_us=uplink.time_us))
        if problems and not understood and uplink.types and uplink.decoded != {}:
            unread.append(uplink)
    return unread


def _no_mapping(uplink: Uplink) -> str:
    if not uplink.types:
        return f"the device has no type: give it the tag or attribute {TYPE_TAG}"
    names = " or ".join(map(repr, uplink.types))
    return f"there is no device type {names}: add it with `herdline device-type set`; {contents(uplink)}"


def _batches(readings: Sequence[tuple[str, Any]]) -> Iterator[bytes]:
    """JSON batches that are well within what one message may hold."""
    batch: dict[str, list[bytes]] = defaultdict(list)
    size = count = 0
    for number, (kind, reading) in enumerate(readings, 1):
        batch[kind].append(item := pydantic_core.to_json(reading))
        size, count = size + len(item), count + 1
        if size >= _BATCH_BYTES or count == _BATCH_READINGS or number == len(readings):
            yield b"{%b}" % b",".join(b'"%b":[%b]' % (k.encode(), b",".join(v)) for k, v in batch.items())
            batch, size, count = defaultdict(list), 0, 0
