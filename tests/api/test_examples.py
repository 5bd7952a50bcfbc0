"""The examples, run as their first lines say. The Kafka producer's test is among the cluster's."""

import json
import os
import runpy
import subprocess
import sys
from pathlib import Path

from click.testing import CliRunner

ROOT = Path(__file__).parents[2]


def test_curl(site):
    env = {"PATH": os.environ["PATH"], "API": site.addresses.http, "KEY": site.tenant().key}
    printed = subprocess.run(
        ["sh", ROOT / "examples/curl.sh"], env=env, capture_output=True, check=True
    ).stdout
    _, sent, read, weekly = map(json.loads, printed.splitlines())
    assert (sent["accepted"], sent["rejected"], read["batch"]["weights"][0]["weight_kg"]) == (1, 1, 612)
    assert weekly["series"][0]["buckets"][0]["mean"] == 612


def test_grpc_stubs_and_then_feasts_sdk(site, monkeypatch, capsys):
    def run(name, *arguments):
        monkeypatch.setattr(sys, "argv", [name, *arguments])
        capsys.readouterr()
        runpy.run_path(str(ROOT / "examples" / name))
        return capsys.readouterr().out

    api = site.tenant()
    monkeypatch.setenv("API", site.addresses.grpc)
    monkeypatch.setenv("KEY", api.key)
    assert run("grpc_client.py", "north") == "3 accepted, 0 rejected\nbella water_l [70.0, 80.0, 90.0]\n"

    site.drain(api)
    from feast.cli.cli import cli

    monkeypatch.setenv("HERDLINE_DATA_DIR", str(site.rig.settings.data_dir))
    monkeypatch.chdir(ROOT)
    monkeypatch.syspath_prepend(ROOT / "feature_repo")
    applied = CliRunner().invoke(cli, ["--chdir", "feature_repo", "apply"])
    assert applied.exit_code == 0, applied.output
    assert run("feast_sdk.py", api.tenant, "north", "bella") == "{'water_l': 90.0, 'water_l_mean_3d': 80.0}\n"
