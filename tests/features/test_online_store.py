"""The online store against Feast's own writer and reader. `tests/cluster` runs these again on Redis."""

import sqlite3
import time
from contextlib import closing

import numpy as np
import pytest
import safetensors.numpy
import zstandard
from feast import FeatureStore, RepoConfig
from feast.protos.feast.types.EntityKey_pb2 import EntityKey
from feast.protos.feast.types.Value_pb2 import Value

from herdline.domain.farm import Farm, Subject
from herdline.domain.time import HOUR_US, SECOND_US, Steps, from_us
from herdline.feature_store.definitions import definitions
from herdline.feature_store.layout import WINDOW_KEY, WINDOWS, feast_dir, key_columns
from herdline.feature_store.online import FeatureRows, OnlineStore, Window
from herdline.features.views import ANIMAL_HOURLY, VIEWS
from herdline.runtime.settings import Settings
from tests.rig import NOW_US

FARM = Farm(1, "acme", "north", "Europe/Berlin")
WINDOWS_BY_SUBJECT = {
    "bella": Window(3, NOW_US, {"x": np.arange(900, dtype="f4").reshape(1, 300, 3), "n": np.array([7])}),
    "größe\r\n": Window(300, -HOUR_US, {"x": np.arange(12.0).reshape(3, 4).T}),
    "007": Window(0, lacking="too few hours: 3 × 1 h"),
}


class Pair:
    """Two stores of one kind: Herdline writes to one, and the stock SDK to the other."""

    def __init__(self, folder, settings, ours, theirs, dump):
        self.online, self.dump = OnlineStore(Settings(data_dir=folder / "ours", **settings)), dump
        self.online.open()
        self.views = definitions(folder)
        self.sdk_on_ours, self.sdk = (
            self._applied(folder / f"{name}.registry", store) for name, store in (("a", ours), ("b", theirs))
        )

    def _applied(self, registry, store):
        config = RepoConfig(
            project="herdline",
            provider="local",
            registry=str(registry),
            online_store=store,
            entity_key_serialization_version=3,
        )
        sdk = FeatureStore(config=config)
        sdk.apply(list(self.views.values()))
        return sdk

    def write_with_feast(self, view, columns, rows):
        data = []
        for subject, values, stamp_us in rows:
            parts = [Value(string_val=part) for part in (FARM.tenant, FARM.name, subject)][: len(columns)]
            data.append((EntityKey(join_keys=columns, entity_values=parts), values, from_us(stamp_us), None))
        self.sdk._get_provider().online_write_batch(self.sdk.config, self.views[view], data, None)


@pytest.fixture
def pair(tmp_path, monkeypatch):
    paths = [feast_dir(tmp_path / "ours") / "online.db", tmp_path / "theirs.db"]

    def dump(path):
        with closing(sqlite3.connect(path)) as db:
            tables = [f"herdline_{view}" for view in (*VIEWS, WINDOWS)]
            return [
                (db.execute(f"PRAGMA table_info({t})").fetchall(), set(db.execute(f"SELECT * FROM {t}")))
                for t in tables
            ]

    stores = [{"type": "sqlite", "path": str(path)} for path in paths]
    # Feast's stamps in SQLite depend on the machine's zone.
    with monkeypatch.context() as patch:
        patch.setenv("TZ", "EST5")
        time.tzset()
        yield Pair(tmp_path, {}, *stores, lambda: map(dump, paths))
    time.tzset()


def some_rows(view, count, seed=0):
    random, steps = np.random.default_rng(seed), Steps(view.grid, FARM.timezone)
    names = list(view.by_name)[:20]
    values = random.normal(size=(count, len(names)))
    values[random.random(values.shape) < 0.3] = np.nan
    values[0, :4] = 0.0, -0.0, np.inf, 1e-300
    time_us = steps.start_us(steps.at(NOW_US) - np.arange(count) % 3)
    time_us[1:2] = 0
    return FeatureRows([f"küh\r\n{n}" for n in range(count)], time_us, names, values)


