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
def models(servers):
    """The same Stack with history's tables and Ray Serve."""
    build_service(servers.settings)
    servers.start_ray()
    return servers


@pytest.fixture(scope="session")
def cluster(models):
    """The same Stack with a gateway and a stream service too."""
    for process in [models.run("gateway"), models.run("stream")]:
        process.wait_ready()
    return models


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
