import re

import pytest

from herdline.domain.access import Scope
from herdline.history.alerts import outbox
from tests.pages.visiting import raise_alert, words


def rule(visitor, name):
    return next(rule for rule in visitor.farm.call("Alerts.ListAlertRules").rules if rule.name == name)


def shown(visitor, name):
    """What a rule's form would send as it stands."""
    form = re.search(f'(?s)id="rule-{name}".*?</form>', visitor.get("settings").text)[0]
    return dict(re.findall(r'name="(threshold|hours)"\s+value="(.*?)"', form))


def test_a_rule_is_changed_turned_off_and_put_back(visitor):
    assert "CO2 is at 2500 ppm or more for 0.3 h" in visitor.text("settings")
    assert visitor.post("settings/rule", rule="co2", enabled="on", threshold="1800.5").status_code == 303
    assert "CO₂ Changed CO2 is at 1800.5 ppm or more for 0.3 h" in visitor.text("settings")
    visitor.post("settings/rule", rule="co2", enabled="off", **shown(visitor, "co2"))
    assert (rule(visitor, "co2").enabled, rule(visitor, "co2").threshold) == (False, 1800.5)
    visitor.post("settings/rule", rule="co2", enabled="off", threshold="1800.5", reset="1")
    assert (rule(visitor, "co2").changed, rule(visitor, "co2").threshold) == (False, 2500)


def test_changing_the_hours_leaves_each_species_its_own_threshold(visitor):
    visitor.post("settings/rule", rule="fever", enabled="on", **shown(visitor, "fever") | {"hours": "5"})
    assert shown(visitor, "fever") == {"threshold": "", "hours": "5"}
    visitor.farm.send(animals=[{"animal": "dolly", "species": "sheep"}])
    assert rule(visitor, "fever").threshold == 40.3


@pytest.mark.parametrize(
    ("text", "said"), [("7", "between 600 and 20000"), ("nan", "between"), ("a", "a number")]
)
def test_a_bad_value_is_refused_and_stays_in_its_field(visitor, text, said):
    response = visitor.post("settings/rule", rule="co2", threshold=text)
    assert response.status_code == 400 and said in words(response)
    assert f'value="{text}"' in response.text and not rule(visitor, "co2").changed


def test_only_a_manager_changes_rules_or_sees_webhooks_and_only_from_our_form(site, visitor):
    reader = site.visitor(visitor.farm, scopes=frozenset({Scope.READ}))
    assert "Heat stress" in reader.text("settings")
    assert "Webhooks" not in reader.text("settings") and "settings/rule" not in reader.get("settings").text
    assert reader.post("settings/rule", rule="co2", enabled="off").status_code == 403
    assert visitor.post("settings/rule", rule="co2", enabled="off", csrf="forged").status_code == 403
    assert rule(visitor, "co2").enabled


def test_a_webhooks_failures_are_shown_and_sent_again(site, visitor):
    assert "No webhooks" in visitor.text("settings")
    # No worker runs here, so nothing is ever sent to it.
    hook = visitor.farm.call("Alerts.CreateWebhook", url=f"{site.address}/hook")
    raise_alert(visitor.farm, "bella")
    with visitor.farm.history.write() as tx:
        failure = {"attempts": 8, "error": "<b>503</b>", "tried_us": tx.now_us, "next_us": None}
        tx.run(tx.update(outbox.deliveries).values(failure))
    text = visitor.text("settings")
    assert f"{hook.url} 1 given up on" in text and "<b>503</b>" in text and hook.secret not in text
    assert visitor.post("settings/retry", id=hook.id).status_code == 303
    assert f"{hook.url} 1 waiting" in visitor.text("settings")
