"""Where a runner gets its bundles."""

from collections.abc import Callable

from herdline.domain.predictions import ModelKey
from herdline.history.database import History
from herdline.history.models import versions


def fetch_from(history: History) -> Callable[[ModelKey], bytes]:
    def fetch(key: ModelKey) -> bytes:
        with history.farm(key.farm_id).read() as tx:
            return versions.bundle(tx, key)

    return fetch
