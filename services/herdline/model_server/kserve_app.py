"""KServe: the same predictor under `kserve.ModelServer`, with a model for each family."""

import asyncio
import logging
from typing import Any

from kserve import InferRequest, ModelServer
from kserve.errors import InvalidInput
from kserve.model import InferenceModel

from herdline.model_server.devices import gpu_present
from herdline.model_server.predictor import Predictor
from herdline.models.inference_messages import ModelInferResponse
from herdline.runtime.settings import load_settings
from herdline.runtime.telemetry.start import start


class FamilyModel(InferenceModel):
    def __init__(self, family: str, predictor: Predictor) -> None:
        super().__init__(family)
        self._predictor, self.ready = predictor, True

    async def __call__(self, body: Any, **_: Any) -> tuple[ModelInferResponse, dict[str, str]]:
        if not (isinstance(body, InferRequest) and body.from_grpc is True):
            raise InvalidInput("Herdline's models answer over gRPC; for REST, use the gateway")
        # On the event loop, a long batch would hold up the health checks.
        (response,) = await asyncio.to_thread(lambda: self._predictor.infer([body.to_grpc()]))
        return response, {}


def serve(families: list[str], port: int, health_port: int) -> None:
    """Until SIGTERM, after which the calls under way are finished."""
    settings = load_settings()
    start(settings, "models")
    # With a handler of its own, KServe leaves logging as it is, and writes no line for each call.
    logging.getLogger("kserve").addHandler(logging.NullHandler())
    logging.getLogger("kserve").setLevel(logging.WARNING)
    predictor = Predictor(settings, gpu_present())
    server = ModelServer(http_port=health_port, grpc_port=port, enable_latency_logging=False)
    server.start([FamilyModel(family, predictor) for family in families])
