"""Stream three days of water to a farm with the generated stubs, then read the days back as features.

API=127.0.0.1:8081 KEY=$(herdline key create) python examples/grpc_client.py FARM
"""

import os
import sys
from datetime import UTC, datetime

import grpc

from herdline.v1 import features_pb2, features_pb2_grpc, ingest_pb2, ingest_pb2_grpc, readings_pb2

farm, key = sys.argv[1], [("authorization", f"Bearer {os.environ['KEY']}")]


def batches():
    for day, liters in ((2, 70), (3, 80), (4, 90)):
        visit = readings_pb2.Water(animal="bella", time=datetime(2026, 3, day, 9, tzinfo=UTC), water_l=liters)
        yield ingest_pb2.IngestRequest(farm=farm, batch=readings_pb2.ReadingBatch(water=[visit]))


# With TLS: grpc.secure_channel(address, grpc.ssl_channel_credentials())
with grpc.insecure_channel(os.environ["API"]) as channel:
    answer = ingest_pb2_grpc.ReadingsStub(channel).IngestStream(batches(), metadata=key)
    print(f"{answer.accepted} accepted, {answer.rejected} rejected")

    request = features_pb2.ListFeaturesRequest(farm=farm, view="animal_daily", features=["water_l"])
    for series in features_pb2_grpc.FeaturesStub(channel).ListFeatures(request, metadata=key).series:
        print(series.subject, series.feature, [bucket.mean for bucket in series.buckets])
