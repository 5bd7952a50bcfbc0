"""A network answers on a GPU as its ONNX graph does on the CPU."""

import numpy as np
import pytest

from herdline.model_server.devices import gpu_present

if not gpu_present():
    pytest.skip("there is no GPU", allow_module_level=True)

import torch

from load_tests import gpu


@pytest.fixture(scope="module")
def data():
    with gpu.simulated_farm() as made:
        yield made


@pytest.mark.parametrize(("family", "architecture"), gpu.NETWORKS)
def test_the_gpu_gives_the_cpus_answers(data, family, architecture):
    on_cpu, on_gpu, inputs = gpu.fitted(data, family, architecture)
    expected, allocations = on_cpu.predict(inputs), torch.cuda.memory_stats()["allocation.all.allocated"]
    np.testing.assert_allclose(on_gpu.predict(inputs), expected, rtol=1e-4, atol=1e-4)
    assert torch.cuda.memory_stats()["allocation.all.allocated"] > allocations
    assert np.nanstd(expected) > 0
