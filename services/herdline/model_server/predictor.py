"""What every model server runs: Open Inference Protocol requests in, responses out."""

from collections.abc import Sequence

from herdline.domain.errors import InvalidError
from herdline.history.database import History
from herdline.history.models.bundles import fetch_from
from herdline.models import inference_protocol as protocol
from herdline.models.inference_messages import ModelInferRequest, ModelInferResponse
from herdline.models.runner import Job, LocalRunner
from herdline.runtime import telemetry
from herdline.runtime.settings import Settings


class Predictor:
    """Holds many farms' models, each read from history when it is first asked for."""

    def __init__(self, settings: Settings, use_gpu: bool) -> None:
        fetch = fetch_from(History(settings.history_url))
        self._runner = LocalRunner(fetch, settings.models_cached_max, "cuda" if use_gpu else None)

    def infer(self, requests: Sequence[ModelInferRequest]) -> list[ModelInferResponse]:
        """Rows for one model run together, whichever request they came in. A bad request fails alone."""
        parsed = [_parsed(request) for request in requests]
        headers = (h for request in requests for h in request.parameters["traceparents"].string_param.split())
        with telemetry.receiving("infer", headers, begins=False):
            outcomes = iter(self._runner.run([j for jobs in parsed if isinstance(jobs, list) for j in jobs]))
        return [
            protocol.to_response(
                request, [next(outcomes) for _ in jobs] if isinstance(jobs, list) else [jobs]
            )
            for request, jobs in zip(requests, parsed, strict=True)
        ]


def _parsed(request: ModelInferRequest) -> list[Job] | InvalidError:
    try:
        return protocol.from_request(request)
    except InvalidError as error:
        return error
