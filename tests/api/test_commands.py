"""Tenants, keys, herds and farms from the command line, beside a running gateway."""

import zipfile

import pytest
from typer.testing import CliRunner

from herdline.cli.main import create_app
from herdline.domain.errors import InvalidError
from tests.api.clients import refused


@pytest.fixture
def herdline(site, monkeypatch):
    monkeypatch.setenv("HERDLINE_DATA_DIR", str(site.rig.settings.data_dir))
    app = create_app()

    def run(command, typed=None):
        """The lines printed, each with single spaces."""
        done = CliRunner().invoke(app, command.split(), typed, catch_exceptions=False)
        assert done.exit_code == 0, done.output
        return [" ".join(line.split()) for line in done.stdout.splitlines() if line.strip()]

    return run


def test_a_tenant_from_its_making_to_its_deletion(site, herdline, monkeypatch, tmp_path):
    api = site.clients["rest"].with_key(*herdline("tenant create typed"))
    herdline("tenant set typed --calls-per-s 77")
    assert "typed 77 50 128 64 1000 5000" in herdline("tenant list")
    monkeypatch.setenv("HERDLINE_TENANT", "typed")
    herdline("farm create hill --timezone Europe/Rome")

    reader = api.with_key(*herdline("key create --name vet --scope read --farm hill"))
    assert reader.call("Farms.GetFarm", farm="hill").timezone == "Europe/Rome"
    key_id, *described = herdline("key list")[-1].split()
    assert described[:3] == ["vet", "read", "hill"]
    herdline(f"key revoke {key_id}")
    with refused("UNAUTHENTICATED"):
        reader.call("Farms.ListFarms")

    herdline("barn create west --farm hill")
    herdline("animal set 007 --farm hill --eid 982-000123456789 --add-id HB17 --barn east --species cattle")
    herdline("assign c1 --farm hill --animal HB17 --start 2026-03-01T08:00")
    assert herdline("animal list --farm hill")[1:] == ["007 982000123456789 HB17 cattle east c1"]
    assert herdline("barn list --farm hill")[1:] == ["west 0", "east 1"]
    assert herdline("device list --farm hill")[1:] == ["c1 007"]
    assert herdline("device assignments --farm hill")[1:] == ["c1 007 2026-03-01 08:00:00"]
    herdline("unassign c1 --farm hill --start 2026-03-01T08:00")
    assert not api.call("Farms.ListAssignments", farm="hill").assignments

    herdline(f"farm export hill --out {tmp_path}/hill.zip")
    assert b"HB17" in zipfile.ZipFile(tmp_path / "hill.zip").read("animals.jsonl")
    with pytest.raises(InvalidError, match="give its name again"):
        herdline("farm delete hill", "y\n")
    herdline("farm delete hill", "hill\n")
    herdline("tenant delete typed")
    with refused("UNAUTHENTICATED"):
        api.call("Farms.ListFarms")
