import pytest

from tests.rig import Rig


@pytest.fixture
def rig(tmp_path, request):
    """A test may give settings as its parameter."""
    with Rig(tmp_path / "data", **getattr(request, "param", {})) as made:
        yield made
