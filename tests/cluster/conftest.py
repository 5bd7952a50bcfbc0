import pytest
from kafka import KafkaProducer

from herdline.cli.compose import build_service
from infra.local.stack import Stack


@pytest.fixture(scope="session")
def servers():
    """A Stack with Kafka, Redis and TimescaleDB running."""
    with Stack() as stack:
        stack.start_servers()
        yield stack


@pytest.fixture(scope="session")
def cluster(servers):
    """The same Stack with Ray Serve, a gateway and a stream service too."""
    build_service(servers.settings)
    started = [servers.run("gateway"), servers.run("stream")]
    servers.start_ray()
    for process in started:
        process.wait_ready()
    return servers


@pytest.fixture(scope="session")
def producer(servers):
    """A tenant's plain kafka-python producer."""
    client = KafkaProducer(bootstrap_servers=servers.settings.kafka_servers, max_request_size=5 << 20)
    yield client
    client.close()


@pytest.hookimpl(wrapper=True)
def pytest_runtest_makereport(item, call):
    report = yield
    if report.failed and (stack := getattr(item, "funcargs", {}).get("servers")):
        report.sections.append(("server logs", stack.logs()))
    return report
