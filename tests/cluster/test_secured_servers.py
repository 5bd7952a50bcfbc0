"""Kafka with TLS, SASL and ACLs; Redis and PostgreSQL with TLS and passwords."""

import shutil
import subprocess
import sys
from contextlib import ExitStack, closing
from pathlib import Path

import psycopg
import pytest
from kafka import KafkaAdminClient, KafkaConsumer, KafkaProducer, TopicPartition, errors
from kafka import admin as kafka_admin
from kafka.admin import ACLOperation, ACLPermissionType, ResourceType
from kafka.protocol.admin import DescribeClientQuotasRequest
from pydantic import SecretStr

from herdline.broker import consumer, users
from herdline.broker.connection import administering, client_options
from herdline.cli.compose import build_service
from herdline.cli.doctor import examine
from herdline.domain.access import Caller, Scope
from herdline.domain.errors import InvalidError, UnavailableError
from herdline.domain.farm import Farm
from herdline.feature_store.online import OnlineStore, Window
from herdline.history.access import tenants
from herdline.history.database import History
from herdline.runtime.settings import Settings
from herdline.service.core import Call
from herdline.stream.farm_topics import FarmTopics
from herdline.wire.decode import decode
from infra.local import servers as launch
from infra.local.process import Process, listening
from tests.api.certificates import self_signed
from tests.cluster.client import eventually

pytestmark = pytest.mark.cluster
KAFKA_PORT, REDIS_PORT = 9192, 6490


@pytest.fixture(scope="module")
def pem(tmp_path_factory):
    return self_signed(tmp_path_factory.mktemp("tls"))


def database(servers, name):
    with psycopg.connect(servers.settings.history_url, autocommit=True) as connection:
        connection.execute(f"CREATE DATABASE {name}")
    return SecretStr(f"{servers.settings.history_url.rpartition('/')[0]}/{name}")


@pytest.fixture(scope="module")
def service(servers, pem, tmp_path_factory):
    """The cluster profile on a second Kafka, which admits only TLS and SCRAM."""
    folder = tmp_path_factory.mktemp("kafka")
    (folder / "store.pem").write_text(pem[1].read_text() + pem[0].read_text())
    scram = "org.apache.kafka.common.security.scram.ScramLoginModule"
    properties = {
        "listeners": f"CLIENT://127.0.0.1:{KAFKA_PORT},CONTROLLER://127.0.0.1:{KAFKA_PORT + 1},"
        f"BROKER://127.0.0.1:{KAFKA_PORT + 2}",
        "listener.security.protocol.map": "CLIENT:SASL_SSL,CONTROLLER:PLAINTEXT,BROKER:PLAINTEXT",
        "inter.broker.listener.name": "BROKER",
        "sasl.enabled.mechanisms": "SCRAM-SHA-512",
        "listener.name.client.scram-sha-512.sasl.jaas.config": f"{scram} required;",
        "ssl.keystore.type": "PEM",
        "ssl.keystore.location": str(folder / "store.pem"),
        "authorizer.class.name": "org.apache.kafka.metadata.authorizer.StandardAuthorizer",
        "super.users": "User:herdline;User:ANONYMOUS",
    }
    user = ("--add-scram", "SCRAM-SHA-512=[name=herdline,password=own-secret]")
    kafka = launch.kafka(folder, KAFKA_PORT, properties, *user).start()
    try:
        kafka.wait_ready()
        secured = {
            "database_url": database(servers, "secured"),
            "kafka_servers": f"127.0.0.1:{KAFKA_PORT}",
            "kafka_security_protocol": "SASL_SSL",
            "kafka_username": "herdline",
            "kafka_password": SecretStr("own-secret"),
            "kafka_ca_file": pem[0],
        }
        yield build_service(servers.settings.model_copy(update=secured))
    finally:
        kafka.stop(timeout_s=3)


class KafkaTenant:
    def __init__(self, service, name):
        self.call = Call(service, Caller(name))
        self.call.ask("Farms.CreateFarm", name="north", timezone="UTC")
        self.user = self.call.ask("Keys.CreateKafkaUser")
        login = {"kafka_username": self.user.username, "kafka_password": SecretStr(self.user.password)}
        self.options = client_options(service.settings.model_copy(update=login))

    def write(self, topic, message=b"{}", **options):
        with closing(KafkaProducer(**self.options, max_block_ms=5000, **options)) as producer:
            return producer.send(topic, message).get(10)

    def read(self, topic, group, wait_ms=60_000):
        return first_message(self.options, topic, group, wait_ms)


