"""The Open Inference Protocol's messages, from kserve's generated module alone.

Importing it by name would run the whole of `kserve`, with its Kubernetes client and web server.
"""

from importlib.util import find_spec
from pathlib import Path
from runpy import run_path
from typing import TYPE_CHECKING

SERVICE, METHOD = "inference.GRPCInferenceService", "ModelInfer"

if TYPE_CHECKING:
    from kserve.protocol.grpc.grpc_predict_v2_pb2 import ModelInferRequest, ModelInferResponse
else:
    if (_kserve := find_spec("kserve")) is None:
        raise ModuleNotFoundError("No module named 'kserve'", name="kserve")
    _made = run_path(str(Path(_kserve.origin).parent / "protocol/grpc/grpc_predict_v2_pb2.py"))
    ModelInferRequest, ModelInferResponse = _made["ModelInferRequest"], _made["ModelInferResponse"]

__all__ = ["METHOD", "SERVICE", "ModelInferRequest", "ModelInferResponse"]
