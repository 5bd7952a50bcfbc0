"""Sharing out whole topics among the stream's replicas, since one process must own all of a farm."""

from typing import Any

from kafka.coordinator.assignors.cooperative_sticky import CooperativeStickyAssignor


class WholeTopicAssignor(CooperativeStickyAssignor):
    """Shares out each topic's first partition, and its other partitions go with that one.

    kafka-python's default assignor would give every one-partition topic to the same replica.
    """

    def assign(self, cluster: Any, members: Any) -> dict[str, Any]:
        assignments = super().assign(_FirstPartitions(cluster), members)
        for assignment in assignments.values():
            assignment.assigned_partitions = [
                (topic, sorted(cluster.partitions_for_topic(topic) or first))
                for topic, first in assignment.assigned_partitions
            ]
        return assignments

    @classmethod
    def parse_member_metadata(cls, metadata: Any) -> Any:
        member = super().parse_member_metadata(metadata)
        return member._replace(partitions=[part for part in member.partitions if part.partition == 0])


class _FirstPartitions:
    """The cluster's metadata, as if each topic had one partition."""

    def __init__(self, cluster: Any) -> None:
        self._cluster, self.topics = cluster, cluster.topics

    def partitions_for_topic(self, topic: str) -> set[int] | None:
        return self._cluster.partitions_for_topic(topic) and {0}
