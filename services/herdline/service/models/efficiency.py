"""Residual feed intake."""

from herdline.domain import kinds
from herdline.domain.errors import HerdlineError, InvalidError, LimitError, NotEnoughDataError
from herdline.domain.farm import Subject
from herdline.domain.predictions import Inputs, ModelVersion
from herdline.features.measures import Floats
from herdline.features.views import ANIMAL_DAILY
from herdline.history.models import versions
from herdline.history.readings import reader
from herdline.models.families.intake import FAMILY
from herdline.models.families.intake.efficiency import Trained, residual_intake
from herdline.models.families.intake.spec import measured
from herdline.service import paging
from herdline.service.core import Call, handles
from herdline.v1 import efficiency_pb2 as pb
from herdline.wire.times import stamp

DAYS, DAYS_MAX = 70, 366


@handles("Efficiency.ListResidualIntake")
def list_residual_intake(call: Call, request: pb.ListResidualIntakeRequest) -> pb.ListResidualIntakeResponse:
    with call.farm(request.farm).read() as tx:
        data, live, now_us = reader.farm_data(tx), versions.live(tx, FAMILY.name), tx.now_us
    (start_us, end_us), steps = paging.asked_range(request), data.view(ANIMAL_DAILY).steps
    weighed_us, target = data.reader.extent_us((kinds.WEIGHTS,)), measured(data)
    if weighed_us is None or target is None:
        raise NotEnoughDataError(
            "residual feed intake needs weighings, and the measured feed of some animals"
        )
    end = int(min(steps.at(min(end_us, now_us)), steps.at(weighed_us[1]) + 1))
    start = int(steps.at(start_us)) if request.HasField("start") else end - DAYS
    if start >= end:
        raise InvalidError("the period has no whole day up to the farm's newest weighing")
    if end - start > DAYS_MAX:
        raise LimitError(f"the period may be {DAYS_MAX} days long at most")
    # The equation is a function of the weight, so it would leave no residual.
    learned = live and "animal_error_kg" in live.manifest.config and live.manifest.params["target"] == target
    table = residual_intake(data, target, start, end, _trained(call, live) if live and learned else None)
    page, next_page_token = paging.row_page(request, len(table))
    names = data.herd.names[Subject.ANIMAL].texts
    return pb.ListResidualIntakeResponse(
        animals=(
            pb.ResidualIntake(animal=names[row.pop("animal_id")], **row) for row in table[page].to_dicts()
        ),
        target=target,
        start=stamp(int(steps.start_us(start))),
        end=stamp(int(steps.start_us(end))),
        next_page_token=next_page_token,
    )


def _trained(call: Call, model: ModelVersion) -> Trained:
    def run(inputs: Inputs) -> Floats:
        (values,) = call.service.pipeline.runner.run([(model.key, inputs)])
        if isinstance(values, HerdlineError):
            raise values
        return values.astype(float)

    return Trained(model.manifest, run)
