"""A farm's models. A version never changes once it is stored."""

import hashlib
from weakref import WeakKeyDictionary

from sqlalchemy import ColumnElement, func

from herdline.domain.errors import NotFoundError, UnavailableError
from herdline.domain.predictions import Manifest, ModelKey, ModelVersion
from herdline.history.farm_history import FarmHistory, Tx
from herdline.history.schema import models

_known: WeakKeyDictionary[FarmHistory, dict[tuple[str, int], ModelVersion]] = WeakKeyDictionary()


class DamagedError(UnavailableError):
    """A stored bundle no longer has its digest."""


def add(tx: Tx, manifest: Manifest, bundle: bytes) -> ModelVersion:
    """Store a bundle as the family's next version, unless the very same one is there already, which it mends."""
    digest = hashlib.sha256(bundle).hexdigest()
    if found := _where(tx, manifest.family, models.c.digest == digest):
        damaged = (models.c.family == manifest.family, models.c.digest == digest, models.c.bundle != bundle)
        tx.run(tx.update(models).where(*damaged).values(bundle=bundle))
        return found[0]
    newest = tx.run(tx.select(models, func.max(models.c.version)).where(models.c.family == manifest.family))
    key = ModelKey(tx.farm.id, manifest.family, (newest.scalar() or 0) + 1, digest)
    row = {"family": key.family, "version": key.version, "digest": digest, "created_us": tx.now_us}
    tx.insert(models, manifest=manifest.model_dump(mode="json"), bundle=bundle, **row)
    return ModelVersion(key, manifest, tx.now_us)


def get(tx: Tx, family: str, version: int) -> ModelVersion:
    known = _known.setdefault(tx.history, {})
    if (family, version) not in known:
        found = _where(tx, family, models.c.version == version)
        if not found:
            raise NotFoundError(f"farm {tx.farm.name!r} has no version {version} of {family}")
        known[family, version] = found[0]
    return known[family, version]


def live(tx: Tx, family: str) -> ModelVersion | None:
    """The trained model that answers, if there is one."""
    return get(tx, family, tx.state.live[family]) if family in tx.state.live else None


def every(tx: Tx, family: str) -> list[ModelVersion]:
    return _where(tx, family)


def bundle(tx: Tx, key: ModelKey) -> bytes:
    if hashlib.sha256(data := as_stored(tx, key)).hexdigest() != key.digest:
        raise DamagedError("its bundle is damaged; train again or go back to another version")
    return data


def as_stored(tx: Tx, key: ModelKey) -> bytes:
    query = tx.select(models, "bundle").where(models.c.family == key.family, models.c.version == key.version)
    data = tx.run(query).scalar()
    if data is None:
        raise NotFoundError(f"farm {tx.farm.name!r} has no version {key.version} of {key.family}")
    return data


def _where(tx: Tx, family: str, *conditions: ColumnElement[bool]) -> list[ModelVersion]:
    query = tx.select(models, "version", "digest", "manifest", "created_us").order_by("version")
    return [
        ModelVersion(ModelKey(tx.farm.id, family, version, digest), Manifest(**manifest), created_us)
        for version, digest, manifest, created_us in tx.run(
            query.where(models.c.family == family, *conditions)
        )
    ]
