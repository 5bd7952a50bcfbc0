"""Ray Serve: an application for each family, named after it, which the gRPC proxy routes to by that name."""

import asyncio
from typing import Any

import ray
from pydantic import BaseModel, ConfigDict, Field
from ray import serve

from herdline.model_server.devices import gpu_present
from herdline.model_server.predictor import Predictor
from herdline.model_server.ray_proxy import SERVICER
from herdline.models.inference_messages import ModelInferRequest, ModelInferResponse
from herdline.runtime.settings import load_settings
from herdline.runtime.telemetry.start import flush, start


class FamilyOptions(BaseModel):
    """An application's `args` in a Serve config."""

    model_config = ConfigDict(extra="forbid", frozen=True)

    family: str
    min_replicas: int = Field(1, ge=0)
    max_replicas: int = Field(4, ge=1)
    cpus: float = Field(0.2, ge=0)
    gpu_share: float = Field(0, ge=0, le=1)
    """How much of a GPU each replica reserves; 0 runs on the CPU."""
    upscale_delay_s: float = Field(10, ge=0)
    downscale_delay_s: float = Field(300, ge=0)
    look_back_s: float = Field(30, ge=2)
    """Load is averaged over this long."""


class FamilyServer:
    def __init__(self) -> None:
        settings = load_settings()
        # A pod holds several replicas, which cannot share a port: their metrics go over OTLP alone.
        start(settings.model_copy(update={"metrics_port": None}), "models")
        self._predictor = Predictor(settings, use_gpu=bool(ray.get_gpu_ids()) and gpu_present())

    async def ModelInfer(self, request: bytes) -> ModelInferResponse:
        return await self._infer(ModelInferRequest.FromString(request))

    async def __del__(self) -> None:
        """Serve awaits this, then kills the process, so nothing that is registered for its exit runs."""
        await asyncio.to_thread(flush)

    # No waiting: a batch is whatever came while the last one ran.
    @serve.batch(max_batch_size=64, batch_wait_timeout_s=0)
    async def _infer(self, requests: list[ModelInferRequest]) -> list[ModelInferResponse]:
        return await asyncio.to_thread(self._predictor.infer, requests)


def build(args: dict[str, Any]) -> serve.Application:
    options = FamilyOptions(**args)
    deployment = serve.deployment(
        FamilyServer,
        name=options.family,
        max_ongoing_requests=128,
        autoscaling_config={
            # Callers send few, large calls: 0.6 under way means a replica that is busy 60% of the time.
            "target_ongoing_requests": 0.6,
            "look_back_period_s": options.look_back_s,
            "metrics_interval_s": options.look_back_s / 3,
            **options.model_dump(
                include={"min_replicas", "max_replicas", "upscale_delay_s", "downscale_delay_s"}
            ),
        },
        ray_actor_options={"num_cpus": options.cpus, "num_gpus": options.gpu_share},
        logging_config={"enable_access_log": False},
    )
    return deployment.bind()


def deploy(families: list[str], port: int, gpu_share: float | None) -> None:
    """Put the families on the Ray cluster that runs here or at RAY_ADDRESS. By default they share its GPUs."""
    ray.init(address="auto", log_to_driver=False)
    if gpu_share is None:
        gpu_share = 1 / (2 * len(families)) if ray.cluster_resources().get("GPU") else 0
    grpc_options = {"port": port, "grpc_servicer_functions": [SERVICER], "enable_reflection": False}
    serve.start(
        http_options={"host": "127.0.0.1"},
        grpc_options=grpc_options,
        logging_config={"enable_access_log": False},
    )
    serve.run_many(
        [
            serve.RunTarget(build({"family": name, "gpu_share": gpu_share}), name, f"/{name}")
            for name in families
        ]
    )
