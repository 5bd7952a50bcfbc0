"""Send a second of acceleration as protobuf, and a weighing as JSON, to a farm's topic.

KAFKA=127.0.0.1:9092 python examples/kafka_producer.py TENANT FARM
"""

import json
import os
import struct
import sys
from datetime import UTC, datetime, timedelta

from kafka import KafkaProducer

from herdline.v1.readings_pb2 import Acceleration, ReadingBatch

topic = f"herdline.in.{sys.argv[1]}.{sys.argv[2]}"
time = datetime.now(UTC).replace(microsecond=0) - timedelta(seconds=2)

# With SASL, add what `herdline key kafka` printed: security_protocol="SASL_SSL",
# sasl_mechanism="SCRAM-SHA-512", sasl_plain_username=..., sasl_plain_password=...
producer = KafkaProducer(bootstrap_servers=os.environ["KAFKA"], acks="all")

at_rest = struct.pack("<3h", 0, 0, 1000) * 25  # x, y and z in thousandths of g
batch = ReadingBatch(acceleration=[Acceleration(animal="bella", time=time, rate_hz=25, samples_mg=at_rest)])
producer.send(topic, batch.SerializeToString()).get(timeout=30)

weighing = {"weights": [{"animal": "bella", "time": time.isoformat(), "weight_kg": 612}]}
producer.send(topic, json.dumps(weighing).encode()).get(timeout=30)
producer.close()
