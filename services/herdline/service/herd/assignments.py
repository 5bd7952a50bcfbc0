"""Who wore each device, and when."""

import polars as pl

from herdline.domain.errors import InvalidError
from herdline.domain.farm import Subject
from herdline.domain.ids import clean_id
from herdline.domain.time import FOREVER_US, local_text
from herdline.history.herd import assignments, herds
from herdline.history.uplinks import devices
from herdline.pipeline.corrections.herd_edits import editing
from herdline.service import paging
from herdline.service.core import Call, handles
from herdline.service.corrections.removal import verb
from herdline.service.herd.herd_corrections import correcting_herd
from herdline.v1 import farms_pb2 as pb
from herdline.v1.corrections_pb2 import CorrectionResult
from herdline.wire.times import field_us, stamp


@handles("Farms.AssignDevice")
def assign_device(call: Call, request: pb.AssignDeviceRequest) -> pb.Assignment:
    farm, given, pipeline = call.farm(request.farm), request.assignment, call.service.pipeline
    subject = Subject.BARN if given.barn else Subject.ANIMAL
    device, name = clean_id("device", given.device), clean_id(subject, given.barn or given.animal)
    if not (device and name and given.HasField("start")):
        raise InvalidError("an assignment needs a device, an animal or a barn, and a start")
    start_us, end_us = field_us(given, "start", 0), field_us(given, "end", FOREVER_US)
    with farm.write() as tx, editing(tx, pipeline.around):
        device = devices.name_of(tx, device)
        assignments.assign(tx, device, subject, name, start_us, end_us)
        names = herds.load(tx).names[subject]
    return _describe(device, subject, names.texts[names.ids[name]], start_us, end_us)


@handles("Farms.ListAssignments")
def list_assignments(call: Call, request: pb.ListAssignmentsRequest) -> pb.ListAssignmentsResponse:
    with call.farm(request.farm).read() as tx:
        herd, device = herds.load(tx), devices.name_of(tx, clean_id("device", request.device))
    found = herd.assignments.sort("device", "start_us")
    if request.device:
        found = found.filter(pl.col("device") == device)
    for subject, name in ((Subject.ANIMAL, request.animal), (Subject.BARN, request.barn)):
        if name:
            found = found.filter(subject=subject.value, subject_id=paging.subject_id(herd, subject, name))
    rows, next_page_token = paging.row_page(request, len(found))
    listed = (
        _describe(device, subject, herd.names[Subject(subject)].texts[number], start_us, end_us)
        for device, subject, number, start_us, end_us in found[rows].iter_rows()
    )
    return pb.ListAssignmentsResponse(assignments=listed, next_page_token=next_page_token)


@handles("Farms.DeleteAssignment")
def delete_assignment(call: Call, request: pb.DeleteAssignmentRequest) -> CorrectionResult:
    with correcting_herd(call, request) as (tx, result):
        if not ((device := clean_id("device", request.device)) and request.HasField("start")):
            raise InvalidError("name the assignment by its device and its start")
        device, start_us = devices.name_of(tx, device), field_us(request, "start", 0)
        subject, name = assignments.unassign(tx, device, start_us)
        result.what = (
            f"{verb(request, 'delete')} the assignment of device {device} to {subject} {name}"
            f" from {local_text(start_us, tx.farm.timezone)}"
        )
    return result


def _describe(device: str, subject: str, name: str, start_us: int, end_us: int) -> pb.Assignment:
    assignment = pb.Assignment(
        device=device, start=stamp(start_us), end=stamp(end_us) if end_us < FOREVER_US else None
    )
    setattr(assignment, subject, name)
    return assignment
