"""Trying an uploaded model in a process of its own, with limits on its time and memory and none of our settings."""

import json
import math
import os
import subprocess
import sys
import time
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np
import psutil
import safetensors.numpy

from herdline.domain.errors import HerdlineError, InvalidError, LimitError
from herdline.domain.predictions import Inputs, Manifest
from herdline.domain.records import Records
from herdline.domain.time import SECOND_US
from herdline.features import motion
from herdline.features.farm_data import FarmData
from herdline.models.bundle import Bundle
from herdline.models.families.behavior import FAMILY as BEHAVIOR
from herdline.models.family import family_named
from herdline.models.loaded_bundle import UPLOAD_GRAPH_ROWS
from herdline.models.model import UPLOAD_ROWS, Model
from herdline.models.step_family import StepFamily
from herdline.models.untrusted.graphs import ROW_VALUES_MAX, check_graph
from herdline.models.untrusted.opening import refusing

_KEPT_MB_MAX, _PEAK_MB_MAX = 500, 1000
_LOAD_S_MAX, _CPU_S_MAX, _WAIT_S_MAX = 3, 30, 180
_SECOND_S_MAX, _STEP_S_MAX = 0.002, 0.025
"""CPU seconds for one answer. Behavior answers for every second, and the others for every step."""
_INPUT_VALUES_MAX = 20_000
_ONE_THREAD = "OMP_NUM_THREADS", "OPENBLAS_NUM_THREADS", "MKL_NUM_THREADS", "POLARS_MAX_THREADS"


def sample_inputs(data: FarmData, manifest: Manifest, now_us: int) -> Inputs:
    """One row of what the stream would give the model on this farm, which may have no readings yet."""
    family = family_named(manifest.family)
    with refusing(f"the bundle's params are not those of a {family.name} model"):
        if isinstance(family, StepFamily):
            ids = np.append(data.herd.names[family.subject].all(), 0)[:1]
            origins = data.view(family.view).steps.at(np.array([now_us]))
            inputs = family.inputs(data, manifest.params, ids, origins)
        else:
            time_us = now_us // SECOND_US * SECOND_US + np.arange(20) * SECOND_US // 10
            samples = Records(np.ones(20, np.int32), time_us, np.full((20, 3), 577, np.int16))
            inputs = BEHAVIOR.inputs(manifest.architecture, samples, motion.summarize(samples), np.array([0]))
    if sum(array.size for array in inputs.values()) > _INPUT_VALUES_MAX:
        raise LimitError(f"a model may read {_INPUT_VALUES_MAX:,} values for an answer at most")
    return inputs


def try_apart(bundle: Bundle, inputs: Inputs) -> int:
    """`try_here` in a new process. Whatever the bundle does, it is that process that ends."""
    environment = {
        **dict.fromkeys(_ONE_THREAD, "1"),
        "PYTHONPATH": os.pathsep.join(map(os.path.abspath, sys.path)),
    }
    with TemporaryDirectory() as folder:
        Path(folder, "bundle").write_bytes(bundle.to_bytes(compressed=False))
        safetensors.numpy.save_file({n: a.copy(order="C") for n, a in inputs.items()}, Path(folder, "inputs"))
        try:
            command = [sys.executable, "-P", "-m", __name__]
            ended = subprocess.run(
                command, cwd=folder, env=environment, capture_output=True, timeout=_WAIT_S_MAX
            )
        except subprocess.TimeoutExpired:
            raise LimitError(f"the model did not answer within {_WAIT_S_MAX} s when it was tried") from None
    if ended.returncode:
        raise LimitError(
            f"when it was tried, the model crashed or took over {_CPU_S_MAX} s or {_PEAK_MB_MAX:,} MB"
        )
    result = json.loads(ended.stdout)
    if "refusal" in result:
        raise (LimitError if result["limit"] else InvalidError)(result["refusal"])
    return int(result["memory_mb"])


