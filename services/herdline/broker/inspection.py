"""What would keep Herdline from writing to the farms' topics, found without writing to them."""

from collections.abc import Collection, Iterator

from kafka.admin import ConfigResource, ConfigResourceType

from herdline.broker import topics
from herdline.broker.connection import administering
from herdline.domain.farm import Farm
from herdline.runtime.settings import Settings

_RIGHTS = "give Herdline's Kafka user all operations on the topics `herdline.*`"


def faults(settings: Settings, farms: Collection[Farm]) -> Iterator[tuple[str, str]]:
    """Each fault, with its fix."""
    wanted = {topics.input_topic(farm) for farm in farms}
    wanted |= {topics.output_topic(farm.tenant, what) for farm in farms for what in topics.OUTPUTS}
    with administering(settings) as admin:
        found = {topic["name"]: topic for topic in admin.describe_topics() if topic["name"] in wanted}
        asked = [ConfigResource(ConfigResourceType.TOPIC, name, ["max.message.bytes"]) for name in found]
        configs = admin.describe_configs(asked, config_filter="all").get("topic", {}) if asked else {}
    for name in sorted(wanted - found.keys()):
        yield f"there is no topic {name}", f"{_RIGHTS}, and run `herdline rebuild`"
    for name, topic in sorted(found.items()):
        # A broker that does not report a user's rights gives none at all.
        if (rights := topic.get("authorized_operations")) and not {"READ", "WRITE"} <= set(rights):
            yield f"Herdline may not both read and write {name}", _RIGHTS
        if any(partition["leader_id"] < 0 for partition in topic["partitions"]):
            yield f"no broker leads {name}", "start the brokers that hold its replicas"
        limit = configs.get(name, {}).get("max.message.bytes", {}).get("value")
        if limit and int(limit) < topics.RECORD_BYTES_MAX:
            fix = f"set max.message.bytes to {topics.RECORD_BYTES_MAX} on the topics `herdline.*`"
            yield f"{name} refuses messages over {int(limit):,} bytes", fix
