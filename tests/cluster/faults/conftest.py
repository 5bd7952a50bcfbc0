import pytest

from tests.cluster.faults.trial import START_US, Trial
from tests.rig import Rig


@pytest.fixture(scope="package")
def _trial(models, producer, tmp_path_factory):
    """Its gateway and stream service stand in for those that other tests may have started."""
    others = [models.processes[role] for role in ("gateway", "stream") if role in models.processes]
    for process in others:
        process.stop()
    with Rig(tmp_path_factory.mktemp("twin"), START_US) as twin:
        made = Trial(models, producer, twin)
        try:
            made.open()
            yield made
        finally:
            made.close()
    for process in others:
        process.start().wait_ready()


@pytest.fixture
def trial(_trial):
    yield _trial
    _trial.trap.clear()
    if "stream-2" in _trial.processes:
        _trial.stop("stream-2")
