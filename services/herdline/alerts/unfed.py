"""Which rules a farm's data cannot feed, so that an empty worklist is not taken for a healthy herd."""

from herdline.alerts.rule import Needs, Rule, all_rules
from herdline.domain.farm import Subject
from herdline.domain.kinds import Kind
from herdline.domain.time import Grid
from herdline.features.farm_data import FarmData
from herdline.features.life import life_at

_SENT_AS = {"thi": "temp_c with rh_pct"}


def lacking(data: FarmData, rule: Rule, now_us: int) -> str:
    """What the rule needs and the farm has never sent, in words; empty if it is fed."""
    if rule.needs and not _is_sent(data, rule.needs):
        *others, last = (_SENT_AS.get(name, name) for name in rule.needs.variables)
        return f"{', '.join(others)} or {last}" if others else last
    if rule.needs and rule.needs.due_dates and not _has_due_dates(data, now_us):
        return "a due_date in the animal's record, or her insemination"
    return ""


def import_note(data: FarmData, kind: Kind, now_us: int) -> str:
    """A sentence on the rules that read this kind of reading and are not fed; empty if there are none."""
    columns = {*kind.number_names, *(["thi"] if "temp_c" in kind.number_names else [])} - {"battery_pct"}
    unfed = [
        f"{rule.name} (needs {lack})"
        for rule in all_rules().values()
        if rule.needs
        and columns & set(rule.needs.variables)
        and set(kind.subjects) & set(rule.needs.subjects)
        if (lack := lacking(data, rule, now_us))
    ]
    return f"This farm's data cannot feed these alert rules: {'; '.join(unfed)}." if unfed else ""


def _has_due_dates(data: FarmData, now_us: int) -> bool:
    """Past ones count, for a replay."""
    life = life_at(data, now_us)
    return bool(data.herd.animals["due_date"].count() or life.inseminated_us.any())


def _is_sent(data: FarmData, needs: Needs) -> bool:
    grids = {Subject.ANIMAL: Grid.DAY, Subject.BARN: Grid.TEN_MINUTES, Subject.FARM: Grid.HOUR}
    return any(data.series(of, grids[of]).has(name) for of in needs.subjects for name in needs.variables)