def first_message(options, topic, group=None, wait_ms=60_000):
    options = {**options, "group_id": group, "auto_offset_reset": "earliest", "consumer_timeout_ms": wait_ms}
    with closing(KafkaConsumer(**options)) as consumer:
        consumer.subscribe([topic]) if group else consumer.assign([TopicPartition(topic, 0)])
        return next((record.value for record in consumer), None)


def test_a_tenant_writes_its_inputs_reads_its_outputs_and_nothing_else(service):
    acme, other = KafkaTenant(service, "acme"), KafkaTenant(service, "acme2")
    outputs = service.pipeline.around.outputs
    for tenant in ("acme", "acme2"):
        outputs.send(tenant, "predictions", tenant.encode())
    outputs.flush()

    other.write("herdline.in.acme2.north")
    acme.write("herdline.in.acme.north", b'{"weights": []}')
    assert first_message(client_options(service.settings), "herdline.in.acme.north") == b'{"weights": []}'
    assert acme.read("herdline.out.acme.predictions", f"{acme.user.group_prefix}app") == b"acme"

    for topic in ("in.acme2.north", "out.acme2.predictions", "out.acme.predictions", "out.acme.alerts"):
        with pytest.raises(errors.TopicAuthorizationFailedError):
            acme.write(f"herdline.{topic}")
    for topic in ("herdline.in.acme2.north", "herdline.out.acme2.predictions"):
        # A consumer only logs the refusal, and waits. Leave to read a topic would include leave to describe it.
        assert acme.read(topic, None, wait_ms=2000) is None
        with closing(KafkaAdminClient(**acme.options)) as admin:
            assert (
                admin.describe_topics([topic])[0]["error_code"] == errors.TopicAuthorizationFailedError.errno
            )
    with pytest.raises(errors.GroupAuthorizationFailedError):
        acme.read("herdline.out.acme.predictions", f"{other.user.group_prefix}app")
    with closing(KafkaConsumer(**acme.options)) as consumer:
        assert {topic.split(".")[2] for topic in consumer.topics()} == {"acme"}


def test_a_tenants_rate_becomes_its_users_quota(service):
    def quota():
        request = DescribeClientQuotasRequest(components=[("user", 0, "herdline-tenant-hasty")], strict=True)
        with administering(service.settings) as admin:
            entries = admin._manager.run(admin._manager.send, request).entries
        return {value.key: value.value for entry in entries for value in entry.values}

    KafkaTenant(service, "hasty")
    eventually(lambda: quota() == {"producer_byte_rate": 50e6}, 10)
    operator = Call(service, Caller("default", frozenset({Scope.OPERATE})))
    operator.ask("Tenants.UpdateTenant", tenant="hasty", limits={"ingest_mb_per_s": 3})
    eventually(lambda: quota() == {"producer_byte_rate": 3e6}, 10)


def test_a_small_message_that_unpacks_past_the_limit_never_reaches_the_stream(service):
    packer = KafkaTenant(service, "packer")
    packer.write(
        "herdline.in.packer.north", b" " * 3_000_000, compression_type="zstd", max_request_size=9 << 20
    )
    with pytest.raises(errors.MessageSizeTooLargeError):
        packer.write(
            "herdline.in.packer.north", b" " * 8_000_000, compression_type="zstd", max_request_size=9 << 20
        )


def test_deleting_a_farm_and_then_its_tenant_takes_their_topics_and_user(service):
    brief = KafkaTenant(service, "brief")
    brief.call.ask("Readings.Ingest", farm="north", encoded=b'{"animals": [{"animal": "old"}]}')
    brief.call.ask("Farms.DeleteFarm", farm="north", confirm="north")
    brief.call.ask("Farms.CreateFarm", name="north", timezone="UTC")
    brief.call.ask("Readings.Ingest", farm="north", encoded=b'{"animals": [{"animal": "new"}]}')
    assert b"new" in first_message(client_options(service.settings), "herdline.in.brief.north")

    brief.call.ask("Farms.DeleteFarm", farm="north", confirm="north")
    eventually(lambda: len(topics_of(service, "brief")) == 3, 10)
    Call(service, Caller("default", frozenset({Scope.OPERATE}))).ask("Tenants.DeleteTenant", tenant="brief")
    eventually(lambda: not topics_of(service, "brief"), 10)
    with pytest.raises(errors.KafkaError):
        KafkaProducer(**brief.options)


def grant(service, permission, operation, resource, prefix):
    pattern = kafka_admin.ResourcePattern(resource, prefix, kafka_admin.ACLResourcePatternType.PREFIXED)
    with administering(service.settings) as admin:
        assert not admin.create_acls([kafka_admin.ACL("User:modest", "*", operation, permission, pattern)])[
            "failed"
        ]


