import pytest

from herdline.models.untrusted import trial
from tests.releases.release import Release


@pytest.fixture
def tried_here(monkeypatch):
    """The trial of an upload in this process, which spares its imports."""
    monkeypatch.setattr(trial, "try_apart", trial.try_here)


@pytest.fixture(scope="session")
def released(tmp_path_factory):
    """A bundle of each family as 0.1.0 stored it, trained on a simulated farm."""
    folder = Release(tmp_path_factory.mktemp("release")).folder / "bundles"
    return {path.stem: path.read_bytes() for path in folder.iterdir()}
