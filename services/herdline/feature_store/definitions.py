"""The views as Feast objects, for `feature_repo/`."""

from collections.abc import Iterable, Mapping
from datetime import timedelta
from pathlib import Path

from feast import Entity, FeatureView, Field, FileSource, ValueType
from feast.data_format import ParquetFormat
from feast.types import Bytes, Float64, Int64, String, UnixTimestamp

from herdline.feature_store.layout import STEP_START, WINDOW_KEY, WINDOWS, key_columns, offline_dir, ttl_us
from herdline.features.views import VIEWS, View


def definitions(
    data_dir: Path, declared: Mapping[str, Iterable[str]] | None = None
) -> dict[str, Entity | FeatureView]:
    """Every entity and feature view, by name. `declared` names farms' own features, by view."""
    names = ("tenant", "farm", "animal", "barn", "window")
    entities = {name: Entity(name=name, join_keys=[name], value_type=ValueType.STRING) for name in names}

    def feature_view(
        name: str, keys: list[str], fields: list[Field], ttl: timedelta, offline: bool
    ) -> FeatureView:
        path = str(offline_dir(data_dir, name))
        return FeatureView(
            name=name,
            entities=[entities[key] for key in keys],
            schema=[*(Field(name=key, dtype=String) for key in keys), *fields],
            source=FileSource(
                name=f"{name}_rows", path=path, file_format=ParquetFormat(), timestamp_field="step_end"
            ),
            ttl=ttl,
            offline=offline,
        )

    def of_view(view: View) -> FeatureView:
        own = sorted((declared or {}).get(view.name, ()))
        fields = [
            Field(name=STEP_START, dtype=UnixTimestamp),
            *(Field(name=n, dtype=Float64) for n in (*view.by_name, *own)),
        ]
        ttl = timedelta(microseconds=ttl_us(view))
        return feature_view(view.name, key_columns(view), fields, ttl, offline=True)

    packed = {"inputs": Bytes, "version": Int64, "origin_us": Int64, "lacking": String}
    fields = [Field(name=name, dtype=dtype) for name, dtype in packed.items()]
    return {
        **{f"{name}_entity": entity for name, entity in entities.items()},
        **{name: of_view(view) for name, view in VIEWS.items()},
        WINDOWS: feature_view(WINDOWS, WINDOW_KEY, fields, timedelta(0), offline=False),
    }
