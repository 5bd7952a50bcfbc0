"""Changing a farm's time zone."""

from herdline.domain.farm import check_timezone
from herdline.history.corrections import imports
from herdline.history.corrections.imports import Import
from herdline.history.farm_history import Tx
from herdline.pipeline.corrections import retiming, timezone
from herdline.service.core import Call, handles
from herdline.service.corrections.removal import correcting, listed, verb
from herdline.v1 import corrections_pb2 as pb


@handles("Corrections.ChangeTimezone")
def change_timezone(call: Call, request: pb.ChangeTimezoneRequest) -> pb.CorrectionResult:
    """The zone changes first, and then one import at a time. If that is cut short, the same request finishes it."""
    around, new, movable = call.service.pipeline.around, request.timezone, list[Import]()
    with correcting(call, request.farm, request.validate_only) as (tx, result):
        check_timezone(new)
        for one in _misread(tx, new):
            if request.keep_imports:
                if not request.validate_only:
                    imports.update(tx, one.number, farm_timezone="")
            elif obstacle := retiming.obstacle(tx, one, new):
                result.notes.append(f"{one} keeps the times of {one.farm_timezone}: {obstacle}")
            else:
                movable.append(one)
        parts = [f"the time zone from {tx.farm.timezone} to {new}"] * (new != tx.farm.timezone)
        if parts and not request.validate_only:
            timezone.change(tx, around, new)
        if movable:
            parts.append(
                f"the times of {listed([str(one) for one in movable])}, which had no offset, to local times in {new}"
            )
        if parts:
            result.what = f"{verb(request, 'change')} {', and '.join(parts)}"
        else:
            result.notes.append(f"the farm's time zone is {new} already")
    for one in () if request.validate_only else movable:
        with correcting(call, request.farm, validate_only=False) as (tx, _):
            if tx.farm.timezone == new and (now := imports.get(tx, one.number)) in _misread(tx, new):
                retiming.move(tx, around, now)
    return result


def _misread(tx: Tx, zone: str) -> list[Import]:
    """The imports that were read on the farm's clock while it was another, the oldest first."""
    return [one for one in imports.standing(tx)[::-1] if one.farm_timezone not in ("", zone)]
