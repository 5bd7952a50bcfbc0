import pytest
from typer.testing import CliRunner

from herdline.cli.main import create_app


@pytest.fixture
def run(rig, monkeypatch):
    """A command on the rig's data, in this process."""
    monkeypatch.setenv("HERDLINE_DATA_DIR", str(rig.settings.data_dir))

    def invoke(words, *more):
        return (
            CliRunner().invoke(create_app(), [*words.split(), *map(str, more)], catch_exceptions=False).output
        )

    return invoke
