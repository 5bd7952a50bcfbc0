"""Files that must agree with each other."""

import re
from importlib.metadata import version

import pytest
import yaml

from herdline.runtime.settings import PREFIX, Settings
from infra.generate import FILES, ROOT

CHART = ROOT / "charts/herdline"


@pytest.mark.parametrize("path", FILES)
def test_generated_files_are_up_to_date(path):
    assert (ROOT / path).read_text() == FILES[path](), "run `python -m infra.generate`"


def test_each_alert_has_a_runbook():
    rules = yaml.safe_load((CHART / "files/alerts.yaml").read_text())["groups"][0]["rules"]
    headings = re.findall(r"^## (\w+)$", (ROOT / "docs/runbooks.md").read_text(), re.MULTILINE)
    assert [rule["alert"] for rule in rules] == headings
    assert [rule["annotations"]["runbook_url"] for rule in rules] == [
        f"docs/runbooks.md#{h.lower()}" for h in headings
    ]


def test_the_chart_and_the_recipes_name_real_settings_and_this_release():
    paths = [
        *CHART.glob("templates/**/*.*"),
        *(ROOT / "infra" / n for n in ("compose.yaml", "Dockerfile", "kind.sh")),
    ]
    text = re.sub(r"(?m)^# Links.*", "", "\n".join(path.read_text() for path in paths))
    assert {name.lower() for name in re.findall(rf"{PREFIX}(\w+)", text)} <= set(Settings.model_fields)
    released = yaml.safe_load((CHART / "Chart.yaml").read_text())["appVersion"]
    assert {released, *re.findall(r"herdline:(\d[\d.]+)", text)} == {version("herdline")}
    ray = yaml.safe_load((CHART / "values.yaml").read_text())["inference"]["ray"]["version"]
    assert f"ray=={ray}" in (ROOT / "constraints.txt").read_text().split()
