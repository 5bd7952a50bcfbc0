import socket

import pytest
from typer.testing import CliRunner

from herdline.cli.main import create_app


@pytest.fixture
def run(tmp_path):
    def invoke(*arguments, **settings):
        env = {
            f"HERDLINE_{name.upper()}": str(v)
            for name, v in {"data_dir": tmp_path / "data", **settings}.items()
        }
        return CliRunner().invoke(create_app(), list(map(str, arguments)), env=env)

    return invoke


@pytest.fixture
def closed():
    """An address of this test's own, at which nothing listens."""
    with socket.socket() as held:
        held.bind(("127.0.0.1", 0))
        yield f"127.0.0.1:{held.getsockname()[1]}"


def test_a_new_install_is_well_and_is_left_untouched(run, tmp_path):
    assert "none yet" in run("doctor").output
    assert not (tmp_path / "data").exists()


def test_each_failure_names_its_setting_and_no_password(run, closed):
    urls = {
        "database_url": f"postgresql://u:open-sesame@{closed}/d",
        "redis_url": f"redis://:open-sesame@{closed}",
    }
    done = run("doctor", "--gateway", closed, otlp_endpoint=f"http://{closed}", **urls)
    assert (done.exit_code, done.output.count("FAILED")) == (1, 4)
    for name in ("DATABASE_URL", "REDIS_URL", "OTLP_ENDPOINT"):
        assert f"HERDLINE_{name}" in done.output
    assert "open-sesame" not in done.output


def test_the_commands_back_up_and_restore_a_farm(run, farm, tmp_path):
    file, new = tmp_path / "herd.zip", tmp_path / "new"
    assert "no history" in str(run("backup", file, data_dir=tmp_path / "misspelt").exception)
    assert run("backup", file).exit_code == 0
    assert "Rebuilt the online features of 1 farm." in run("restore", file, data_dir=new).output
    assert "SQLite; farms: 1" in run("doctor", data_dir=new).output
