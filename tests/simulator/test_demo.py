import pytest

from herdline.cli.demonstration import create_farm
from herdline.domain.time import DAY_US, SECOND_US
from herdline.history.alerts import alert_rows
from herdline.history.herd import herds
from herdline.simulator.plan import Trouble
from herdline.simulator.scoring import score
from tests.rig import Rig, us


@pytest.mark.parametrize(
    "start", ["2026-01-12T00:10", "2026-04-13T06:45", "2026-07-13T11:00", "2026-10-12T16:20"]
)
def test_the_demo_opens_on_a_heat_a_calving_and_an_illness_and_nothing_false(tmp_path, start):
    now_us = us(start)
    with Rig(tmp_path, now_us) as rig:
        farm, plan = create_farm(rig.pipeline, "default", 0, now_us // SECOND_US)
        with farm.read() as tx:
            scored = score(plan, herds.load(tx), alert_rows.find(tx), now_us - DAY_US, now_us)
    shown = {episode.trouble for episode in plan.scripted if scored.true[episode]}
    assert shown >= {Trouble.ESTRUS, Trouble.CALVING, Trouble.ILLNESS, Trouble.VENTILATION}
    assert [f"{alert.title}: {alert.reason}" for alert in scored.false] == []
