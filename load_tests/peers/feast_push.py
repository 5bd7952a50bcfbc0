"""A Feast store that takes pushes, as the baselines use it. It imports nothing of Herdline's."""

from collections.abc import Mapping
from pathlib import Path
from typing import Any

from feast import Entity, FeatureStore, FeatureView, Field, FileSource, PushSource, RepoConfig, ValueType
from feast.types import String


def pushed_store(name: str, fields: Mapping[str, Any], redis: str, folder: Path) -> FeatureStore:
    """Its project, view and push source all have this name. Rows have `animal`, `time` and the fields."""
    config = RepoConfig(
        project=name,
        provider="local",
        registry={"path": str(folder / f"{name}.registry"), "cache_ttl_seconds": 3600},
        # With it, a write is one trip to Redis and not two.
        online_store={"type": "redis", "connection_string": redis, "skip_dedup": True},
        entity_key_serialization_version=3,
    )
    animal = Entity(name="animal", value_type=ValueType.STRING)
    source = PushSource(
        name=name, batch_source=FileSource(path=str(folder / f"{name}.parquet"), timestamp_field="time")
    )
    schema = [Field(name=field, dtype=dtype) for field, dtype in {"animal": String, **fields}.items()]
    store = FeatureStore(config=config)
    store.apply([animal, source, FeatureView(name=name, entities=[animal], schema=schema, source=source)])
    return store