def try_here(bundle: Bundle, inputs: Inputs) -> int:
    """Check, load and run it in every way that a server will. Return the megabytes that it keeps in use."""
    before = psutil.Process().memory_info().rss
    with refusing("a graph in the bundle is damaged"):
        graph_inputs = {name: check_graph(graph) for name, graph in bundle.graphs.items()}
    with refusing("the model does not load"), _within(_LOAD_S_MAX, "to load"):
        model = Model(bundle)
    steps = isinstance(model.family, StepFamily)
    budget_s = UPLOAD_ROWS * (_STEP_S_MAX if steps else _SECOND_S_MAX)
    with refusing("a graph in the bundle does not run"), _within(budget_s, "to run its graphs"):
        for name, rows in graph_inputs.items():
            _run_at_each_size(model, name, rows)
    wanted = (len(model.manifest.outputs), 3) if steps else (len(model.params["labels"]),)
    # Gaps can spare a model some of its work, and the stream never asks about a row that has too many.
    filled = {name: np.nan_to_num(array, nan=1) for name, array in inputs.items()}
    lacking = False
    if isinstance(model.family, StepFamily):
        with refusing("the model does not say what it can answer"):
            model.family.declined(inputs, model.manifest)
        lacking = bool(model.family.lacking(inputs, model.params)[0])
    for row in [filled] if lacking else [filled, inputs]:
        with refusing("the model does not answer"), _within(budget_s, f"for {UPLOAD_ROWS} answers"):
            answer = model.predict({name: array.repeat(UPLOAD_ROWS, 0) for name, array in row.items()})
        if answer.shape != (UPLOAD_ROWS, *wanted):
            raise InvalidError(f"the model's answers have the shape {answer.shape[1:]}, and not {wanted}")
    kept_mb = max(math.ceil((psutil.Process().memory_info().rss - before) / 1e6), 1)
    if kept_mb > _KEPT_MB_MAX:
        raise LimitError(
            f"a model may keep {_KEPT_MB_MAX} MB of memory in use, and this one keeps {kept_mb:,}"
        )
    return kept_mb


def _run_at_each_size(model: Model, graph: str, rows: dict[int, tuple[list[int], np.dtype]]) -> None:
    given, shapes = [rows.get(number, ([], np.dtype(bool))) for number in range(max(rows) + 1)], set()
    for count in UPLOAD_GRAPH_ROWS:
        answer = model.run(graph, *(np.zeros((count, *shape), dtype) for shape, dtype in given))
        shapes.add(answer.shape[1:])
        if len(answer) != count or len(shapes) > 1 or answer.size > count * ROW_VALUES_MAX:
            raise InvalidError("a graph must give one row of a fixed shape for each row that it is given")


@contextmanager
def _within(seconds: float, what: str) -> Iterator[None]:
    started = time.process_time()
    yield
    if (taken := time.process_time() - started) > seconds:
        raise LimitError(f"a model may take {seconds:.2g} CPU seconds {what}, and this one took {taken:.2g}")


def _main() -> None:
    import resource

    import onnxruntime  # noqa: F401  Its own memory is not the model's.

    os.nice(19)
    resource.setrlimit(resource.RLIMIT_CORE, (0, 0))
    resource.setrlimit(resource.RLIMIT_CPU, (_CPU_S_MAX, _CPU_S_MAX))
    if sys.platform == "linux":
        most = psutil.Process().memory_info().vms + _PEAK_MB_MAX * 10**6
        resource.setrlimit(resource.RLIMIT_AS, (most, most))
    try:
        bundle, inputs = Bundle.from_bytes(Path("bundle").read_bytes()), safetensors.numpy.load_file("inputs")
        print(json.dumps({"memory_mb": try_here(bundle, inputs)}))
    except HerdlineError as error:
        print(json.dumps({"refusal": str(error), "limit": isinstance(error, LimitError)}))


if __name__ == "__main__":
    _main()
