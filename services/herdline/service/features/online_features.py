"""Each subject's newest features."""

import numpy as np

from herdline.domain.errors import InvalidError
from herdline.domain.time import SECOND_US, Steps
from herdline.features.farm_data import FarmData
from herdline.features.own_views import farm_view
from herdline.features.views import View, view_named
from herdline.history.readings import reader
from herdline.service import paging
from herdline.service.core import Call, handles
from herdline.v1 import features_pb2 as pb

_NAME_LISTS_MAX = 4096
_names: dict[tuple[View, tuple[str, ...]], list[str]] = {}


@handles("Features.GetFeatures")
def get_features(call: Call, request: pb.GetFeaturesRequest) -> pb.GetFeaturesResponse:
    farm, view = call.snapshot(request.farm), view_named(request.view)
    with farm.read() as tx:
        data = reader.farm_data(tx)
    view = farm_view(view, data.settings)
    subjects, steps = data.herd.names[view.subject], Steps(view.grid, data.farm.timezone)
    names = named_features(request, view) or _feature_names(data, view)
    ids, next_page_token = paging.subject_page(request, subjects, paging.VALUES_MAX // max(len(names), 1))
    rows = call.service.pipeline.around.online.read(data.farm, view, list(subjects.texts[ids]), names)
    response = pb.GetFeaturesResponse(next_page_token=next_page_token)
    # A subject with no step has time 0, and a day's start is worked out for every day since the earliest.
    newest = steps.at(np.where(rows.time_us, rows.time_us, rows.time_us.max(initial=0)))
    ages_s = (tx.now_us - steps.start_us(newest + 1)) / SECOND_US
    for subject, time_us, age_s, values in zip(
        rows.subjects, rows.time_us.tolist(), ages_s.tolist(), rows.values.tolist(), strict=True
    ):
        row = response.rows.add(subject=subject)
        if time_us:
            row.time.seconds, row.age_s, known = time_us // SECOND_US, age_s, row.values
            for name, value in zip(names, values, strict=True):
                if value == value:  # Not NaN.
                    known[name] = value
    return response


def _feature_names(data: FarmData, view: View) -> list[str]:
    """They follow from the farm's view and columns alone, and working them out costs more than the read."""
    key = view, tuple(data.columns)
    if (names := _names.get(key)) is None:
        if len(_names) >= _NAME_LISTS_MAX:
            _names.clear()
        names = _names[key] = data.view(view).feature_names
    return names


def named_features(request: pb.GetFeaturesRequest | pb.ListFeaturesRequest, view: View) -> list[str]:
    for name in request.features:
        if name not in view.by_name:
            raise InvalidError(f"{view.name} has no feature {name!r}")
    return list(dict.fromkeys(request.features))
