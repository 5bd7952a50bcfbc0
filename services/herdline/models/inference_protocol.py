"""Jobs and outcomes in the Open Inference Protocol v2, for the model server and its client alike.

A request is for one family and carries several jobs. Job N's tensors are named `N/NAME`, and its parameter
`N` names its model as `FARM_ID/VERSION/DIGEST`. Its answer is the tensor `N`, or a parameter `N` with why not.
"""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from typing import Any

import numpy as np
from numpy.typing import NDArray

from herdline.domain.errors import HerdlineError, InvalidError, UnavailableError
from herdline.domain.predictions import Inputs, ModelKey
from herdline.models.inference_messages import ModelInferRequest, ModelInferResponse
from herdline.models.runner import Job, Outcome

_DATATYPES = {"BOOL": "?", "UINT8": "u1", "INT32": "<i4", "INT64": "<i8", "FP32": "<f4", "FP64": "<f8"}
_NAMES = {np.dtype(code): name for name, code in _DATATYPES.items()}


def to_request(family: str, jobs: Sequence[Job]) -> ModelInferRequest:
    request = ModelInferRequest(model_name=family)
    for number, (key, inputs) in enumerate(jobs):
        request.parameters[str(number)].string_param = f"{key.farm_id}/{key.version}/{key.digest}"
        for name, array in inputs.items():
            _add(request.inputs, request.raw_input_contents, f"{number}/{name}", array)
    return request


def from_request(request: ModelInferRequest) -> list[Job]:
    try:
        inputs: dict[str, Inputs] = defaultdict(dict)
        for name, array in _arrays(request.inputs, request.raw_input_contents):
            number, own_name = name.split("/", 1)
            inputs[number][own_name] = array
        jobs = []
        for number in map(str, range(len(inputs))):
            farm_id, version, digest = request.parameters[number].string_param.split("/")
            jobs.append((ModelKey(int(farm_id), request.model_name, int(version), digest), inputs[number]))
    except (KeyError, ValueError) as error:
        raise InvalidError(f"not a Herdline inference request: {error}") from None
    return jobs


def to_response(request: ModelInferRequest, outcomes: Sequence[Outcome]) -> ModelInferResponse:
    response = ModelInferResponse(model_name=request.model_name, id=request.id)
    for number, outcome in enumerate(outcomes):
        if isinstance(outcome, HerdlineError):
            response.parameters[str(number)].string_param = str(outcome)
        else:
            _add(response.outputs, response.raw_output_contents, str(number), outcome)
    return response


def from_response(response: ModelInferResponse, jobs: int) -> list[Outcome]:
    arrays = dict(_arrays(response.outputs, response.raw_output_contents))
    numbers = map(str, range(jobs))
    return [
        arrays[n] if n in arrays else UnavailableError(response.parameters[n].string_param) for n in numbers
    ]


def _add(tensors: Any, contents: Any, name: str, array: NDArray[Any]) -> None:
    tensors.add(name=name, datatype=_NAMES[array.dtype], shape=array.shape)
    contents.append(array.tobytes())


def _arrays(tensors: Any, contents: Any) -> Iterator[tuple[str, NDArray[Any]]]:
    for tensor, data in zip(tensors, contents, strict=True):
        yield tensor.name, np.frombuffer(data, _DATATYPES[tensor.datatype]).reshape(tensor.shape)
