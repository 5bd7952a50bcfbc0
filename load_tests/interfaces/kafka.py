"""Readings through Kafka, the stream service and TimescaleDB, until they are in history."""

from collections.abc import Iterator
from contextlib import closing, contextmanager

from kafka import KafkaProducer

from herdline.cli.compose import build_service
from herdline.v1.readings_pb2 import ReadingBatch
from infra.local.stack import Stack
from load_tests.interfaces.meter import Cost, measure, wait_until
from load_tests.interfaces.site import Site


class Cluster:
    """No model server runs, so the stream stores readings and features, and leaves its answers due."""

    def __init__(self, stack: Stack) -> None:
        self._stack, self._service = stack, build_service(stack.settings)

    def send(self, site: Site) -> Cost:
        settings, name = self._stack.settings, f"farm-{site.size.animals}-{site.size.days}"
        tenant = self._service.pipeline.history.tenant(settings.tenant)
        farm = tenant.create_farm(name, "UTC", simulated=True, prepare=self._service.inlet.open)
        stream = self._stack.run("stream", f"stream-{name}")

        def stored(messages: list[bytes]) -> None:
            def offset() -> int:
                with farm.read() as tx:
                    return tx.state.offset

            sent = [producer.send(f"herdline.in.{tenant.name}.{name}", message) for message in messages]
            last = sent[-1].get().offset
            wait_until(lambda: offset() >= last)

        with closing(KafkaProducer(bootstrap_servers=settings.kafka_servers)) as producer:
            # The first message waits for the stream to start and take the topic.
            stored([ReadingBatch(animals=[{"animal": "first"}]).SerializeToString()])
            messages = site.protobuf
            cost = measure(lambda: stored(messages), stream.tree)
        stream.stop()
        self._service.inlet.close(farm.farm)
        return cost


@contextmanager
def cluster() -> Iterator[Cluster]:
    with Stack() as stack:
        stack.start_servers()
        yield Cluster(stack)
