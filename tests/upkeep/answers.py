"""A farm with some of everything, and all that it answers."""

from herdline.domain.time import DAY_US, MINUTE_US
from herdline.features.views import VIEWS
from herdline.history.access import keys
from herdline.models.family import all_families
from herdline.simulator import farm as simulated
from herdline.simulator.plan import Plan
from tests.rig import NOW_US
from tests.upkeep.collars import collar


def fill(rig):
    """The farm, and a key to it."""
    rig.farm("first").call("Farms.DeleteFarm", confirm="first")
    farm, plan = rig.farm(), Plan(animals=3, barns=1, calm=True)
    farm.ingest(
        simulated.checked(simulated.herd(plan) | simulated.sensors(plan, NOW_US - 9 * DAY_US, NOW_US))
    )
    farm.ingest(collar(NOW_US - MINUTE_US, 30, plan.animal_names[0]))
    farm.ingest(collar(NOW_US - MINUTE_US // 2, 30, plan.animal_names[0], shake=400), drain=False)
    rig.pipeline.work()
    farm.call("Farms.UpdateFarm", settings={"behavior_map": {"active": "feeding_min"}})
    farm.drain()
    return farm, keys.create(rig.pipeline.history, farm.caller, "kept")


def answers(farm):
    predicted = {name: farm.call("Predictions.Predict", family=name) for name in all_families()}
    assert all(any(p.estimates for p in answer.predictions) for answer in predicted.values())
    features = {view: (farm.online(view), farm.features(view).write_csv()) for view in VIEWS}
    return predicted, features, farm.call("Predictions.ListBehavior"), farm.call("Alerts.ListAlerts")