def test_stored_bytes_are_those_of_feasts_writer(pair):
    for seed in (0, 1):
        for view in VIEWS.values():
            count = 1 if view.subject is Subject.FARM else 510 if view is ANIMAL_HOURLY else 4
            rows, steps = some_rows(view, count, seed), Steps(view.grid, FARM.timezone)
            pair.online.write(FARM, view, rows)
            expected = []
            for subject, time_us, numbers in zip(
                rows.subjects, rows.time_us.tolist(), rows.values, strict=True
            ):
                cells = [Value() if np.isnan(x) else Value(double_val=x) for x in numbers]
                values = dict(zip(rows.names, cells, strict=True))
                values["step_start"] = Value(unix_timestamp_val=time_us // SECOND_US) if time_us else Value()
                expected.append((subject, values, int(steps.start_us(steps.at(time_us) + 1))))
            pair.write_with_feast(view.name, key_columns(view), expected)
    pair.online.write_windows(FARM, "stress", WINDOWS_BY_SUBJECT)
    for subject, window in WINDOWS_BY_SUBJECT.items():
        packed = safetensors.numpy.save({name: array.copy() for name, array in window.inputs.items()})
        values = {
            "inputs": Value(bytes_val=zstandard.ZstdCompressor(level=1).compress(packed)),
            "version": Value(int64_val=window.version),
            "origin_us": Value(int64_val=window.origin_us),
            "lacking": Value(string_val=window.lacking),
        }
        pair.write_with_feast(
            WINDOWS, WINDOW_KEY, [(f"stress/{subject}", values, window.origin_us + SECOND_US)]
        )
    ours, theirs = pair.dump()
    assert ours and ours == theirs


def test_rows_read_back_here_and_through_the_sdk(pair):
    rows = some_rows(ANIMAL_HOURLY, 510)
    pair.online.write(FARM, ANIMAL_HOURLY, rows)
    read = pair.online.read(FARM, ANIMAL_HOURLY, [*rows.subjects, "nobody"], [*rows.names, "weight_kg"])
    assert read.time_us.tolist() == [*rows.time_us, 0]
    np.testing.assert_array_equal(read.values, np.pad(rows.values, (0, 1), constant_values=np.nan))

    entities = [{"tenant": "acme", "farm": "north", "animal": name} for name in rows.subjects]
    features = [f"animal_hourly:{name}" for name in (*rows.names, "step_start")]
    found = pair.sdk_on_ours.get_online_features(features, entities).to_dict()
    np.testing.assert_array_equal(np.array([found[name] for name in rows.names], float).T, rows.values)
    assert found["step_start"][:2] == [from_us(int(rows.time_us[0])), None]


def test_windows_read_back_until_they_are_deleted(pair):
    pair.online.write_windows(FARM, "stress", WINDOWS_BY_SUBJECT)
    subjects = list(WINDOWS_BY_SUBJECT)
    *found, missing = pair.online.read_windows(FARM, "stress", [*subjects, "nobody"])
    assert missing is None
    np.testing.assert_equal(list(map(vars, found)), list(map(vars, WINDOWS_BY_SUBJECT.values())))
    pair.online.delete(FARM, dict.fromkeys(Subject, subjects[:2]), {"stress": Subject.ANIMAL})
    assert [w is None for w in pair.online.read_windows(FARM, "stress", subjects)] == [True, True, False]


def test_a_batch_stores_several_farms_when_it_ends(pair):
    farms = FARM, Farm(2, "acme", "south", FARM.timezone)
    sent = [some_rows(ANIMAL_HOURLY, 3, seed) for seed in (0, 1)]
    with pair.online.batch() as batch:
        for farm, rows in zip(farms, sent, strict=True):
            batch.write(farm, ANIMAL_HOURLY, rows)
            batch.write_windows(farm, "stress", {"bella": Window(farm.id)})
        assert pair.online.read_windows(FARM, "stress", ["bella"]) == [None]
    for farm, rows in zip(farms, sent, strict=True):
        read = pair.online.read(farm, ANIMAL_HOURLY, rows.subjects, rows.names)
        np.testing.assert_array_equal(read.values, rows.values)
        assert pair.online.read_windows(farm, "stress", ["bella"]) == [Window(farm.id)]
