import pytest

from herdline.models.family import all_families
from tests.toy_family import Toy


@pytest.fixture
def toy(monkeypatch):
    monkeypatch.setitem(all_families(), "toy", Toy())