@pytest.fixture(scope="module")
def modest(service):
    """Herdline as a user with rights to its topics, and none to the cluster."""
    with administering(service.settings) as admin:
        admin.alter_user_scram_credentials(
            [kafka_admin.UserScramCredentialUpsertion("modest", users.MECHANISM, "pw")]
        )
    grant(service, ACLPermissionType.ALLOW, ACLOperation.ALL, ResourceType.TOPIC, "herdline.")
    login = {"kafka_username": "modest", "kafka_password": SecretStr("pw")}
    made = build_service(service.settings.model_copy(update=login))
    eventually(lambda: topics_of(made, "") is not None, 20)
    return made


def topics_of(service, tenant):
    with administering(service.settings) as admin:
        return {topic for topic in admin.list_topics() if f".{tenant}." in topic}


def test_a_tenant_is_changed_and_deleted_without_rights_to_the_cluster(modest, caplog):
    call, operator = (
        Call(modest, Caller("plain")),
        Call(modest, Caller("default", frozenset({Scope.OPERATE}))),
    )
    call.ask("Farms.CreateFarm", name="north", timezone="UTC")
    with pytest.raises(InvalidError, match="ask its operator"):
        call.ask("Keys.CreateKafkaUser")
    changed = operator.ask("Tenants.UpdateTenant", tenant="plain", limits={"ingest_mb_per_s": 3})
    assert changed.limits.ingest_mb_per_s == 3
    call.ask("Farms.DeleteFarm", farm="north", confirm="north")
    operator.ask("Tenants.DeleteTenant", tenant="plain")
    assert "plain" not in tenants.every(modest.pipeline.history)
    eventually(lambda: not topics_of(modest, "plain"), 10)
    assert "set the quota" in caplog.text and "Kafka user yourself" in caplog.text


def test_a_tenant_stays_as_it_was_when_kafka_refuses_to_change_its_user(service, modest, monkeypatch):
    call, operator = Call(modest, Caller("kept")), Call(modest, Caller("default", frozenset({Scope.OPERATE})))
    call.ask("Farms.CreateFarm", name="north", timezone="UTC")
    call.ask("Farms.DeleteFarm", farm="north", confirm="north")
    monkeypatch.setattr(users, "can_manage", lambda _: True)  # As if the rights were taken away just then.
    with pytest.raises(UnavailableError):
        operator.ask("Tenants.UpdateTenant", tenant="kept", limits={"ingest_mb_per_s": 3, "farms_max": 2})
    with pytest.raises(UnavailableError):
        operator.ask("Tenants.DeleteTenant", tenant="kept")
    assert tenants.every(modest.pipeline.history)["kept"] == {}
    assert sum(".out." in topic for topic in topics_of(service, "kept")) == 3


def test_a_right_taken_from_one_topic_fails_no_other_and_the_doctor_names_it(
    service, modest, monkeypatch, caplog
):
    def ingest(tenant):
        return Call(modest, Caller(tenant)).ask(
            "Readings.Ingest", farm="north", encoded=b'{"animals": [{"animal": "a"}]}'
        )

    def found():
        return [
            finding.found for finding in examine(modest.settings) if finding.what == "Kafka" and finding.fix
        ]

    for tenant in ("barred", "free"):
        Call(modest, Caller(tenant)).ask("Farms.CreateFarm", name="north", timezone="UTC")
    assert ingest("barred").accepted and not found()
    grant(service, ACLPermissionType.DENY, ACLOperation.WRITE, ResourceType.TOPIC, "herdline.in.barred.")
    assert eventually(found, 10) == ["Herdline may not both read and write herdline.in.barred.north"]
    with pytest.raises(UnavailableError, match="TopicAuthorizationFailed"):
        ingest("barred")
    assert ingest("free").accepted

    grant(service, ACLPermissionType.ALLOW, ACLOperation.READ, ResourceType.GROUP, consumer.GROUP)
    grant(service, ACLPermissionType.DENY, ACLOperation.READ, ResourceType.TOPIC, "herdline.in.barred.")
    monkeypatch.setattr(consumer, "INPUT_PATTERN", r"^herdline\.in\.(barred|free)\.")
    with closing(consumer.Consumer(modest.settings)) as client:
        stream = FarmTopics(modest.pipeline, client)
        eventually(lambda: stream.store_next(0.1) and len(stream.farm_ids), 30)
        for _ in range(20):
            stream.store_next(0.05)
    assert "herdline.in.barred.north will be tried again: Kafka does not let" in caplog.text


