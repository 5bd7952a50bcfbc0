"""The model that answers for a farm until it has a trained one. It is stored when it is first needed."""

import json
from weakref import WeakKeyDictionary

from herdline.domain.predictions import ModelVersion, Params
from herdline.history.farm_history import FarmHistory, Tx
from herdline.history.models import versions
from herdline.models.bundle import Bundle
from herdline.models.family import Family

_stored: WeakKeyDictionary[FarmHistory, dict[str, ModelVersion]] = WeakKeyDictionary()


def baseline(tx: Tx, family: Family, params: Params) -> ModelVersion:
    known = _stored.setdefault(tx.history, {})
    if (key := json.dumps([family.name, params])) not in known:
        bundle = Bundle(family.manifest(family.baseline, params))
        with tx.history.write() as writing:
            stored = versions.add(writing, bundle.manifest, bundle.to_bytes())
        known[key] = stored
    return known[key]
