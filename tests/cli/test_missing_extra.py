import sys

import pytest

from herdline.cli.main import main


def test_a_cluster_command_in_the_plain_install_names_the_extra(monkeypatch):
    monkeypatch.setitem(sys.modules, "kafka", None)
    monkeypatch.delitem(sys.modules, "herdline.broker.consumer", raising=False)
    monkeypatch.setattr(sys, "argv", ["herdline", "run", "stream"])
    with pytest.raises(SystemExit, match=r"needs kafka, .* `pip install '\.\[cluster\]'`"):
        main()