def test_the_doctor_fails_a_node_of_a_redis_cluster(tmp_path):
    port = REDIS_PORT + 1
    command = [
        "redis-server",
        "--bind",
        "127.0.0.1",
        "--port",
        port,
        "--dir",
        tmp_path,
        "--cluster-enabled",
        "yes",
    ]
    node = Process(command, tmp_path / "redis.log", listening(port)).start()
    try:
        node.wait_ready()
        findings = examine(Settings(data_dir=tmp_path, redis_url=f"redis://127.0.0.1:{port}"))
        assert [finding.found for finding in findings if finding.fix] == ["a node of a Redis Cluster"]
    finally:
        node.stop(timeout_s=3)


@pytest.mark.parametrize("wrong", [{"kafka_password": SecretStr("guess")}, {"kafka_ca_file": None}], ids=str)
def test_a_wrong_password_or_an_unknown_signer_gets_no_connection(service, wrong):
    with pytest.raises(UnavailableError), administering(service.settings.model_copy(update=wrong)):
        pass


def test_the_producer_example_sends_readings_that_are_all_good(servers):
    service = build_service(servers.settings)
    Call(service, Caller("example")).ask("Farms.CreateFarm", name="meadow", timezone="UTC")
    root = Path(__file__).parents[2]
    env = {"KAFKA": servers.settings.kafka_servers, "PYTHONPATH": str(root / "services")}
    subprocess.run(
        [sys.executable, root / "examples/kafka_producer.py", "example", "meadow"], env=env, check=True
    )
    options = {
        **client_options(servers.settings),
        "auto_offset_reset": "earliest",
        "consumer_timeout_ms": 30_000,
    }
    with closing(KafkaConsumer("herdline.in.example.meadow", **options)) as consumer:
        readings = decode([next(consumer).value for _ in range(2)], service.pipeline.history.clock())
    assert (readings.accepted, readings.rejects, len(readings.signals[0].time_us)) == (2, [], 25)


def test_redis_with_tls_and_a_password(servers, pem, tmp_path):
    tls = [
        "--tls-port",
        REDIS_PORT,
        "--tls-cert-file",
        pem[0],
        "--tls-key-file",
        pem[1],
        "--tls-auth-clients",
        "no",
    ]
    command = ["redis-server", "--bind", "127.0.0.1", "--port", 0, "--save", "", "--requirepass", "a,b", *tls]
    farm = Farm(1, "acme", "north", "UTC")

    def store(url):
        return OnlineStore(servers.settings.model_copy(update={"redis_url": SecretStr(url)}))

    with ExitStack() as stack:
        redis = Process(command, tmp_path / "redis.log", listening(REDIS_PORT)).start()
        stack.callback(redis.stop)
        redis.wait_ready()
        url = f"rediss://:a%2Cb@127.0.0.1:{REDIS_PORT}?ssl_ca_certs={pem[0]}"
        store(url).write_windows(farm, "intake", {"bella": Window(7)})
        assert store(url).read_windows(farm, "intake", ["bella"])[0].version == 7
        for wrong in (url.replace("a%2Cb", "guess"), url.partition("?")[0]):
            with pytest.raises(UnavailableError):
                store(wrong).read_windows(farm, "intake", ["bella"])


def test_postgresql_with_tls_and_a_password(servers, pem):
    data = launch.postgres_dir(servers.folder)
    owner = data.stat()
    for source, name in zip(pem, ("server.crt", "server.key"), strict=True):
        shutil.copy(source, data / name)
        shutil.chown(data / name, owner.st_uid, owner.st_gid)
    rules = data / "pg_hba.conf"
    rules.write_text(
        f"hostssl all careful all scram-sha-256\nhost all careful all reject\n{rules.read_text()}"
    )
    with psycopg.connect(servers.settings.history_url, autocommit=True) as connection:
        for statement in (
            "CREATE ROLE careful LOGIN PASSWORD 'a@b'",
            "ALTER SYSTEM SET ssl = on",
            "SELECT pg_reload_conf()",
        ):
            connection.execute(statement)

    def encrypted(url):
        with closing(History(url)) as history, history.connect() as connection:
            return connection.exec_driver_sql(
                "SELECT ssl FROM pg_stat_ssl WHERE pid = pg_backend_pid()"
            ).scalar()

    address = f"postgresql://careful:a%40b@127.0.0.1:{launch.POSTGRES_PORT}/postgres"
    url = f"{address}?sslmode=verify-full&sslrootcert={pem[0]}"
    assert encrypted(url)
    for wrong in (url.replace("a%40b", "guess"), f"{address}?sslmode=disable"):
        with pytest.raises(UnavailableError):
            encrypted(wrong)
    with psycopg.connect(servers.settings.history_url, autocommit=True) as connection:
        connection.execute("ALTER SYSTEM RESET ssl")
        connection.execute("SELECT pg_reload_conf()")
