import pytest

from tests.pipeline.conftest import toy  # noqa: F401 (a fixture)

pytest.register_assert_rewrite("tests.corrections.farms")
