"""Real recordings give the same predictions through Kafka and Ray Serve as in the embedded profile."""

import numpy as np
import polars as pl
import pytest

from herdline.history.models import versions
from herdline.pipeline.corrections import changes
from herdline.v1.readings_pb2 import ReadingBatch
from tests.cluster.client import Tenant, eventually
from tests.rig import Rig, TestFarm, herdline

pytestmark = [pytest.mark.cluster, pytest.mark.real_data]


def messages(recording: pl.DataFrame):
    """Blocks of 3.7 s, which straddle the seconds, in the order that they were recorded."""
    bout = (pl.col("time").diff().dt.total_milliseconds() != 100).fill_null(True).cum_sum()
    blocks = recording.sort("animal", "time").with_columns(bout=bout)
    blocks = blocks.with_columns(block=pl.int_range(pl.len()).over("bout") // 37)
    blocks = blocks.group_by("animal", "bout", "block").agg(pl.col("time").first(), "x_g", "y_g", "z_g")
    for part in blocks.sort("time").drop("bout", "block").iter_slices(40):
        yield ReadingBatch(
            acceleration=[{**block, "rate_hz": 10} for block in part.to_dicts()]
        ).SerializeToString()


def test_collar_cows_through_kafka_equal_the_embedded_profile(cluster, producer, real_data, tmp_path):
    path, out = real_data / "data/collar-cows/acceleration.parquet", tmp_path / "embedded.parquet"
    herdline(tmp_path, "farm", "create", "cows", "--timezone", "UTC")
    herdline(tmp_path, "import", "--farm", "cows", path)
    herdline(tmp_path, "train", "behavior", "--farm", "cows")
    herdline(tmp_path, "export", "predictions", "--farm", "cows", "--family", "behavior", "--out", out)
    embedded = pl.read_parquet(out).sort("time", "subject")

    tenant = Tenant(cluster, "parity")
    tenant.call("Farms.CreateFarm", name="cows", timezone="UTC")
    with Rig(tmp_path) as rig, TestFarm(rig, "cows").history.read() as tx:
        model = versions.live(tx, "behavior")
        bundle = versions.bundle(tx, model.key)
    with tenant.history.tenant("parity").farm("cows").write() as tx:
        changes.go_live(tx, versions.add(tx, model.manifest, bundle))
    for message in messages(pl.read_parquet(path)):
        producer.send("herdline.in.parity.cows", message)
    producer.flush()

    def all_answered():
        pages = tenant.pages("Predictions.ListBehavior", farm="cows")
        frames = [frame for page in pages for frame in page.frames]
        rows = [
            (f.time.seconds, *row)
            for f in frames
            for row in zip(f.animals, f.behaviors, f.confidences, strict=True)
        ]
        return len(rows) == len(embedded) and sorted(rows)

    seconds, animals, labels, confidences = zip(*eventually(all_answered), strict=True)
    assert set(embedded["architecture"]) == {model.manifest.architecture}
    assert (list(seconds), list(animals)) == (
        embedded["time"].dt.epoch("s").to_list(),
        embedded["subject"].to_list(),
    )
    assert list(labels) == embedded["value"].to_list()
    np.testing.assert_allclose(confidences, embedded["confidence"], atol=2e-4)
