"""A Feast offline store that answers point-in-time joins from Herdline's history, so that nothing is exported first.

Feature views of your own in the same repository are joined from their files, as Feast's file store does.
"""

from typing import Any

import dask.dataframe as dd
import numpy as np
import pandas as pd
from feast import FeatureView, RepoConfig
from feast.infra.offline_stores.dask import DaskOfflineStore, DaskOfflineStoreConfig, DaskRetrievalJob
from feast.infra.offline_stores.offline_store import RetrievalJob, RetrievalMetadata
from feast.infra.offline_stores.offline_utils import infer_event_timestamp_from_entity_df
from feast.infra.registry.base_registry import BaseRegistry

from herdline.domain.errors import InvalidError
from herdline.domain.time import SECOND_US
from herdline.feast_plugin.repository import open_history
from herdline.feature_store.layout import STEP_START, key_columns
from herdline.features.views import VIEWS
from herdline.pipeline.schedule import Schedule
from herdline.runtime.settings import Settings
from herdline.service.features.point_in_time import features_at


class HerdlineOfflineStoreConfig(DaskOfflineStoreConfig):
    type: str = f"{__name__}.HerdlineOfflineStore"


class HerdlineOfflineStore(DaskOfflineStore):
    supports_filter_by_created_timestamp = False
    """A step holds its readings as they now stand, whenever they arrived."""

    @staticmethod
    def get_historical_features(
        config: RepoConfig,
        feature_views: list[FeatureView],
        feature_refs: list[str],
        entity_df: Any,
        registry: BaseRegistry,
        project: str,
        full_feature_names: bool = False,
        **options: Any,
    ) -> RetrievalJob:
        ours = {view.projection.name_to_use(): view for view in feature_views if view.name in VIEWS}
        theirs = [view for view in feature_views if view.name not in VIEWS]
        other_refs = [ref for ref in feature_refs if ref.partition(":")[0] not in ours]
        if ours:
            if not isinstance(entity_df, pd.DataFrame | dd.DataFrame):
                raise InvalidError(
                    "give entity_df as a data frame; for every step, use `herdline export features`"
                )
            entity_df = entity_df.compute() if isinstance(entity_df, dd.DataFrame) else entity_df
            time_column, keys = infer_event_timestamp_from_entity_df(dict(entity_df.dtypes)), list(entity_df)
            times = pd.to_datetime(entity_df[time_column], utc=True)
            entity_df = entity_df.assign(**{time_column: times}).reset_index(drop=True)
            for alias, view in ours.items():
                names = [ref.partition(":")[2] for ref in feature_refs if ref.partition(":")[0] == alias]
                found = _features(view, list(dict.fromkeys(names)), entity_df, time_column)
                entity_df = entity_df.join(found.add_prefix(f"{alias}__" if full_feature_names else ""))
        job = DaskOfflineStore.get_historical_features(
            config, theirs, other_refs, entity_df, registry, project, full_feature_names, **options
        )
        if theirs or not ours:
            return job
        return DaskRetrievalJob(
            lambda: dd.from_pandas(entity_df, npartitions=1),
            full_feature_names,
            str(config.repo_path),
            job.on_demand_feature_views,
            RetrievalMetadata(feature_refs, [k for k in keys if k != time_column], times.min(), times.max()),
        )


def _features(
    feast_view: FeatureView, names: list[str], asked: pd.DataFrame, time_column: str
) -> pd.DataFrame:
    """A row for each row that is asked for, in the same order."""
    view, settings = VIEWS[feast_view.name], Settings()
    keys = [feast_view.projection.join_key_map.get(key, key) for key in key_columns(view)]
    if missing := [key for key in keys if key not in asked]:
        raise InvalidError(f"{view.name} needs these columns in entity_df: {', '.join(missing)}")
    if asked[[*keys[:2], time_column]].isna().any(axis=None):
        raise InvalidError(f"every row of entity_df needs its {keys[0]}, {keys[1]} and {time_column}")
    if len(asked) and not all(isinstance(name, str) for key in keys for name in asked[key].dropna().unique()):
        raise InvalidError(f"{', '.join(keys)} must be text, since 007 is not 7: read them with dtype=str")
    subjects = (
        asked[keys[2]].to_numpy(object, na_value="") if len(keys) > 2 else np.full(len(asked), "", object)
    )
    time_us = asked[time_column].dt.tz_localize(None).to_numpy("datetime64[us]").astype(np.int64)
    numbers, schedule = (
        [n for n in names if n != STEP_START],
        Schedule(settings.grace_s * SECOND_US, settings),
    )
    start_us, values = np.zeros(len(asked), np.int64), np.full((len(asked), len(numbers)), np.nan)
    with open_history(settings) as history:
        for (tenant, name), rows in asked.groupby(keys[:2], observed=True).indices.items():
            farm = history.tenant(tenant).farm(name)
            found = features_at(farm, view, schedule, numbers, subjects[rows].tolist(), time_us[rows])
            start_us[rows], values[rows] = found.time_us, found.values
    table = pd.DataFrame(values, columns=numbers)
    table[STEP_START] = pd.Series(pd.to_datetime(start_us, unit="us", utc=True)).where(start_us > 0)
    return table[names]
