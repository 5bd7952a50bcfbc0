from tests.pipeline.conftest import toy  # noqa: F401 (a fixture)
