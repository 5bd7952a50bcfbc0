"""The alert rules, and a farm's own values for them."""

from herdline.alerts import due, unfed
from herdline.alerts.choices import Choices
from herdline.alerts.rule import Rule, all_rules, rule_named
from herdline.domain.alerts import Choice, Scope
from herdline.domain.errors import InvalidError
from herdline.domain.farm import Subject
from herdline.domain.ids import clean_id
from herdline.features.life import STAGES
from herdline.history.alerts import alert_rules
from herdline.history.farm_history import Tx
from herdline.history.herd import herds
from herdline.history.readings import reader
from herdline.service.core import Call, handles
from herdline.v1 import alerts_pb2 as pb


@handles("Alerts.ListAlertRules")
def list_alert_rules(call: Call, request: pb.ListAlertRulesRequest) -> pb.ListAlertRulesResponse:
    with call.farm(request.farm).read() as tx:
        return pb.ListAlertRulesResponse(rules=_described(tx, list(all_rules().values())))


@handles("Alerts.SetAlertRule")
def set_alert_rule(call: Call, request: pb.SetAlertRuleRequest) -> pb.AlertRule:
    farm, rule = call.farm(request.farm), rule_named(request.name)
    choice = Choice(**{f.name: value for f, value in request.ListFields() if f.name in vars(Choice())})
    rule.check(choice)
    with farm.write() as tx:
        alert_rules.choose(tx, rule.name, _scope(tx, request), choice)
        due.record_changed(tx)
    with farm.read() as tx:
        return _described(tx, [rule])[0]


def _scope(tx: Tx, request: pb.SetAlertRuleRequest) -> Scope:
    if request.barn and request.stage:
        raise InvalidError("give a barn or a stage, not both")
    if (request.barn or request.stage) and request.HasField("hours"):
        raise InvalidError(
            "hours hold for the whole farm; a barn or a stage can have its own threshold, or be off"
        )
    if request.stage and request.stage not in STAGES:
        raise InvalidError(f"{request.stage!r} is not a stage: choose from {', '.join(STAGES)}")
    barns = [clean_id(Subject.BARN, request.barn)] if request.barn else []
    return Scope(int(herds.load(tx).names[Subject.BARN].find(barns).sum()), request.stage)


def _described(tx: Tx, rules: list[Rule]) -> list[pb.AlertRule]:
    data = reader.farm_data(tx)
    choices, barns = Choices(data.herd, alert_rules.chosen(tx)), data.herd.names[Subject.BARN].texts

    def describe(rule: Rule) -> pb.AlertRule:
        own = choices.of_farm(rule.name)
        return pb.AlertRule(
            name=rule.name,
            title=rule.title,
            kind=rule.kind.value,
            description=rule.description,
            enabled=own.enabled is not False,
            threshold=choices.threshold(rule.name) if rule.threshold else None,
            unit=rule.threshold.unit if rule.threshold else "",
            hours=choices.hours(rule.name) if rule.hours else None,
            changed=own != Choice(),
            own_threshold=own.threshold is not None,
            own_hours=own.hours is not None,
            exceptions=[
                pb.AlertRuleException(
                    barn=barns[scope.barn_id],
                    stage=scope.stage,
                    enabled=choice.enabled,
                    threshold=choice.threshold,
                )
                for scope, choice in choices.chosen.get(rule.name, {}).items()
                if scope != Scope()
            ],
            lacks=unfed.lacking(data, rule, tx.now_us),
        )

    return [describe(rule) for rule in rules]
