"""Short ways to move a model between a test's farms."""

from herdline.service.models import training
from herdline.v1.models_pb2 import TrainModelRequest


def export(farm, family, **fields):
    return b"".join(part.data for part in farm.call("Models.ExportModel", family=family, **fields))


def upload(farm, content, name="model.zip"):
    return farm.call("Models.ImportModel", encoded=content, name=name)


def train(farm, family, **fields):
    """As `herdline train` does."""
    request = TrainModelRequest(farm=farm.name, family=family, **fields)
    named = farm.rig.pipeline.history.tenant(farm.caller.tenant).farm
    recipe, others = training.asked_recipe(request, named), training.other_farms(request, named)
    return training.train_model(farm.history, recipe, others=others)


def live(farm, family):
    return next((v for v in farm.call("Models.ListModels", family=family).versions if v.live), None)
