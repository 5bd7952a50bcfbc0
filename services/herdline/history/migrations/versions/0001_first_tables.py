"""The first tables."""

import importlib
import pkgutil

from alembic import op

from herdline import history
from herdline.history.schema import metadata

revision = "0001"
down_revision = None


def upgrade() -> None:
    for module in pkgutil.iter_modules(history.__path__):
        importlib.import_module(f"{history.__name__}.{module.name}")
    metadata.create_all(op.get_bind())
