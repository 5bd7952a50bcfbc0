"""The objects of `feature_repo/`, with every farm's own features."""

from collections.abc import Iterator
from contextlib import closing, contextmanager

from feast import Entity, FeatureView

from herdline.feature_store.definitions import definitions
from herdline.features.own_views import farm_view
from herdline.features.views import VIEWS
from herdline.history.database import History
from herdline.runtime.settings import Settings


@contextmanager
def open_history(settings: Settings) -> Iterator[History]:
    with closing(History(settings.history_url)) as history:
        history.migrate()
        yield history


def objects(settings: Settings) -> dict[str, Entity | FeatureView]:
    """A view has one schema for all farms, so a feature that one farm declared is a gap for the others."""
    names: dict[str, set[str]] = {name: set() for name in VIEWS}
    with open_history(settings) as history:
        for farm in history.farms():
            with farm.read() as tx:
                for view in VIEWS.values():
                    names[view.name].update(farm_view(view, tx.state.settings).by_name.keys() - view.by_name)
    return definitions(settings.data_dir, names)
